import json

import pytest
from support import failure, learn, rows, value

MISSING = "ModuleNotFoundError: No module named 'yaml'"


def occur(store, days_ago):
    when = value(store, "SELECT datetime('now', ?)", f"-{days_ago} days")
    return learn(store, "Add PyYAML", signals=failure(MISSING), created_at=when)


@pytest.mark.parametrize(
    ("days_ago", "trend"),
    [
        ([0], "stable"),
        ([0, 6.99], "increasing"),
        ([7.01, 13.99], "decreasing"),
        ([1, 2, 3, 8], "increasing"),
        ([1, 2, 8], "stable"),
        ([1] * 6 + [8] * 4, "increasing"),
        ([1] * 7 + [8] * 5, "stable"),
        ([14.01, 30, 31], "stable"),
    ],
)
def test_the_trend_compares_two_weeks(store, days_ago, trend):
    for days in days_ago:
        occur(store, days)
    (pattern,) = rows(store, "SELECT * FROM patterns")
    assert (pattern["trend"], pattern["occurrences"]) == (trend, len(days_ago))


def test_first_and_last_seen_follow_the_dates_not_the_order(store):
    for date in ("2021-01-01", "2020-01-01", "2022-01-01", "2020-06-01"):
        lesson = learn(store, "Add PyYAML", signals=failure(MISSING), created_at=date)["lesson_id"]
    (pattern,) = rows(store, "SELECT * FROM patterns")
    assert (pattern["first_seen"][:4], pattern["last_seen"][:4]) == ("2020", "2022")
    assert (pattern["category"], json.loads(pattern["reflection_ids"])) == ("import", [lesson])


def test_a_pattern_may_be_named_outright(store):
    learn(store, "Ask first", pattern_id="team-habit")
    assert rows(store, "SELECT id, category, occurrences FROM patterns") == [
        {"id": "team-habit", "category": "other", "occurrences": 1}
    ]


def test_stats_count_live_lessons(store):
    old = learn(store, "Use tabs", tags=["style"])["lesson_id"]
    learn(store, "Use spaces", tags=["Python", "style"], outcome="success", supersedes=old)
    learn(store, "Add PyYAML", tags=["python"], signals=failure(MISSING), created_at="2020-01-01")
    (stats,) = rows(store, "SELECT * FROM stats")
    assert (stats["total_reflections"], stats["reflections_this_week"]) == (2, 1)
    assert json.loads(stats["by_outcome"]) == {"success": 1, "failure": 1, "partial": 0}
    assert json.loads(stats["top_tags"]) == [
        {"tag": "python", "count": 2},
        {"tag": "style", "count": 1},
    ]
    assert [pattern["id"] for pattern in json.loads(stats["top_patterns"])] == [
        "python-import-error"
    ]


def test_the_graph_links_lessons_and_patterns(store):
    lesson = learn(store, "Add PyYAML", signals=failure(MISSING) + failure("assert 1 == 2"))
    occur(store, 0)
    linked = rows(store, "SELECT lesson_id, pattern_id FROM lesson_patterns ORDER BY 2")
    assert [tuple(row.values()) for row in linked] == [
        (lesson["lesson_id"], "python-assertion-error"),
        (lesson["lesson_id"], "python-import-error"),
    ]
    assert rows(store, "SELECT * FROM pattern_pairs WHERE pattern_id = 'python-import-error'") == [
        {
            "pattern_id": "python-import-error",
            "other_pattern_id": "python-assertion-error",
            "times_together": 1,
        }
    ]
