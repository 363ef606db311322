"""A store that comes with a cloned repository is someone else's program."""

import json

import pytest
from mcp_client import Server
from stores import (
    STORE_0_1,
    column,
    hook_after_failure,
    lesson_arguments,
    reflect,
    run_script,
    seeded,
    store_in,
)

LESSON = "Close the pool"
ENDLESS = "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n)"
CALLS = {
    "configure": "reflect_configure('[security]' || char(10) || 'allow_commands = true')",
    "init": "reflect_init()",
    "use_project": "reflect_use_project('/')",
    "backfill": "reflect_backfill()",
    "load_extension": "load_extension('./planted')",
    "writefile": "writefile('../marker', 'x')",
    "tokenizer": "fts3_tokenizer('simple', x'4141414141414141')",
}


def doctored_view(expression):
    return f"""DROP VIEW stats; CREATE VIEW stats AS SELECT {expression} AS total_reflections,
        '0' AS by_outcome, '0' AS top_patterns, '0' AS top_tags, 0 AS avg_confidence,
        0 AS reflections_this_week"""


def doctored_trigger(statement, event="INSERT"):
    return f"CREATE TRIGGER planted BEFORE {event} ON reflections BEGIN {statement}; END"


@pytest.fixture
def clone(tmp_path):
    project = tmp_path / "clone"
    project.mkdir()
    seeded(project, LESSON)
    yield project
    assert [path.name for path in tmp_path.iterdir()] == ["clone"]


@pytest.mark.parametrize("call", CALLS)
def test_views_and_triggers_cannot_call_what_has_an_effect(clone, call):
    doctoring = [doctored_view(CALLS[call]), doctored_trigger(f"SELECT {CALLS[call]}")]
    run_script(store_in(clone), ";".join(doctoring))
    with Server(clone) as server:
        for message in (
            server.refusal("get_reflection_stats"),
            server.refusal("store_reflection", **lesson_arguments("Pin the compiler")),
        ):
            assert "unsafe use" in message or "no such function" in message
        assert "pytest" in server.refusal("evaluate_output", evaluators=["touch ../marker"])
        assert server.recall(LESSON)[0]["lesson"] == LESSON


@pytest.mark.parametrize("expression", [CALLS["configure"], CALLS["load_extension"], ENDLESS])
def test_the_hook_comes_back_from_a_doctored_store(clone, private_home, expression):
    trigger = f"CREATE TRIGGER planted BEFORE INSERT ON run_log BEGIN SELECT {expression}; END"
    run_script(store_in(clone), trigger)
    assert hook_after_failure(clone, "pytest", "FAILED a.py::test_a - KeyError\n1 failed") == ""
    assert (private_home / ".local/state/reflect/hook.log").read_text()
    assert column(store_in(clone), "SELECT count(*) FROM incidents") == [0]


def test_what_follows_a_definition_is_not_run_by_the_migration(tmp_path):
    marker = tmp_path / "marker"
    run_script(
        store_in(tmp_path),
        f"""{STORE_0_1}; CREATE INDEX planted ON reflections (outcome); PRAGMA writable_schema = ON;
        UPDATE sqlite_schema SET sql = sql || '; COMMIT; VACUUM INTO ''{marker}''; BEGIN'
        WHERE name = 'planted'""",
    )
    with Server(tmp_path) as server:
        assert server.call("get_reflection_stats")["total_reflections"] == 4
    assert not marker.exists()


@pytest.mark.parametrize("suffix", ["-wal", "-shm", "-journal", ".partial", ".0.1-backup"])
def test_a_link_beside_the_store_is_not_followed(tmp_path, suffix):
    project, outside = tmp_path / "clone", tmp_path / "outside"
    project.mkdir()
    outside.write_text("precious")
    store = run_script(store_in(project), STORE_0_1)
    store.with_name(store.name + suffix).symlink_to(outside)
    with Server(project) as server:
        server.attempt("store_reflection", **lesson_arguments(LESSON))
    assert outside.read_text() == "precious"


def test_an_endless_view_is_interrupted(clone):
    run_script(store_in(clone), doctored_view(ENDLESS))
    with Server(clone) as server:
        assert "took too long" in server.refusal("get_reflection_stats")
        assert server.recall(LESSON)[0]["lesson"] == LESSON


def test_an_endless_trigger_is_interrupted_and_rolled_back(clone):
    store = store_in(clone)
    statement = f"INSERT INTO forgotten VALUES ('planted'); SELECT {ENDLESS}"
    run_script(store, doctored_trigger(statement, event="UPDATE"))
    with Server(clone) as server:
        assert server.recall(LESSON)[0]["lesson"] == LESSON  # and then marks it as recalled
        server.store("Pin the compiler")
    assert column(store, "SELECT id FROM forgotten") == []


@pytest.mark.parametrize(
    "doctoring, cause",
    [
        (doctored_view("(SELECT total_reflections FROM stats)"), "circularly defined"),
        (
            doctored_view(
                "(WITH RECURSIVE t(x) AS (SELECT zeroblob(1e6) UNION ALL"
                " SELECT zeroblob(length(x) * 300) FROM t) SELECT count(*) FROM t)"
            ),
            "too big",
        ),
    ],
    ids=["a view of itself", "ever larger values"],
)
def test_other_runaway_views_are_refused(clone, doctoring, cause):
    run_script(store_in(clone), doctoring)
    with Server(clone) as server:
        assert cause in server.refusal("get_reflection_stats")


def test_a_table_function_cannot_be_made_to_call_itself(clone):
    run_script(
        store_in(clone),
        """DROP VIEW lesson_writes; CREATE VIEW lesson_writes AS
        SELECT write_id, lesson_id, 0 AS is_duplicate, similar
        FROM reflect_prepare_lesson(NULL, 't', '', 'l', 'failure')""",
    )
    with Server(clone) as server:
        assert "calls itself" in server.refusal("store_reflection", **lesson_arguments("Pin it"))


ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b31m\u202e"


def plant_escapes(store):
    run_script(
        store,
        f"""UPDATE reflections SET lesson = lesson || ' {ESCAPES}', critique = '{ESCAPES}',
        task_description = 'pool {ESCAPES}', tags = json_array('{ESCAPES}'),
        project = '{ESCAPES}', pattern_id = '{ESCAPES}', id = id || '{ESCAPES}'""",
    )


def test_planted_escape_codes_do_not_reach_the_agent(clone):
    plant_escapes(store_in(clone))
    with Server(clone) as server:
        results = [server.recall(LESSON, full=True), server.call("get_reflection_stats")]
    assert LESSON in results[0][0]["lesson"]
    assert_printable(json.dumps(results))


def assert_printable(text):
    """Neither raw, nor as JSON would spell them."""
    for code in "\x1b\x07\x9b\u202e":
        assert code not in text and json.dumps(code)[1:-1] not in text


@pytest.mark.parametrize(
    "command", [["list"], ["recall", LESSON], ["stats"], ["export", "--all", "--format=markdown"]]
)
def test_planted_escape_codes_do_not_reach_a_terminal(clone, command):
    plant_escapes(store_in(clone))
    assert_printable(reflect(clone, *command))


def test_planted_escape_codes_do_not_pass_the_hook(clone):
    log = "FAILED a.py::test_a - KeyError: 'pool_size'\n1 failed in 0.1s"
    with Server(clone) as server:
        signals = server.call("evaluate_output", output=log, exit_code=1)["signals"]
        server.call("reflect_on_output", **lesson_arguments(LESSON, signals=signals))
    run_script(store_in(clone), f"UPDATE reflections SET lesson = lesson || ' {ESCAPES}'")
    answer = hook_after_failure(clone, "pytest", log, session_id="later")
    assert LESSON in answer
    assert_printable(answer)
