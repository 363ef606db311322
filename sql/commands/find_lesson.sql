SELECT kind || ' ' || id FROM reflect_find(:part, :is_strict);
