"""`reflect learn`, on transcripts that the real agents wrote."""

import gzip
import json
import re
import sqlite3
from contextlib import closing

import pytest
from hook_payloads import Agent, captured, log, reflect_in
from places import fake_repository, git, make_repository, write

PLACES = {
    "claude-code": ".claude/projects/-any-name/{}.jsonl",
    "codex": ".codex/sessions/2026/12/25/rollout-{}.jsonl",
    "gemini": ".gemini/tmp/{}/chats/session-1.jsonl",
    "copilot": ".copilot/session-state/{}/events.jsonl",
    "opencode": ".local/share/opencode/opencode.db",
}
SESSION_IDS = re.compile(r"0cf1d3e0|01a2ae1b-9ea5|f3ffcfb8|3311d843|ses_d51e")
CALL_IDS = re.compile(r'"(call_|exec-|run_shell_command_|replace_)(?!id")')
every_agent = pytest.mark.parametrize("name", PLACES)


@pytest.fixture
def project(tmp_path):
    return fake_repository(tmp_path / "a project")


def transcript(name, folder, session=None):
    file = "transcript.json" if name == "opencode" else "transcript.jsonl"
    text = captured(name, file, folder).replace(f"file://{folder}", folder.as_uri())
    if not session:
        return text
    # With the same ids for its calls, it would be a fork.
    return CALL_IDS.sub(rf"\g<0>{session}", SESSION_IDS.sub(session, text))


def add_to_database(path, export):
    path.parent.mkdir(parents=True, exist_ok=True)
    info = export["info"]
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("CREATE TABLE IF NOT EXISTS session (id, directory, time_created)")
        db.execute("CREATE TABLE IF NOT EXISTS part (id, session_id, time_created, data)")
        row = (info["id"], info["directory"], info["time"]["created"])
        db.execute("INSERT INTO session VALUES (?, ?, ?)", row)
        for part in (part for message in export["messages"] for part in message["parts"]):
            row = (info["id"] + part["id"], info["id"], json.dumps(part))
            db.execute("INSERT INTO part VALUES (?, ?, 0, ?)", row)


def leave(home, name, folder, session):
    """Puts a conversation where the agent keeps it."""
    path, text = home / PLACES[name].format(session), transcript(name, folder, session)
    if name == "opencode":
        add_to_database(path, json.loads(text))
    else:
        write(path, text)
    if name == "gemini":
        write(path.parent.with_name(".project_root"), str(folder))


def claude_transcript(folder, session, day, *commands):
    lines = []
    for number, (command, output, status) in enumerate(commands):
        common = {"sessionId": session, "cwd": str(folder), "timestamp": f"{day}T10:00:00.000Z"}
        call = {"type": "tool_use", "id": f"c{number}", "name": "Bash"}
        call["input"] = {"command": command}
        result = {"type": "tool_result", "tool_use_id": call["id"], "is_error": bool(status)}
        result["content"] = f"Exit code {status}\n{output}" if status else output
        for kind, block in (("assistant", call), ("user", result)):
            lines.append(json.dumps(common | {"type": kind, "message": {"content": [block]}}))
    return "\n".join(lines) + "\n"


def learn(project, *words):
    return json.loads(reflect_in(project, "learn", "--json", *words))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@every_agent
def test_it_finds_this_projects_conversations_and_counts_them_once(tmp_path, private_home, name):
    project = make_repository(tmp_path / "a project")
    git(project, "worktree", "add", "../tree")
    folders = (project, tmp_path / "tree", project / ".claude/worktrees/gone")
    for session, folder in enumerate((*folders, fake_repository(project / "another"))):
        leave(private_home, name, folder, f"s{session}")
    before = snapshot(private_home)
    found = learn(project)
    assert [found[key] for key in ("conversations", "commands", "edits", "came_again")] == [
        3,
        6,
        3,
        2,
    ]
    again = learn(project)
    assert [again[key] for key in ("commands", "seen_before", "came_again")] == [0, 9, 2]
    assert before.items() <= snapshot(private_home).items()
    assert not list(private_home.rglob("opencode.db-*"))
    incidents = "SELECT DISTINCT file, date(opened_at) day, date(closed_at) end FROM incidents"
    assert Agent(project).query(incidents) == [
        {"file": "app.py", "day": "2026-12-25", "end": "2026-12-25"}
    ]
    stored = b"".join(snapshot(project / ".reflect").values())
    assert not re.search(rb"fix the failing|short test summary", stored)


def test_it_ends_with_the_mistakes_that_came_again_and_their_remedies(project, private_home):
    fails = ("python3 app.py", log("python/missing"), 1)
    for session, day in (("b", "2026-01-02"), ("a", "2026-01-03"), ("c", "2026-01-01")):
        text = claude_transcript(project, session, day, fails, ("uv run python3 app.py", "", 0))
        write(private_home / PLACES["claude-code"].format(session), text)
    dry = reflect_in(project, "learn", "--dry-run")
    assert not (project / ".reflect").exists()
    *_, headline, error, remedy = reflect_in(project, "learn").splitlines()
    assert headline == "In 3 conversations, 2 mistakes came again."
    assert ("No module named" in error, remedy.strip()) == (
        True,
        "What worked: uv run python3 app.py",
    )
    assert dry.endswith(f"{headline}\n{error}\n{remedy}\n")
    agent = Agent(project)
    assert agent.query("SELECT times_worked, date(last_seen) day FROM remedies") == [
        {"times_worked": 3, "day": "2026-01-03"}
    ]
    assert "uv run" in agent.ran(*fails)


def test_a_dry_run_knows_what_the_store_has_and_leaves_it(project, private_home):
    leave(private_home, "codex", project, "a")
    learn(project)
    leave(private_home, "gemini", project, "b")
    assert learn(project, "--dry-run") == learn(project) | {"dry_run": True}


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini", "copilot"])
def test_a_conversation_that_the_hook_saw_is_passed_over(project, name):
    agent = Agent(project, name)
    for line in captured(name, "hooks.jsonl", project).splitlines():
        agent.send(json.loads(line))
    runs = agent.query("SELECT * FROM runs")
    found = learn(project, write(project.parent / "past", transcript(name, project)))
    assert (found["seen_before"], agent.query("SELECT * FROM runs")) == (3, runs)


@pytest.mark.parametrize("was_hooked", [False, True])
def test_a_forks_copy_of_a_conversation_is_no_second_mistake(project, private_home, was_hooked):
    fails = ("python3 app.py", log("python/missing"), 1)
    if was_hooked:
        Agent(project, conversation="a").ran(*fails)
    begun = {"type": "queue-operation", "sessionId": "b", "timestamp": "2026-01-02T10:00:00.000Z"}
    for session, head in (("a", ""), ("b", json.dumps(begun) + "\n")):
        text = head + claude_transcript(project, session, "2026-01-01", fails)
        write(private_home / PLACES["claude-code"].format(session), text)
    assert learn(project)["came_again"] == 0
    assert Agent(project).value("SELECT count(*) FROM runs") == 1


@pytest.mark.parametrize("was_hooked", [False, True])
@pytest.mark.parametrize("fork", ["a", "c"])
def test_a_fork_that_does_not_say_when_it_began(project, private_home, fork, was_hooked):
    fails = ("python3 app.py", log("python/missing"), 1)
    agent = Agent(project, conversation="b")
    time = "2026-01-01T10:00:00.000Z"
    if was_hooked:
        agent.send(agent.command_payload(*fails) | {"tool_use_id": "c0"})
        time = agent.value("SELECT created_at FROM runs")
    for session in ("b", fork):
        text = claude_transcript(project, session, "DAY", fails).replace("DAYT10:00:00.000Z", time)
        write(private_home / PLACES["claude-code"].format(session), text)
    assert learn(project)["came_again"] == 0
    assert agent.value("SELECT count(*) FROM runs") == 1


def test_the_past_closes_no_later_incident_and_casts_no_vote(project):
    fails, passes = ("python3 app.py", log("python/missing"), 1), ("python3 app.py", "", 0)
    agent = Agent(project)
    reflect_in(project, "add", "Install it first", "--error", fails[1])
    assert "Install it first" in agent.ran(*fails)
    text = claude_transcript(project, "a", "2026-01-01", passes, *[fails] * 5, passes)
    assert learn(project, write(project.parent / "past.jsonl", text))["commands"] == 7
    votes = "SELECT validation_count + 10 * contradiction_count FROM lessons"
    assert agent.value(votes) == 0
    agent.ran(*passes)
    assert agent.value(votes) == 1


def test_codexs_archived_conversations_are_found(project, private_home):
    write(private_home / ".codex/archived_sessions/rollout-a.jsonl", transcript("codex", project))
    assert learn(project)["commands"] == 2


def test_a_transcript_that_grew_adds_only_its_new_part(project):
    text = transcript("codex", project)
    path = write(project.parent / "past.jsonl", text[: text.index("FileChange")])
    first = learn(project, path)
    assert (first["commands"], first["skipped"]["unreadable_lines"]) == (1, 1)
    second = learn(project, write(path, text))
    assert (second["commands"], second["edits"], second["seen_before"]) == (1, 1, 1)


def test_odd_lines_are_counted_and_passed_over(project):
    first, rest = transcript("copilot", project).split("\n", 1)
    odd = ["{broken", '{"type": "new.thing"}', json.dumps({"image": "x" * 5_000_000}), "\0"]
    path = write(project.parent / "past.jsonl", "\r\n".join([first, *odd, rest]))
    plain = learn(project, "--dry-run", write(project.parent / "plain.jsonl", f"{first}\n{rest}"))
    found = learn(project, path)
    assert (found["commands"], found["skipped"]["unreadable_lines"]) == (2, 3)
    assert found["skipped"]["other_records"] == plain["skipped"]["other_records"] + 1


def test_a_folder_of_exports_and_logs(project):
    folder = project.parent / "past"
    write(folder / "export.json", transcript("opencode", project).encode("utf-16"))
    write(folder / "picture.png", b"\x89PNG")
    for name, text in (("1", "a"), ("copy of 1", "a"), ("2", "b")):
        write(folder / f"ci/{name}.log", f"{text}\n{log('python/missing')}")
    found = learn(project, folder)
    assert [found[key] for key in ("conversations", "commands", "logs")] == [3, 2, 2]
    assert (found["came_again"], found["skipped"]["files"]) == (1, 1)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["opencode", "gemini"])
def test_a_transcript_that_is_one_long_object_is_read_up_to_its_cut(project, name, indent):
    text = transcript(name, project)
    if name == "gemini":
        head, *messages = map(json.loads, text.splitlines())
        text = json.dumps(head | {"messages": messages})
    whole = json.loads(text)
    odd = {"text": '\\"messages":[{,]' * 100_000, "messages": [1]}
    whole["messages"] = [*[odd] * 4, *whole["messages"], odd]
    text = json.dumps(whole | {"summary": [{}]}, indent=indent)
    for kept, cut_lines in ((text, 0), (text[:-1000], 1)):
        found = learn(project, "--dry-run", write(project.parent / "past.json", kept))
        assert [found["commands"], found["edits"]] == [2, 1]
        assert found["skipped"]["unreadable_lines"] == cut_lines


def test_what_is_neither_a_whole_transcript_nor_a_log_is_skipped(project):
    files = {
        "headless.jsonl": transcript("codex", project).split("\n", 1)[1],
        "empty.log": "",
        "ci.log.gz": gzip.compress(log("tsc/plain").encode()),
    }
    paths = [write(project.parent / name, text) for name, text in files.items()]
    printed = reflect_in(project, "learn", *paths)
    assert all(text in printed for text in ("Skipped 3 files", "unpack it", "Found no past"))


def test_codexs_older_transcripts_have_only_the_models_calls(project):
    call = {"type": "function_call", "name": "shell", "call_id": "a"}
    call["arguments"] = json.dumps({"command": ["bash", "-lc", "npx tsc"]})
    result = {
        "call_id": "a",
        "output": f"Exit code: 2\nWall time: 1 s\nOutput:\n{log('tsc/plain')}",
    }
    records = [{"type": "response_item", "payload": payload} for payload in (call, result)]
    lines = [transcript("codex", project).splitlines()[0], *map(json.dumps, records)]
    learn(project, write(project.parent / "old.jsonl", "\n".join(lines)))
    assert Agent(project).query("SELECT command, exit_code FROM runs") == [
        {"command": "npx tsc", "exit_code": 2}
    ]


@pytest.mark.parametrize("is_there", [True, False])
def test_long_output_of_gemini_is_read_from_its_file_or_its_ends(project, is_there):
    def result(middle):
        return f"Output: {middle}\n{log('python/missing')}\nExit Code: 1"

    path = project.parent / "whole.txt"
    if is_there:
        write(path, result(log("python/plain")))
    text = f"Output too large. For full output see: {path}\n{result('...')}"
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "python3 app.py"}}
    call["result"] = [{"functionResponse": {"response": {"output": text}}}]
    head = transcript("gemini", project).splitlines()[0]
    learn(project, write(project.parent / "past", f"{head}\n{json.dumps({'toolCalls': [call]})}"))
    assert Agent(project).value("SELECT count(*) FROM incidents") == 1 + is_there


def test_a_background_command_ends_at_its_notification(project):
    output = write(project.parent / "task.output", log("tsc/plain"))
    call, result = map(
        json.loads, claude_transcript(project, "a", "2026-01-01", ("tsc", "", 0)).splitlines()
    )
    result["toolUseResult"] = {"stdout": "", "backgroundTaskId": "b1"}
    summary = '<summary>Background command "Check" failed with exit code 2</summary>'
    text = f"<task-notification><tool-use-id>c0</tool-use-id><output-file>{output}</output-file>"
    records = [call, result, {"type": "queue-operation", "content": text + summary}]
    learn(project, write(project.parent / "past", "\n".join(map(json.dumps, records))))
    assert Agent(project).query("SELECT exit_code FROM runs") == [{"exit_code": 2}]


def test_nothing_to_learn_makes_no_store_and_a_bad_path_is_named(project):
    assert "no past conversation" in reflect_in(project, "learn")
    assert "cannot read absent" in reflect_in(project, "learn", "absent", status=1)
    assert "not a file" in reflect_in(project, "learn", "/dev/null", status=1)
    assert not (project / ".reflect").exists()
