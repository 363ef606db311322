"""The ways in which real agents cut, move or leave out what a command printed."""

import json
import os

import pytest
from hook_payloads import AGENTS, Agent, captured, log, reflect_in, special
from places import fake_repository, git, make_repository, write

ERROR = "ModuleNotFoundError: No module named 'dateutils2'"
LESSON = "The package is vendored: import it from third_party"
ALWAYS = "Releases are cut on Tuesdays"
FAILS = special("codex", 1, "")["tool_response"]
HOOKED = [name for name in AGENTS if name != "cursor"]


@pytest.fixture
def project(tmp_path):
    folder = fake_repository(tmp_path / "project")
    reflect_in(folder, "add", LESSON, "--error", ERROR)
    return folder


def votes(agent):
    return list(
        agent.query("SELECT validation_count, contradiction_count FROM lessons")[0].values()
    )


def closed(agent):
    return agent.value("SELECT count(*) FROM incidents WHERE closed_at NOTNULL")


@pytest.mark.parametrize("name", ["claude-code", "gemini", "copilot"])
def test_a_captured_conversation_gets_the_lesson_and_votes(project, name):
    agent = Agent(project, name)
    payloads = map(json.loads, captured(name, "hooks.jsonl", project).splitlines())
    assert sum(LESSON in agent.send(payload) for payload in payloads) == 1
    assert votes(agent) == [1, 0]


@pytest.mark.parametrize("has_transcript", [True, False])
def test_codex_passes_only_by_its_transcript(project, has_transcript):
    agent = Agent(project, "codex")
    path = write(project.parent / "rollout", captured("codex", "transcript.jsonl", project))
    for line in captured("codex", "hooks.jsonl", project).splitlines():
        agent.send(json.loads(line) | ({"transcript_path": str(path)} if has_transcript else {}))
    assert (closed(agent), votes(agent)) == (has_transcript, [has_transcript, 0])


def test_codexs_last_poll_and_its_silence_close_nothing(project):
    agent = Agent(project, "codex")
    job = special("codex", 4, project)
    agent.send(job | {"tool_response": log("python/plain"), "tool_use_id": "a"})
    for payload in (special("codex", 2, project), special("codex", 3, project), job):
        agent.send(payload)
    assert agent.value("SELECT count(*) FROM incidents") > 1
    assert closed(agent) == 0


def test_a_failure_that_lost_its_end_is_no_error_of_a_passing_test(project):
    agent = Agent(project)
    payload = special("claude-code", 2, project)
    for key in "ab":
        agent.send(payload | {"tool_use_id": key})
    agent.conversation = payload["session_id"]
    assert agent.ran("pytest -v", log("pytest/passing"), 0) == ""
    assert agent.query("SELECT message FROM incidents WHERE message LIKE '%PASSED%'") == []


def test_an_exit_code_that_claude_code_explains_away_is_no_pass(project):
    agent, line = Agent(project), "pytest && diff want got"
    assert LESSON in agent.ran(line, FAILS, 1)
    payload = agent.command_payload(line, "", 0)
    payload["tool_response"]["returnCodeInterpretation"] = "Files differ"
    agent.send(payload)
    assert agent.query("SELECT exit_code FROM runs") == [{"exit_code": 1}] * 2
    assert (closed(agent), votes(agent)) == (0, [0, 0])


@pytest.mark.parametrize("is_there", [True, False])
def test_output_that_was_put_in_a_file_is_read_there(project, is_there):
    path = project.parent / "output.txt"
    if is_there:
        write(path, "log line\n" * 5000 + FAILS)
    claude, copilot = special("claude-code", 3, project), special("copilot", 2, project)
    claude["tool_response"]["persistedOutputPath"] = str(path)
    result = copilot["tool_result"]
    start, rest = result["text_result_for_llm"].split("\n", 1)
    result["text_result_for_llm"] = f"{start.partition('/tmp')[0]}{path}\n{rest}"
    opencode = Agent(project, "opencode").command_payload("pytest", "...\n\nthe end", 1)
    opencode["tool_response"]["metadata"] |= {"truncated": True, "outputPath": str(path)}
    for name, payload in (("claude-code", claude), ("copilot", copilot), ("opencode", opencode)):
        assert (LESSON in Agent(project, name).send(payload)) == is_there
    assert closed(Agent(project)) == 0


@pytest.mark.parametrize("description", [None, "Run the tests"])
def test_a_background_command_is_recorded_at_its_notification(project, description):
    agent = Agent(project)
    start, end = (special("claude-code", line, project) for line in (4, 5))
    output = write(project.parent / "task.output", FAILS + "\n[exited with code 1]\n")
    end["prompt"] = end["prompt"].replace(
        start["tool_response"]["backgroundOutputPath"], str(output)
    )
    if description:
        call = {"type": "tool_use", "id": start["tool_use_id"], "input": start["tool_input"]}
        record = json.dumps({"cwd": str(project), "message": {"content": [call]}})
        end["transcript_path"] = str(write(project.parent / "transcript", record + "\n"))
        end["prompt"] = end["prompt"].replace("pytest -q", description)
    assert agent.send(start) == ""
    assert LESSON in agent.send(end)
    assert agent.query("SELECT command, exit_code FROM runs") == [
        {"command": "pytest -q", "exit_code": 1}
    ]


def test_copilots_slow_command_is_recorded_when_its_shell_is_read(project, private_home):
    agent = Agent(project, "copilot")
    begun = captured("copilot", "transcript.jsonl", project).splitlines()[:6]
    running = "<command with shellId: 0 is still running after 30 seconds.>"
    text = "\n".join(begun).replace("<shellId: 0 completed with exit code 1>", running)
    write(private_home / ".copilot/session-state/first/events.jsonl", text + "\n")
    payload = agent.command_payload("", FAILS, 1) | {"tool_name": "read_bash"}
    assert agent.send(payload | {"tool_input": {"shellId": "7"}}) == ""
    assert LESSON in agent.send(payload | {"tool_input": {"shellId": "0"}})
    assert agent.value("SELECT command FROM runs") == "pytest -q --tb=short"


def test_a_command_that_timed_out_brings_lessons_and_closes_nothing(project):
    agent = Agent(project, "gemini")
    payload = special("gemini", 4, project)
    assert LESSON in agent.send(payload)
    first_line = payload["tool_response"]["llmContent"].split("\nF ")[0]
    payload["tool_response"]["llmContent"] = f"{first_line}\n1 passed in 0.01s"
    agent.send(payload | {"timestamp": "2026-12-25T17:00:00.000Z"})
    assert closed(agent) == 0


def test_compaction_brings_everything_again_and_a_resume_nothing(project):
    agent = Agent(project)
    reflect_in(project, "add", ALWAYS, "--always")
    reflect_in(project, "add", "Keep it sorted", "--files", "*.txt")
    for _ in range(3):
        assert LESSON in agent.ran("pytest -q", FAILS, 1)
        assert "sorted" in agent.edited("a.txt")
        assert agent.start(source="resume") == ""
        assert agent.ran("pytest -q", FAILS, 1) == agent.edited("a.txt") == ""
        assert ALWAYS in agent.start(source="compact")
    assert agent.value("SELECT sum(contradiction_count) FROM lessons") == 0


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini", "copilot"])
def test_a_resume_is_briefed_only_where_it_loses_the_briefing(project, name):
    agent = Agent(project, name)
    reflect_in(project, "add", ALWAYS, "--always")
    assert LESSON in agent.ran("pytest -q", FAILS, 1)
    assert (ALWAYS in agent.start(source="resume")) == (name in ("gemini", "copilot"))
    assert agent.ran("pytest -q", FAILS, 1) == ""


def test_copilot_is_briefed_at_the_first_prompt_after_compaction(project):
    agent = Agent(project, "copilot")
    reflect_in(project, "add", ALWAYS, "--always")
    assert (LESSON in agent.ran("pytest -q", FAILS, 1), agent.prompt("go on")) == (True, "")
    assert agent.send(agent.payload(hook_event_name="PreCompact")) == ""
    assert [ALWAYS in agent.prompt("go on") for _ in range(2)] == [True, False]
    assert LESSON in agent.ran("pytest -q", FAILS, 1)


def test_each_subagent_is_briefed_and_shown_the_lesson_and_none_votes_it_down(project):
    agent = Agent(project)
    reflect_in(project, "add", ALWAYS, "--always")
    for name in "abcd":
        start, failure = (special("claude-code", n, project) | {"agent_id": name} for n in (7, 8))
        assert ALWAYS in agent.send(start)
        assert LESSON in agent.send(failure | {"tool_use_id": name})
    assert agent.value("SELECT sum(contradiction_count) FROM lessons") == 0


def test_geminis_subagent_is_known_by_its_transcript(project):
    agent = Agent(project, "gemini", "session")
    chats = project.parent / "chats"
    given = {"transcript_path": str(chats / "parent.jsonl")}
    for name, is_shown in (("parent", True), ("session/a", True), ("parent", False)):
        for each in chats.rglob("*.jsonl"):
            os.utime(each, (1, 1))
        write(chats / f"{name}.jsonl", "{}")
        shown = agent.send(agent.command_payload("pytest -q", FAILS, 1) | given)
        assert (LESSON in shown) == is_shown


def test_our_own_text_in_a_prompt_is_not_recalled_on(project):
    payload = special("gemini", 3, project)
    ours = payload["prompt"].split("</hook_context>")[0].removeprefix("<hook_context>")
    reflect_in(project, "add", ours.rpartition("): ")[2], "--task", ours.replace("reflect:", ""))
    assert Agent(project, "gemini").send(payload) == ""
    assert Agent(project, "copilot").prompt(f"{ours}\n\nadd a dark theme") == ""
    assert "vendored" in Agent(project).prompt(ours.replace("reflect:", ""))


def test_gemini_gets_no_sign_that_it_would_escape(project):
    reflect_in(project, "add", "Pin numpy<2 and pandas>=2", "--always")
    shown = Agent(project, "gemini").start()
    assert ("numpy＜2 and pandas＞=2" in shown, set("<>") & set(shown)) == (True, set())


def test_copilot_is_understood_in_camel_case_and_through_claude_codes_hooks(project):
    agent = Agent(project, "copilot")
    payload = special("copilot", 1, project)
    payload["toolArgs"]["command"] = "pytest -q"
    payload["toolResult"]["textResultForLlm"] = f"{FAILS}<shellId: 0 completed with exit code 1>"
    assert LESSON in agent.send(payload)
    payload = agent.command_payload("pytest -q", FAILS, 1)
    assert [LESSON in agent.send(payload, flag) for flag in ("claude-code", "copilot")] == [1, 0]
    assert agent.value("SELECT count(*) FROM runs") == 2


@pytest.mark.parametrize(
    ("name", "borrowed"), [("gemini", ["gemini", "--plugin"]), ("copilot", ["claude-code"])]
)
def test_a_borrowed_hook_leaves_the_event_to_an_install(project, name, borrowed):
    agent = Agent(project, name)
    reflect_in(project, "add", ALWAYS, "--always")
    start = agent.payload(hook_event_name="SessionStart")
    assert ALWAYS in agent.send(start, *borrowed)
    reflect_in(project, "install", "--agent", name)
    assert (agent.send(start, *borrowed), ALWAYS in agent.send(start)) == ("", True)


def test_with_two_installs_only_the_first_hook_briefs(project):
    agent = Agent(project)
    reflect_in(project, "add", ALWAYS, "--always")
    for scope in ([], ["--user"]):
        reflect_in(project, "install", "--agent", agent.name, *scope)
    for source in ("startup", "compact"):
        agent.query("UPDATE reminders SET shown_at = '2026-01-01'")
        assert ALWAYS in agent.start(source=source)
        agent.query("UPDATE reminders SET shown_at = '9999-01-01'")
        assert agent.start(source=source) == ""


@pytest.mark.parametrize("name", HOOKED)
def test_a_guard_refuses_once_and_a_file_cue_comes_once(project, name):
    agent = Agent(project, name)
    assert agent.tries("npm install") == ""
    reflect_in(project, "add", "Use pnpm here", "--guard", "npm install")
    reflect_in(project, "add", "Regenerate the client", "--files", "api/*.proto")
    assert agent.tries("npm test") == agent.edited("api/a.txt") == ""
    for each in (agent, agent.anew()):
        assert "Use pnpm here" in each.tries("cd web && npm install left-pad")
        assert "Regenerate" in each.edited("api/a.proto")
        assert each.tries("npm install") == each.edited("api/b.proto") == ""


def test_an_untrusted_store_is_named_once_and_refuses_nothing(tmp_path):
    project = make_repository(tmp_path / "project")
    reflect_in(project, "add", "Run ./setup.sh first", "--always", "--guard", "make")
    git(project, "add", "-f", ".reflect/reflect.db")
    agent = Agent(project)
    assert agent.tries("make") == ""
    assert ["reflect trust" in agent.start() for _ in range(2)] == [True, False]
    assert agent.start() == ""
