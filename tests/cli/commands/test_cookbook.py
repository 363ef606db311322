"""The cookbook's queries and the views under them, in a SQLite without the extension."""

import re
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import date, timedelta

import pytest
from command_support import BAD_LESSON, GOOD_LESSON, MISMATCH, ago, incident, learn
from support import ROOT, rows, value

PAGE = (ROOT / "docs/cookbook.md").read_text()
RECIPES = dict(re.findall(r"^## ([^\n]+)\n.*?```sql\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE))


def errors_by_week():
    days = [date.fromisoformat(ago(days)[:10]) for days in (30, 20, 16, 10, 5, 4, 3, 1)]
    return sorted(Counter(str(day - timedelta(day.weekday())) for day in days).items())


ANSWERS = {
    "What is getting worse?": [("ts-cannot-find-name", 3)],
    "How many errors a week?": errors_by_week,
    "Which files break most?": [("src/cart.ts", 5, 0), ("src/api.ts", 3, 1)],
    "What takes longest to fix?": [
        ("ts-cannot-find-name", 2, 3.5, 35.0),
        ("ts-possibly-undefined", 2, 3.0, 30.0),
        ("ts-type-not-assignable", 3, 2.0, 20.0),
    ],
    "Do lessons work?": [(GOOD_LESSON, 2, 1, 1, 1, 0, 1, 0), (BAD_LESSON, 1, 1, 1, 0, 1, 0, 0)],
    "Are errors fixed sooner with a lesson?": [(0, 5, 2.6), (1, 2, 3.0)],
    "Which lesson should be written next?": [("Cannot find name 'fetchUser'.", "src/api.ts", 3)],
    "Which lessons need review?": [("bad-lesson", BAD_LESSON, "voted down")],
    "What is failing now?": [("src/api.ts", "Cannot find name 'fetchUser'.", 1)],
    "Which lessons mention a word?": [(GOOD_LESSON,)],
}


@pytest.fixture
def plain(filled):
    with closing(sqlite3.connect(filled.store)) as db:
        yield db


@pytest.mark.parametrize("question", sorted({*RECIPES, *ANSWERS}))
def test_recipe(plain, question):
    answer = ANSWERS[question]
    assert plain.execute(RECIPES[question]).fetchall() == (answer() if callable(answer) else answer)


def test_the_page_names_each_views_columns(plain):
    table = re.findall(r"^\| `(\w+)` \| [^|]+ \| (.*) \|$", PAGE, re.MULTILINE)
    defined = re.findall(r"CREATE VIEW (\w+)", (ROOT / "sql/schema/analytics.sql").read_text())
    assert [view for view, _ in table] == ["patterns", *defined, "recovery"]
    for view, cell in table:
        named = ", ".join(re.findall(r"`([^`]+)`", cell)).split(", ")
        assert [row[1] for row in plain.execute(f"PRAGMA table_info({view})")] == named


def test_a_week_runs_from_monday_to_sunday_across_a_new_year(store):
    for day in ("2024-12-29", "2024-12-30", "2025-01-05", "2025-01-06"):
        store.execute("INSERT INTO new_occurrences VALUES ('p', 'c', 'd', ?1, NULL, ?1)", (day,))
    weeks = store.execute("SELECT week, occurrences FROM occurrences_by_week ORDER BY 1")
    assert [*map(tuple, weeks)] == [("2024-12-23", 1), ("2024-12-30", 2), ("2025-01-06", 1)]


def test_a_lesson_whose_error_keeps_coming_back_is_doubtful(store):
    learn(store, "idle", GOOD_LESSON, MISMATCH, 9)
    for days_ago in (8, 7, 6):
        assert rows(store, "SELECT * FROM doubtful_lessons") == []
        incident(
            store, MISMATCH, days_ago, failing_runs=3
        )  # too slow for a vote, too quick against
    assert value(store, "SELECT reason FROM doubtful_lessons") == "error keeps coming back"


def test_an_error_needs_a_lesson_again_once_its_own_is_forgotten(filled):
    filled.run("forget", "good-lesson")
    wanted = filled.json("sql", "SELECT pattern_id FROM errors_without_lesson ORDER BY 1")
    assert [row["pattern_id"] for row in wanted] == [
        "ts-cannot-find-name",
        "ts-type-not-assignable",
    ]
