import json
import random
import sqlite3

import pytest
from support import connect, failure, learn, recalled, rows, value

DATES = "Return an error when the text is not valid"
CHATTER = (
    "We had a long meeting yesterday about the roadmap and everyone agreed on the priorities. "
    "Marketing wants a brighter landing page for the spring campaign. "
    "Lunch will be served in the garden unless it rains. "
)


def fill(store, count):
    """Adds lessons of made-up words, and of one word that all share."""
    chance = random.Random(1)
    words = ["".join(chance.choices("bdfgklmnprz", k=6)) for _ in range(300)]
    store.execute("BEGIN")
    for _ in range(count):
        task, lesson = (" ".join(chance.sample(words, size)) for size in (3, 8))
        learn(store, f"{lesson} widget", task)
    store.execute("COMMIT")


@pytest.fixture(params=[0, 300], ids=["alone", "among-others"])
def dates(store, request):
    learn(store, DATES, "parse user date input", tags=["Rust"], created_at="2019-01-01")
    fill(store, request.param)
    return store


def test_other_words_for_the_task_find_an_old_lesson(dates):
    assert recalled(dates, "implement date parser") == [DATES]
    assert 0 < value(dates, "SELECT score FROM reflect_recall('implement date parser')") < 1


@pytest.mark.parametrize("query", ["how long do I boil an egg", "the and of", "", "  ", "?!"])
def test_an_unrelated_query_finds_nothing(dates, query):
    assert recalled(dates, query) == []


@pytest.mark.parametrize(
    "query",
    [
        CHATTER + "Then implement the date parser. " + CHATTER,
        CHATTER.replace(".", "") * 2 + "parse the date input " + CHATTER.replace(".", "") * 2,
        "".join(f"  at frame{n} (src/module{n}.js:{n}:1)\n" for n in range(2000))
        + "Error: cannot parse date input",
    ],
    ids=["prompt", "unpunctuated", "stack-trace"],
)
def test_one_sentence_of_a_long_query_is_enough(dates, query):
    assert recalled(dates, query) == [DATES]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("call parseDate first", "parse_date"),
        ("call parse_date first", "parseDate"),
        ("call parseDate first", "date"),
        ("call parse_date first", "parsedate"),
        ("restart the HTTPServer object", "server"),
        ("avoid Result::unwrap() here", "Result::unwrap()"),
        ("templates in C++ are slow", "C++"),
        ("see foo.rs:12 for it", "foo.rs:12"),
        ("it broke on 2026-03-14 at noon", "2026-03-14"),
        ("don't retry", "don’t"),
        ("run it in CI too", "ci"),
        ("接続プールを閉じてからテストを終了する", "プール"),
        ("接続プールを閉じる", "ﾌﾟｰﾙ"),
        ("迁移之前先做备份再执行", "备份"),
        ("先关闭连接池再退出", "池"),
        ("先にSQLを書く", "sql"),
        ("миграция должна быть обратимой", "МИГРАЦИЯ"),
        ("금요일에는 배포를 하지 마세요", "배포"),
        ("the café is closed", "cafe"),
        ("the cafe is closed", "CAFE\u0301"),
        ("die Straße ist lang", "STRASSE"),
        ("डेटाबेस को बंद करें", "डेटाबेस"),
    ],
)
def test_identifiers_and_scripts_are_found(store, text, query):
    learn(store, "plain C needs a header")
    learn(store, text)
    assert recalled(store, query) == [text]


def test_no_query_is_a_syntax_error(dates):
    chance = random.Random(2)
    pieces = [*"\"'*^:(){}+-,\0\\", " AND ", " OR ", " NOT ", "NEAR(", "\u0301", "\u0e31", "²", "_"]
    for _ in range(300):
        noise = "".join(chance.choices(pieces, k=chance.randrange(6)))
        assert recalled(dates, f"parse user date input {noise}") == [DATES]


def test_tags_filter_before_the_limit(store):
    for number in range(60):
        learn(store, f"Date format {number}", "parse the date", tags=["go"])
    learn(store, "Check the range of the month when reading a date", "parse", tags="Rust,é")
    found = rows(store, "SELECT * FROM reflect_recall('parse the date', 'rust,É', 1)")
    assert [(row["tags"], row["has_tags"]) for row in found] == [('["Rust","é"]', 1)]
    fallback = rows(store, "SELECT * FROM reflect_recall('parse the date', 'rust,go')")
    assert [row["has_tags"] for row in fallback] == [0] * 5


def test_common_words_still_find_and_rare_ones_decide(store):
    fill(store, 2500)
    learn(store, "Oil the widget hinge")
    assert len(recalled(store, "widget", None, 7)) == 7
    assert recalled(store, "widget hinge")[0] == "Oil the widget hinge"


def vote(store, lesson, helpful, times):
    for _ in range(times):
        store.execute("INSERT INTO votes (lesson_id, helpful) VALUES (?, ?)", (lesson, helpful))


def test_confidence_breaks_near_ties_only(store):
    older = learn(store, "Install with npm", "install the packages")["lesson_id"]
    learn(store, "Install with pnpm", "install the packages")
    weak = learn(store, "Packages install slowly on the old runner", "speed up CI")["lesson_id"]
    vote(store, weak, True, 20)
    vote(store, older, True, 2)
    assert recalled(store, "install the packages")[:2] == ["Install with npm", "Install with pnpm"]
    vote(store, older, False, 20)
    assert recalled(store, "install the packages")[-1] == "Install with npm"


def test_this_project_comes_first_however_many_others_match(store):
    store.execute("SELECT reflect_use_project('/home/dev/a/app')")
    learn(store, "Ours checks the month of a date", "parse input")
    for number in range(60):
        learn(store, f"Date format {number}", "parse the date", project="/home/dev/b/app")
    found = rows(store, "SELECT project, is_other_project FROM reflect_recall('parse the date')")
    assert found[0] == {"project": "/home/dev/a/app", "is_other_project": 0}
    assert found[1] == {"project": "/home/dev/b/app", "is_other_project": 1}
    assert len(recalled(store, "parse the date", None, 5, "project")) == 1


def test_a_lesson_repeated_by_this_project_is_its_own(store):
    learn(store, "Close the pool", project="/other")
    store.execute("SELECT reflect_use_project('/ours')")
    assert recalled(store, "pool", None, 5, "project") == []
    learn(store, "Close the pool")
    assert recalled(store, "pool", None, 5, "project") == ["Close the pool"]


def test_recall_works_read_only_and_in_a_join(tmp_path):
    writer = connect(tmp_path / "store.db")
    writer.execute("SELECT reflect_init()")
    learn(writer, DATES, "parse user date input")
    reader = connect(f"file:{tmp_path}/store.db?mode=ro", uri=True)
    joined = rows(
        reader,
        "SELECT value, lesson FROM json_each(?), reflect_recall(value)",
        json.dumps(["eggs", "dates", None]),
    )
    assert joined == [{"value": "dates", "lesson": DATES}]


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("reflect_recall", "needs its first 1"),
        ("reflect_recall('a', NULL, -1)", "limit must be"),
        ("reflect_recall('a', NULL, 'many')", "limit must be"),
        ("reflect_recall('a', '[1]')", "tags must be"),
        ("reflect_recall('a', NULL, 1, 'world')", "scope must be"),
        ("reflect_recall(printf('%.*c', 5000000, 'a'))", "longer than"),
    ],
)
def test_a_bad_argument_is_named(store, call, complaint):
    with pytest.raises(sqlite3.Error, match=complaint):
        store.execute(f"SELECT * FROM {call}").fetchall()


def test_recall_without_a_schema_says_what_to_do(db):
    with pytest.raises(sqlite3.Error, match="reflect_init"):
        recalled(db, "dates")


def known(store, signals, *more):
    call = f"reflect_known_lessons({', '.join('?' * (1 + len(more)))})"
    found = rows(store, f"SELECT lesson, matched_by FROM {call}", json.dumps(signals), *more)
    return [tuple(row.values()) for row in found]


def test_the_same_error_comes_before_the_same_pattern(store):
    missing = "ModuleNotFoundError: No module named '{}'"
    learn(store, "Add PyYAML", signals=failure(missing.format("yaml")), created_at="2020-01-01")
    learn(store, "Install numpy", signals=failure(missing.format("numpy")))
    learn(store, "Break the cycle", signals=failure("ImportError: cannot import name 'a' from 'b'"))
    asked = failure(missing.format("yaml"), "python", line=99)
    assert known(store, asked) == [("Add PyYAML", "error"), ("Install numpy", "pattern")]
    assert known(store, asked, None, 5, None, "2021-01-01") == [("Add PyYAML", "error")]


def test_a_broad_pattern_alone_shows_nothing(store):
    learn(store, "Count from zero", signals=failure("assert 1 == 2", test="test_count"))
    assert known(store, failure("assert 1 == 2", test="test_count")) == [
        ("Count from zero", "error")
    ]
    assert known(store, failure("assert 1 == 2", test="test_other")) == []
    assert known(store, failure("assert 1 == 3", test="test_count")) == []


def test_an_errors_words_find_its_lesson(store):
    learn(store, "Build before testing", signals=failure("Cannot find module './config'", "node"))
    assert recalled(store, "cannot find module") == ["Build before testing"]


def test_a_replacement_takes_over_the_errors(store):
    signals = failure("ModuleNotFoundError: No module named 'yaml'")
    old = learn(store, "Install yaml", signals=signals)["lesson_id"]
    learn(store, "The package is called PyYAML", supersedes=old)
    assert known(store, signals) == [("The package is called PyYAML", "error")]
    newer = value(store, "SELECT id FROM lessons WHERE pattern_id = 'python-import-error'")
    learn(store, "Declare PyYAML", supersedes=newer, signals=signals)
    assert value(store, "SELECT occurrences FROM patterns") == 1


def test_an_everyday_word_alone_finds_nothing(store):
    learn(store, "Give it a default first", "add a column to the users table")
    assert recalled(store, "add a dark mode toggle") == []


RULES = [
    "Give every migration a working rollback, and try it on a copy of the staging data",
    "Snapshots are regenerated with the script, and never edited by hand",
    "Log through the shared logger, since print output is lost in the workers",
]
CHATTY = "ok so could you quickly add the migration for the new invoices column, with a rollback"


def clear(store, query):
    found = rows(store, "SELECT lesson FROM reflect_recall(?) WHERE is_clear", query)
    return [row["lesson"] for row in found]


def test_in_a_small_store_two_telling_words_of_a_chatty_prompt_are_enough(store):
    for rule in RULES:
        learn(store, rule, "")
    fill(store, 30)
    assert clear(store, CHATTY) == RULES[:1]
    assert recalled(store, "ok so could you quickly tell me who owns the invoices data") == []
    vote(store, value(store, "SELECT id FROM lessons WHERE lesson = ?", RULES[0]), False, 3)
    assert (recalled(store, CHATTY), clear(store, CHATTY)) == (RULES[:1], [])


def test_in_a_large_store_it_takes_more_to_come_unasked(store):
    learn(store, RULES[0], "")
    fill(store, 400)
    assert clear(store, CHATTY) == []
    assert clear(store, "give the migration a working rollback") == RULES[:1]
