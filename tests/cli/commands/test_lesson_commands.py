"""recall, add, list, show, rate, forget, patterns and stats."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from command_support import BAD_LESSON, GOOD_LESSON, MISMATCH, fill_with_many
from mcp_client import Server

POOL = "Close the pool before a test ends"


def listed(project, *options):
    return [lesson["lesson"] for lesson in project.json("list", *options)["lessons"]]


def printed_ids(project):
    return [line.split()[0] for line in project.run("list", "--all").stdout.splitlines()[1:]]


def test_a_lesson_from_add_to_forget(project):
    lesson_id = project.run("add", POOL).stdout.split()[-1]
    [short] = printed_ids(project)
    assert short == lesson_id[-8:]
    assert project.run("recall", "closing", "a", "pool").stdout.startswith(f"{short}  {POOL}\n")
    assert "0.67 (1 helpful, 0 unhelpful)" in project.run("rate", short, "up").stdout
    shown = project.json("show", short)
    assert (shown["task"], shown["outcome"], shown["validation_count"]) == ("", "success", 1)
    assert shown["last_recalled"]
    assert project.run("forget", short).stdout == f"Forgot {lesson_id}\n"
    assert listed(project) == []


@pytest.mark.parametrize(
    ("words", "tool", "arguments"),
    [
        (["stats"], "get_reflection_stats", {}),
        (["patterns"], "get_error_patterns", {}),
        (["patterns", "--min-occurrences=3"], "get_error_patterns", {"min_occurrences": 3}),
        (["patterns", "--category", "reference"], "get_error_patterns", {"category": "reference"}),
        (["patterns", "--limit", "1"], "get_error_patterns", {"limit": 1}),
        (
            ["recall", "total the cart", "--tags", "forms", "--full"],
            "recall_reflections",
            {"task": "total the cart", "tags": ["forms"], "full": True},
        ),
        (["recall", "--error", MISMATCH], "recall_reflections", {"task": "", "error": MISMATCH}),
        (
            ["rate", "bad", "no"],
            "rate_reflection",
            {"reflection_id": "bad-lesson", "helpful": False},
        ),
        (["forget", "bad"], "forget_reflection", {"reflection_id": "bad-lesson"}),
    ],
)
def test_json_is_the_tools_result(filled, tmp_path, words, tool, arguments):
    copy = shutil.copy(filled.store, tmp_path / "copy.db")
    with Server(filled.folder, env={"REFLECT_DB": copy}) as server:
        expected = server.call(tool, **arguments)
    assert expected.get("reflections") != [] and expected.get("patterns") != []
    assert filled.json(*words) == expected


def test_add_takes_every_field_and_redacts(project):
    fields = {"task": "deploy", "critique": "used PASSWORD=hunter2abc", "outcome": "partial"}
    options = [f"--{name}={text}" for name, text in fields.items()]
    added = project.json("add", "--lesson", POOL, "--tags", "db, Tests", *options)
    shown = project.json("show", added["reflection_id"])
    assert (shown["task"], shown["outcome"], shown["tags"]) == (
        "deploy",
        "partial",
        ["db", "Tests"],
    )
    assert shown["critique"].startswith("used PASSWORD=") and "hunter2" not in shown["critique"]


def test_add_merges_a_repeat_and_its_hint_replaces_a_similar_lesson(project):
    old = project.add("Pin Node to 18 for the build")
    assert project.run("add", "Pin Node to 18 for the build.").stdout == f"Already known as {old}\n"
    assert "also as" in project.run("show", old).stdout
    assert old in project.run("add", "Pin Node to 22 for the build").stdout
    new = project.add("Pin Node to 22 for the build", "--supersedes", old[-8:])
    assert listed(project) == ["Pin Node to 22 for the build"]
    assert project.run("list", "--superseded").stdout.count("superseded") == 1
    assert project.json("show", old)["superseded_by"] == new


def test_list_narrows_and_counts(filled):
    filled.add(POOL, "--tags", "МИГРАЦИЯ", "--outcome", "failure")
    assert listed(filled) == [POOL, BAD_LESSON, GOOD_LESSON]
    assert listed(filled, "--tags", "Forms,typescript") == [GOOD_LESSON]
    assert listed(filled, "--tags", "миграция") == listed(filled, "--outcome", "failure") == [POOL]
    assert listed(filled, "--pattern", "ts-type-not-assignable") == [GOOD_LESSON]
    assert filled.run("list", "--limit", "1").stderr.startswith("1 of 3 lessons")


def test_repeated_tags_add_up_and_an_option_may_be_shortened(project):
    project.add(POOL, "--tags", "db,tests", "--tag", "pool")
    [lesson] = json.loads(project.run("--json", "list", "--tag=pool").stdout)["lessons"]
    assert lesson["tags"] == ["db", "tests", "pool"]
    assert listed(project, "--tags", "other", "--tags", "db") == []


def test_text_may_start_with_a_dash_or_come_from_standard_input(filled):
    filled.add("--force is never the answer")
    filled.run("add", "-", stdin=f"\ufeff{POOL}\r\n".encode())
    assert listed(filled, "--limit", "2") == [POOL, "--force is never the answer"]
    assert filled.json("sql", "-- a comment\nSELECT 1 AS one") == [{"one": 1}]
    log = "compiling a module\n" * 10_000 + MISMATCH  # more than one argument may hold
    assert GOOD_LESSON in filled.run("recall", "--error", "-", stdin=log.encode()).stdout
    assert GOOD_LESSON in filled.run("recall", "--task", "convert form fields").stdout


def test_a_long_list_is_one_json_object(project):
    with project.connect() as db:
        fill_with_many(db, 500)
    assert listed(project, "--all") == [f"Lesson n{number}x" for number in range(500, 0, -1)]


def test_list_prints_twenty_unless_asked(project):
    with project.connect() as db:
        fill_with_many(db, 25)
    assert (len(listed(project)), len(listed(project, "--all"))) == (20, 25)


def test_every_printed_id_names_its_lesson(project):
    ids = ["a-12345678", "b-12345678", "x-aaaabbbb", "aaaabbbb-00000001", "ab", "c-1234567", "ид"]
    with project.connect() as db:
        for number, lesson_id in enumerate(ids):
            db.execute(
                "INSERT INTO lessons (id, task, critique, lesson, outcome)"
                " VALUES (?, '', '', ?, 'success')",
                (lesson_id, f"Use port {number}"),
            )
    printed = printed_ids(project)[::-1]
    assert printed[:3] == ["a-12345678", "b-12345678", "aaaabbbb"]
    assert [project.json("show", part)["id"] for part in printed] == ids
    assert project.json("show", "BB-0")["id"] == "aaaabbbb-00000001"


@pytest.mark.parametrize("words", [["show"], ["forget"], ["rate", "--helpful"]])
def test_an_ambiguous_or_unknown_id_changes_nothing(filled, words):
    before = filled.json("list")
    refusal = filled.run(*words, "lesson", status=1).stderr
    assert all(part in refusal for part in ("2 ids", "good-lesson", "bad-lesson"))
    for part in ("nothing", "%", "g_od"):
        assert f"no lesson has '{part}'" in filled.run(*words, part, status=1).stderr
    assert filled.json("list") == before


def test_the_forms_of_a_verdict(project):
    lesson_id = project.add(POOL)
    for word in ("helpful", "UP", "yes", "--helpful"):
        counts = project.json("rate", lesson_id, word)
    assert (counts["validation_count"], counts["contradiction_count"]) == (4, 0)
    for word in ("unhelpful", "down", "no", "--unhelpful"):
        counts = project.json("rate", lesson_id, word)
    assert (counts["validation_count"], counts["contradiction_count"]) == (4, 4)


def traces(project, word):
    return [path.name for path in project.store.parent.iterdir() if word in path.read_bytes()]


def test_forget_leaves_no_trace(filled):
    lesson_id = filled.add("Never feed the xylophone")
    assert traces(filled, b"xylophon")
    filled.run("forget", lesson_id[-8:])
    assert traces(filled, b"xylophon") == []
    assert "was forgotten" in filled.run("show", lesson_id, status=1).stderr


def test_forget_says_when_a_reader_keeps_traces_and_can_be_repeated(filled):
    lesson_id = filled.add("Never feed the xylophone")
    with closing(sqlite3.connect(filled.store)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM reflections").fetchall()
        assert f"'reflect forget {lesson_id}'" in filled.run("forget", lesson_id, status=1).stderr
        reader.rollback()
        assert filled.json("forget", lesson_id) == {"deleted": False}
        assert traces(filled, b"xylophon") == []


def test_recall_answers_while_another_process_writes(filled):
    with filled.connect() as db:
        db.execute("BEGIN IMMEDIATE")
        assert GOOD_LESSON in filled.run("recall", "convert form fields").stdout


def test_recall_is_silent_when_nothing_fits(filled):
    done = filled.run("recall", "bake sourdough bread")
    assert (done.stdout, done.stderr) == ("", "No lesson fits.\n")


def test_show_tells_the_lessons_story(filled):
    shown = filled.run("show", "good").stdout
    for part in (
        "2 times before it and 1 since",
        "1 for it and 0 against",
        "src/cart.ts:3:7: Type",
    ):
        assert part in shown


def test_sparklines(filled):
    lines = [line.split()[:4] for line in filled.run("patterns").stdout.splitlines()]
    assert lines[1:3] == [
        ["ts-cannot-find-name", "3", "···········█", "increasing"],
        ["ts-type-not-assignable", "3", "·······█·█·█", "stable"],
    ]
    assert "typescript (2), forms (1)" in filled.run("stats").stdout


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["recall", "a task"], 0),
        (["list"], 0),
        (["patterns"], 0),
        (["stats"], 0),
        (["parse"], 0),
        (["sql", "BEGIN; SELECT * FROM lessons; COMMIT"], 0),
        (["show", "x"], 1),
        (["rate", "x", "up"], 1),
        (["forget", "x"], 1),
        (["add", POOL, "--supersedes", "x"], 1),
        (["add"], 2),
        (["add", " "], 2),
        (["add", POOL, "--lesson", POOL], 2),
        (["add", POOL, "--outcome", "won"], 2),
        (["add", POOL, "--tags", "[1]"], 2),
        (["recall"], 2),
        (["recall", "x", "--scope", "some"], 2),
        (["recall", "x", "--task", "y"], 2),
        (["add", "-"], 2),
        (["add", POOL, "--ta", "x"], 2),
        (["list", "--outcome", "won"], 2),
        (["list", "--limit", "-1"], 2),
        (["patterns", "--limit", "1.5"], 2),
        (["show", ""], 2),
        (["rate", "x"], 2),
        (["rate", "x", "maybe"], 2),
        (["rate", "x", "up", "--unhelpful"], 2),
        (["parse", "--exit-code", "one"], 2),
        (["report", "--output", "-", "--json"], 2),
    ],
)
def test_exit_status_with_no_store_made(project, words, status):
    done = project.run(*words, status=status)
    assert done.stderr.startswith("reflect: ") == bool(status)
    assert [path.name for path in project.folder.iterdir()] == [".git"]


def test_config_warnings_and_errors_go_to_stderr(project):
    config = project.folder / "reflect.toml"
    config.write_text("[recall]\nlimmit = 3\n")
    done = project.run("list", "--json")
    assert (done.stdout, "limmit" in done.stderr) == ('{"lessons":[],"total":0}\n', True)
    config.write_text("[recall\n")
    assert "reflect.toml" in project.run("stats", status=1).stderr


def test_a_file_that_is_no_store_is_named(project):
    project.store.parent.mkdir()
    project.store.write_text("notes\n" * 100)
    for words in (["list"], ["add", POOL], ["sql", "SELECT 1"], ["report"]):
        assert "is not a database" in project.run(*words, status=1).stderr
    assert project.store.read_text() == "notes\n" * 100
