-- Which views and triggers the store has: the release that wrote them, as major * 1000000 +
-- minor * 1000 + patch, and a checksum of sql/schema.
ALTER TABLE reflect_schema ADD COLUMN logic_release INTEGER;
ALTER TABLE reflect_schema ADD COLUMN logic_checksum INTEGER;

-- A JSON array with the names of reflect's indexes, views and triggers. All others are the user's.
ALTER TABLE reflect_schema ADD COLUMN own_objects TEXT;

-- Those of format 1. A store that is being created has no row here yet.
UPDATE reflect_schema SET own_objects = json_array(
    'all_lessons', 'all_lessons_delete', 'ballots_by_lesson', 'ballots_count', 'doubtful_lessons',
    'errors_without_lesson', 'eval_signals_by_lesson', 'hot_files', 'incidents_by_fingerprint',
    'incidents_by_run', 'incidents_unreflected', 'lesson_effect', 'lesson_errors_by_fingerprint',
    'lesson_errors_by_pattern', 'lesson_patterns', 'lesson_writes', 'lessons', 'lessons_delete',
    'lessons_insert', 'merged_writes_by_lesson', 'new_occurrences', 'new_occurrences_insert',
    'occurrences_by_week', 'pattern_objects', 'pattern_occurrences_by_time',
    'pattern_occurrences_count', 'pattern_pairs', 'patterns', 'prepared_lessons',
    'prepared_lessons_insert', 'prepared_runs', 'prepared_runs_insert', 'reflections_ad',
    'reflections_ai', 'reflections_au', 'reflections_by_successor', 'reflections_by_wording',
    'run_log_by_key', 'runs', 'runs_insert', 'showings_by_run', 'similar_lessons', 'stats',
    'time_to_fix', 'unreflected_incidents', 'votes', 'votes_insert');
