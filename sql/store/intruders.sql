-- Gives a row when the store has triggers that would see text before it is redacted.
SELECT reflect_intruders() AS names WHERE names NOTNULL;
