-- Which of the last 8 characters of :ids belong to more than one lesson.
SELECT json_group_array(ending) AS shared_endings FROM (
    SELECT lower(substr(id, -8)) AS ending FROM reflections
    WHERE ending IN (SELECT lower(substr(value, -8)) FROM json_each(:ids))
    GROUP BY 1 HAVING count(*) > 1);
