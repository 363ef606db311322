SELECT sent, position, fault, is_told FROM peers WHERE name = :name;
