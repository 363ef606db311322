SELECT 'a lesson cannot supersede itself' AS refusal WHERE :by = :id;

INSERT INTO incoming_supersessions VALUES (:id, :by);
