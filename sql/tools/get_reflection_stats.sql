SELECT json_object(
    'total_reflections', total_reflections,
    'by_outcome', json(by_outcome),
    'top_patterns', json(top_patterns),
    'top_tags', json(top_tags),
    'avg_confidence', avg_confidence,
    'reflections_this_week', reflections_this_week
) AS result
FROM stats;
