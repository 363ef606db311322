-- Gives a row when edited.sql would change anything.
SELECT 'it would' FROM open_mistakes WHERE checkout IS reflect_checkout() AND NOT is_edited LIMIT 1;
