SELECT json_object(
    'total_reflections', total_reflections,
    'by_outcome', json(by_outcome),
    'top_patterns', json(top_patterns),
    'top_tags', json(top_tags),
    'avg_confidence', avg_confidence,
    'reflections_this_week', reflections_this_week,
    'remedies', (SELECT count(*) FROM remedy_log),
    'recovery', json_object('conversations', conversations, 'mistakes', mistakes,
        'came_again', came_again, 'answered', answered,
        'commands_with_answer', commands_with_answer,
        'commands_without_answer', commands_without_answer)
) AS result
FROM stats, recovery;
