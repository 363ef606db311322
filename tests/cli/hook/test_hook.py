"""`reflect hook`, on captured logs."""

import json
import os
import subprocess
from contextlib import closing

import pytest
from hook_payloads import AGENTS, Agent, call_hook, faults, log
from mcp_client import Server
from support import CLI, connect

FAILS = log("tsc/plain")
LESSON = "Convert the port to a number before assigning it"
STILL_RUNNING = f"Process running with session ID 1\nOutput:\n{FAILS}"
every_agent = pytest.mark.parametrize("name", AGENTS)


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path)


def reflect(project, lesson=LESSON, task="read the settings", output=FAILS):
    with Server(project) as server:
        signals = server.call("evaluate_output", output=output, exit_code=2)["signals"]
        arguments = {"task": task, "critique": "", "lesson": lesson, "outcome": "failure"}
        written = server.call("reflect_on_output", signals=signals, **arguments)
        server.call("evaluate_output", evaluators=["tsc"], output="", exit_code=0)
    return written["reflection_id"]


@every_agent
def test_a_lesson_is_shown_once_in_a_conversation(tmp_path, name):
    lesson_id = reflect(tmp_path)
    agent = Agent(tmp_path, name)
    shown = agent.ran("npx tsc", FAILS, 2)
    assert all(part in shown for part in (LESSON, f"id {lesson_id[-8:]}", "confidence 0.50"))
    assert agent.ran("npx tsc", FAILS, 2) == ""
    assert agent.ran("npx tsc", "", 0) == ""
    assert "confidence 0.67" in agent.ran("npx tsc", FAILS, 2)
    assert LESSON in agent.anew().ran("npx tsc | head", FAILS, 0)


def test_three_long_lessons_and_an_invitation_fit(agent):
    for word in ("alpha", "beta", "gamma", "delta"):
        reflect(agent.project, f"{word} é\n" * 500, task=word)
    broken = f"a.ts(1,1): error TS1005: {'long ' * 150}\n"
    agent.ran("tsc", broken, 2)
    agent.ran("tsc", broken, 2)
    shown = agent.ran("tsc", FAILS, 2)
    assert shown.count("confidence") == 3
    assert len(shown.splitlines()) == 4
    assert 0 < len(agent.start()) < 1000


def test_cursor_counts_nothing_twice_through_claude_codes_settings(tmp_path):
    reflect(tmp_path)
    agent = Agent(tmp_path, "cursor")
    for command, output, status in (("tsc | head", FAILS, 0), ("tsc", "", 0)):
        payload = agent.command_payload(command, output, status)
        answers = [agent.send(payload, flag) for flag in ("claude-code", "cursor")]
        assert [LESSON in answer for answer in answers] == [bool(output), False]
    assert agent.value("SELECT max(run_count) FROM incidents") == 1
    assert agent.value("SELECT validation_count FROM lessons") == 1


@every_agent
def test_ordinary_commands_say_nothing_and_create_no_file(tmp_path, private_home, name):
    agent = Agent(tmp_path, name)
    for command, output, status in (
        ("ls", "a\nb", 0),
        ("grep -r port src", "", 1),
        ("cat old.log", FAILS, 0),
        ("cargo test", log("cargo_test/passing"), 0),
        ("test -f a", "", 1),
        ("mkdir build", "", 0),
    ):
        assert agent.ran(command, output, status) == ""
    assert agent.start() == agent.prompt("read the settings") == ""
    assert [*tmp_path.iterdir(), *private_home.iterdir()] == []


def test_a_pass_that_closes_nothing_needs_no_lock(agent):
    agent.ran("tsc", FAILS, 2)
    with closing(connect(agent.project / ".reflect/reflect.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        assert agent.ran("pytest", log("pytest/passing"), 0) == ""
    assert agent.value("SELECT count(*) FROM runs") == 1


@pytest.mark.parametrize(
    ("name", "status", "change"),
    [
        ("claude-code", 2, {"is_interrupt": True}),
        ("claude-code", 130, {}),
        ("claude-code", 0, {"tool_response": {"stdout": FAILS, "interrupted": True}}),
        ("claude-code", 0, {"tool_response": {"stdout": FAILS, "backgroundTaskId": "b1"}}),
        ("claude-code", 2, {"tool_name": "Read"}),
        ("claude-code", 2, {"hook_event_name": "Stop"}),
        ("codex", 2, {"tool_response": STILL_RUNNING, "transcript_path": None}),
        ("copilot", 2, {"tool_result": {"text_result_for_llm": f"{FAILS}<command started>"}}),
        ("opencode", 2, {"tool_response": {"metadata": {"output": FAILS, "exit": None}}}),
        ("gemini", 2, {"tool_response": {"llmContent": f"Command was cancelled.\n{FAILS}"}}),
        ("gemini", 2, {"tool_response": {"llmContent": f"Output: {FAILS}\nSignal: 2"}}),
        ("cursor", 2, {"failure_type": "timeout"}),
    ],
)
def test_an_unfinished_command_is_passed_over(tmp_path, name, status, change):
    reflect(tmp_path)
    agent = Agent(tmp_path, name)
    assert agent.send(agent.command_payload("tsc", FAILS, status) | change) == ""
    assert agent.value("SELECT count(*) FROM incidents WHERE closed_at ISNULL") == 0


@pytest.mark.parametrize(
    "response",
    [
        "Wall time: 1 s\nProcess exited with code 3\nOutput:\nthe disk said no",
        "Exit code: 3\nWall time: 1 s\nOutput:\nthe disk said no",
        "the disk said no\nProcess exited with code 3\n",
        {"output": "the disk said no", "exit_code": 3},
    ],
)
def test_codex_may_give_the_exit_code(tmp_path, response):
    agent = Agent(tmp_path, "codex")
    words = {"command": ["bash", "-lc", "./deploy 'a b'"]}
    given = {"tool_response": response, "tool_input": words, "transcript_path": None}
    agent.send(agent.command_payload("", "", 0) | given)
    assert agent.query("SELECT tool, exit_code, message FROM runs, incidents") == [
        {"tool": "deploy", "exit_code": 3, "message": "the disk said no"}
    ]


def test_the_folder_may_be_the_one_after_cd(agent):
    (agent.project / "reflect.toml").touch()
    (agent.project / "app").mkdir()
    for folder in (agent.project, agent.project / "app"):
        agent.send(agent.command_payload("cd app && tsc", FAILS, 2) | {"cwd": str(folder)})
    assert agent.query("SELECT directory FROM runs") == [{"directory": "app"}] * 2


def test_its_own_words_teach_it_nothing(agent):
    reflect(agent.project, "Beware of a.ts(1,1): error TS2304: Cannot find name 'x'.")
    shown = agent.ran("tsc", FAILS, 2)
    before = agent.value("SELECT count(*) FROM incidents")
    assert agent.ran("./show-notes", shown, 0) == agent.ran("reflect recall x", FAILS, 0) == ""
    assert agent.value("SELECT count(*) FROM incidents") == before
    assert agent.value("SELECT count(*) FROM lessons") == 1


def test_a_hard_error_invites_a_lesson_that_needs_no_signals(agent):
    for _ in range(3):
        assert agent.ran("tsc", FAILS, 2) == ""
    invitation = agent.ran("tsc", "", 0)
    assert "reflect_on_output" in invitation
    assert "\n" not in invitation
    assert agent.ran("tsc", "", 0) == ""
    with Server(agent.project) as server:
        arguments = {"task": "a task", "critique": "", "lesson": LESSON, "outcome": "success"}
        assert server.call("reflect_on_output", **arguments)["pattern_occurrences"] == 1
    assert LESSON in agent.anew().ran("tsc", FAILS, 2)


def test_an_easy_error_invites_one_only_when_it_comes_back(agent):
    answers = [(agent.ran("tsc", FAILS, 2), agent.ran("tsc", "", 0))[1] for _ in range(2)]
    assert ["reflect_on_output" in answer for answer in answers] == [False, True]


@every_agent
def test_a_conversation_starts_with_the_mistakes_that_recur(tmp_path, name):
    agent = Agent(tmp_path, name)
    reflect(tmp_path, "Met once", output="a.ts(1,1): error TS1005: ';' expected.\n")
    lesson_id = reflect(tmp_path)
    assert agent.start() == ""
    agent.ran("tsc", FAILS, 2)
    shown = agent.start()
    assert shown.count(f"id {lesson_id[-8:]}") == 1
    assert "2 times" in shown
    assert "Met once" not in shown
    assert agent.start() == ("" if name == "cursor" else shown)


def test_another_projects_mistakes_are_not_mentioned(tmp_path, monkeypatch):
    monkeypatch.setenv("REFLECT_DB", str(tmp_path / "shared.db"))
    ours, theirs = Agent(tmp_path / "ours"), Agent(tmp_path / "theirs")
    for agent in (ours, theirs):
        agent.project.mkdir()
    reflect(theirs.project)
    reflect(theirs.project)
    assert (LESSON in theirs.start(), ours.start()) == (True, "")


@every_agent
def test_a_prompt_shows_at_most_one_lesson_that_plainly_fits(tmp_path, name):
    task = "parse RFC 3339 timestamps with timezone offsets in the importer"
    with Server(tmp_path) as server:
        server.store("Keep the timezone offsets when parsing timestamps", task)
        server.store("The importer must accept RFC 3339 timestamps ending in Z", task)
    agent = Agent(tmp_path, name)
    assert agent.prompt(task).count("confidence") == 1
    assert agent.prompt("make the importer's button blue and round its corners") == ""
    assert agent.prompt(task) == ""
    with closing(connect(tmp_path / ".reflect/reflect.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        assert agent.anew().prompt(task).count("confidence") == 1
    (tmp_path / "reflect.toml").write_text("[recall]\non_prompt = false\n")
    assert agent.anew().prompt(task) == ""


@pytest.mark.parametrize(
    ("data", "arguments", "fault"),
    [
        (b"", ["--agent", "codex"], "not JSON"),
        (b'{"a": \xff', ["--agent", "codex"], "not JSON"),
        (b"[" * 100_000, ["--agent", "codex"], "not JSON"),
        (b"[1]", ["--agent", "codex"], "hook_event_name"),
        (b"{}", ["--agent", "clippy"], "--agent"),
        (b"{}", ["--agent"], "--agent"),
        (b"{}", ["--nonsense"], "--agent"),
    ],
    ids=range(7),
)
def test_bad_input_is_only_logged(data, arguments, fault):
    assert call_hook(data, *arguments) == b""
    assert fault in faults()


@pytest.mark.parametrize("fault", ["locked", "not a database", "reflect.toml:1"])
def test_a_bad_store_or_config_is_only_logged(agent, fault):
    agent.ran("tsc", FAILS, 2)
    store = agent.project / ".reflect/reflect.db"
    if fault == "not a database":
        store.write_bytes(b"rubbish" * 1000)
    elif fault != "locked":
        (agent.project / "reflect.toml").write_text("[broken")
    with closing(connect(store if fault == "locked" else ":memory:")) as db:
        db.execute("BEGIN IMMEDIATE")
        payload = json.dumps(agent.command_payload("tsc", FAILS, 2)).encode()
        assert call_hook(payload, "--agent", "claude-code") == b""
    assert fault in faults()


@pytest.mark.parametrize("is_whole", [True, False])
def test_an_input_that_never_closes_does_not_hold_it(agent, is_whole):
    reflect(agent.project)
    payload = json.dumps(agent.command_payload("tsc", FAILS, 2)).encode()
    reading, writing = os.pipe()
    os.write(writing, payload if is_whole else payload[:20])
    done = subprocess.run(
        [CLI, "hook", "--agent", "claude-code"], stdin=reading, capture_output=True, timeout=60
    )
    os.close(reading)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (LESSON.encode() in done.stdout, "out of time" in faults()) == (is_whole, not is_whole)


def test_the_log_stays_small(private_home):
    call_hook(b"", "--agent", "codex")
    (private_home / ".local/state/reflect/hook.log").write_text("1 an old fault\n" * 2000)
    call_hook(b"", "--agent", "codex")
    assert len(faults().splitlines()) == 1


def test_the_write_ahead_log_stays_short_and_the_fix_folds_it_in(agent):
    wal = agent.project / ".reflect/reflect.db-wal"
    sizes = []
    for _ in range(40):
        agent.ran("tsc", FAILS, 2)
        sizes.append(wal.stat().st_size if wal.exists() else 0)
    assert 0 < max(sizes) < 1_000_000
    agent.ran("ls", "", 0)  # ends the search for a remedy
    sizes.append(wal.stat().st_size if wal.exists() else 0)
    agent.ran("mkdir build", "", 0)
    assert (wal.stat().st_size if wal.exists() else 0) == sizes[-1]
    agent.ran("tsc", "", 0)
    assert not wal.exists()
    assert agent.value("SELECT max(run_count) FROM incidents") == 40


def test_a_log_left_behind_does_not_haunt_a_new_store(agent):
    for _ in range(3):
        agent.ran("tsc", FAILS, 2)
    assert (agent.project / ".reflect/reflect.db-wal").exists()
    (agent.project / ".reflect/reflect.db").unlink()
    agent.ran("tsc", FAILS, 2)
    assert agent.query("SELECT * FROM pragma_integrity_check, (SELECT count(*) n FROM runs)") == [
        {"integrity_check": "ok", "n": 1}
    ]


def test_a_failure_seen_cut_and_then_whole_is_not_called_fixed(agent):
    whole = log("cargo_test/failures")
    for _ in range(2):
        agent.ran("cargo test | tail", whole[whole.rindex("failures:") :], 0)
    assert agent.ran("cargo test", whole, 101) == ""
    assert agent.value("SELECT count(*) FROM incidents WHERE closed_at NOTNULL") == 0
    assert "fixed after 3 failed runs" in agent.ran("cargo test", log("cargo_test/passing"), 0)


@pytest.mark.parametrize("is_from_hook", [True, False])
def test_a_lesson_in_other_words_is_not_tied_to_the_last_error(agent, is_from_hook):
    error = "a.ts(1,1): error TS2304: Cannot find name 'day'.\n"
    with Server(agent.project) as server:
        if is_from_hook:
            agent.ran("tsc", error, 2)
        else:
            server.call("evaluate_output", output=error, exit_code=2)
        arguments = {"task": "", "critique": "could not find it", "outcome": "failure"}
        written = server.call("reflect_on_output", lesson="Give it a name", **arguments)
    assert written["pattern_id"] is None
