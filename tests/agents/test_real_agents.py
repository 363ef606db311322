"""What reaches the model in each real agent, after `reflect install`."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from places import write
from real_agents import REAL_AGENTS, ClaudeCode, Codex, CodexInCodeMode, Copilot, Gemini, OpenCode
from scripted_model import Always, Call
from support import CLI, SERVER

BUILD = "python3 build.py"
REMEDY = f"PYTHONPATH=vendor {BUILD}"
REPORT = "python3 report.py"
ERROR = "FileNotFoundError: [Errno 2] No such file or directory: 'region.ini'"
LESSON = "The report reads region.ini, which each checkout must create"
FOR_A_PROMPT = "Keep the timezone offsets when parsing timestamps"
PROMPT = "parse RFC 3339 timestamps with timezone offsets in the importer"
ALWAYS = "Releases are cut on Tuesdays"


def installed(kind, folder, *options):
    agent = kind(folder)
    write(agent.project / "build.py", "import ledgerlib\n")
    write(agent.project / "vendor/ledgerlib.py", "")
    write(agent.project / "report.py", "open('region.ini')\n")
    agent.reflect("install", "--agent", agent.name, *options)
    return agent


def with_lessons(kind, folder, *options):
    agent = installed(kind, folder, *options)
    agent.reflect("add", LESSON, "--error", ERROR)
    agent.reflect("add", ALWAYS, "--always")
    return agent


def value(agent, sql):
    return next(iter(json.loads(agent.reflect("sql", "--json", sql))[0].values()))


def arrivals(heard, text):
    """The requests in which the model got the text once more than in the one before."""
    counts = [0, *(request.count(text) for request in heard)]
    return [n for n in range(len(heard)) if counts[n + 1] > counts[n]]


def pause_until(agent, text):
    pause = agent.shell("python3 -c 'import time; time.sleep(0.5)'")
    return Always(lambda heard: "Done." if text in heard else pause)


def activity(agent):
    checks = json.loads(agent.reflect("doctor", "--json"))["checks"]
    return [check["status"] for check in checks if check["name"] == "activity"]


@pytest.mark.parametrize("kind", REAL_AGENTS)
def test_two_conversations(kind, tmp_path):
    agent = installed(kind, tmp_path)
    assert activity(agent) == ["warning"]
    written = {"task": "print the report", "critique": ERROR, "outcome": "failure"}
    heard = agent.converse(
        "build it",
        agent.shell(BUILD),
        agent.shell(REMEDY),
        agent.shell(REPORT),
        agent.shell(REPORT),
        agent.create("region.ini", "south"),
        agent.shell(REPORT),
        agent.tool("reflect_on_output", lesson=LESSON, **written),
    )
    assert "reflect_on_output" in heard[0]
    assert arrivals(heard, "is fixed after 2 failed runs") == [6]
    (agent.project / "region.ini").unlink()
    assert activity(agent) == ["ok"]
    agent.reflect("add", FOR_A_PROMPT, "--task", PROMPT)
    agent.reflect("add", "Pin numpy<2 in such files", "--files", "*.ini")
    agent.reflect("add", "Tallies belong to the release script", "--guard", "tee -a")

    heard = agent.converse(
        PROMPT,
        agent.shell(BUILD),
        agent.shell(REPORT),
        agent.create("region.ini", "north"),
        agent.shell(REPORT),
        agent.shell("echo one | tee -a tally"),
        agent.shell("echo two | tee -a tally"),
    )
    assert arrivals(heard, "PYTHONPATH=vendor") == [0, 1]
    assert arrivals(heard, FOR_A_PROMPT) == [0]
    assert 2 in arrivals(heard, LESSON)
    assert arrivals(heard, "numpy＜2" if kind is Gemini else "numpy<2") == [3]
    assert arrivals(heard, "Tallies belong") == [5]
    assert (agent.project / "tally").read_text() == "two\n"
    assert value(agent, f"SELECT validation_count FROM lessons WHERE lesson = '{LESSON}'") == 1

    assert json.loads(agent.reflect("learn", "--json"))["commands"] == 0
    agent.environment["REFLECT_DB"] = str(tmp_path / "new.db")
    learned = agent.reflect("learn")
    assert "In 2 conversations, 2 mistakes came again" in learned
    assert REMEDY in learned


SUBAGENTS = {
    ClaudeCode: Call("Agent", {"description": "a", "prompt": "go", "run_in_background": False}),
    Gemini: Call("invoke_agent", {"agent_name": "generalist", "prompt": "go"}),
    Copilot: Call("task", {"agent_type": "task", "name": "a", "description": "a", "prompt": "go"}),
    OpenCode: Call("task", {"description": "a", "prompt": "go", "subagent_type": "general"}),
}


@pytest.mark.parametrize("kind", SUBAGENTS)
def test_a_subagent_is_a_conversation_under_a_users_install(kind, tmp_path):
    agent = with_lessons(kind, tmp_path, "--user")
    ending = Call("complete_task", {"response": "No luck."}) if kind is Gemini else "No luck."
    heard = agent.converse(
        "print it",
        agent.shell(REPORT),
        SUBAGENTS[kind],
        agent.shell(REPORT),
        ending,
    )
    assert {1, 3} <= set(arrivals(heard, LESSON))
    assert (heard[2].count(ALWAYS), heard[3].count(ALWAYS)) == (kind is not Gemini, 1)
    assert value(agent, "SELECT count(DISTINCT conversation) FROM runs") == 2
    assert json.loads(agent.reflect("learn", "--json"))["commands"] == 0


def test_claude_code_with_long_and_background_output_then_resumed_and_compacted(tmp_path):
    agent = with_lessons(ClaudeCode, tmp_path)
    agent.reflect("add", "It is vendored", "--error", "No module named 'ledgerlib'")
    heard = agent.converse(
        "print it",
        agent.shell(f"(seq -f %099g 450; {REPORT}) 2>&1 | cat"),
        agent.shell(BUILD, run_in_background=True, description="Build it"),
        pause_until(agent, "It is vendored"),
    )
    assert arrivals(heard, LESSON) == [1]
    assert "It is vendored" in heard[-1]
    assert value(agent, f"SELECT exit_code FROM runs WHERE command = '{BUILD}'") == 1
    tools = {tool["name"]: tool for tool in agent.requests[0]["tools"]}
    assert not tools["mcp__reflect__recall_reflections"].get("defer_loading")

    assert agent.converse("go on", options=["--continue"])[0].count(ALWAYS) == 1
    agent.converse("/compact", "<summary>Nothing yet.</summary>", options=["--continue"])
    heard = agent.converse("go on", agent.shell(REPORT), options=["--continue"])
    assert heard[0].count(ALWAYS) == 1
    assert 1 in arrivals(heard, LESSON)


def test_claude_code_reports_a_failure_before_diff_as_a_success(tmp_path):
    agent = with_lessons(ClaudeCode, tmp_path)
    heard = agent.converse("print it", agent.shell(f"{REPORT} && diff build.py build.py"))
    assert arrivals(heard, LESSON) == [1]
    assert value(agent, "SELECT exit_code FROM runs") == 1


@pytest.mark.parametrize("kind", [Gemini, Copilot])
def test_long_output_is_read_by_the_hook_and_from_the_transcript(kind, tmp_path):
    agent = with_lessons(kind, tmp_path)
    heard = agent.converse("print it", agent.shell(f"(seq -f %099g 600; {REPORT}) 2>&1"))
    assert arrivals(heard, LESSON) == [1]
    agent.environment["REFLECT_DB"] = str(tmp_path / "new.db")
    agent.reflect("learn")
    kept = ERROR if kind is Gemini else "[truncated]"  # Copilot has removed its file by now
    assert value(agent, "SELECT message FROM incidents") == kept


def test_codex_gives_the_whole_of_a_slow_command(tmp_path):
    agent = with_lessons(Codex, tmp_path)
    slow = f"{REPORT}; until test -e go; do sleep 0.1; done; exit 3"

    def poll(text):
        write(agent.project / "go", "")
        session = int(re.findall(r"running with session ID (\d+)", text)[-1])
        return Call("write_stdin", {"session_id": session, "yield_time_ms": 30_000})

    heard = agent.converse("print it", agent.shell(slow, yield_time_ms=3000), poll)
    assert arrivals(heard, LESSON) == [2]
    assert value(agent, "SELECT exit_code FROM runs") == 3
    assert "evaluate_output" not in heard[0]


def test_doctor_sees_that_codex_skips_untrusted_hooks(tmp_path):
    agent = with_lessons(Codex, tmp_path)
    agent.trusts_hooks = False
    assert ALWAYS not in agent.converse("print it")[0]
    assert activity(agent) == ["warning"]


@pytest.mark.parametrize("own_install", [False, True])
def test_copilot_with_claude_codes_hooks_counts_and_speaks_once(tmp_path, own_install):
    agent = with_lessons(Copilot, tmp_path)
    agent.reflect("install", "--agent", "claude-code")
    if not own_install:
        agent.reflect("uninstall", "--agent", "copilot")
    heard = agent.converse("print it", agent.shell(REPORT))
    assert (heard[1].count(ALWAYS), heard[1].count(LESSON)) == (1, 1)
    assert value(agent, "SELECT count(*) FROM runs") == 1


@pytest.mark.parametrize("kind", REAL_AGENTS)
def test_the_teams_files_and_the_users_install_count_and_speak_once(kind, tmp_path):
    agent = with_lessons(kind, tmp_path, "--user")
    for program in (CLI, SERVER):
        (tmp_path / "bin" / program.name).symlink_to(program)
    agent.reflect("install", "--agent", agent.name)
    heard = agent.converse("print it", agent.shell(REPORT))
    assert (heard[1].count(ALWAYS), heard[1].count(LESSON)) == (1, 1)
    assert value(agent, "SELECT count(*) FROM runs") == 1


def test_copilot_reads_a_background_command(tmp_path):
    agent = with_lessons(Copilot, tmp_path)
    heard = agent.converse(
        "print it",
        agent.shell(f"sleep 2; {REPORT}", mode="async"),
        Call("read_bash", {"shellId": "0", "delay": 60}),
    )
    assert arrivals(heard, LESSON) == [2]
    agent.environment["REFLECT_DB"] = str(tmp_path / "new.db")
    assert json.loads(agent.reflect("learn", "--json"))["commands"] == 1


@pytest.mark.parametrize("kind", REAL_AGENTS)
def test_a_teammate_without_reflect_can_work(kind, tmp_path):
    agent = kind(tmp_path)
    programs = [shutil.copy(CLI.with_name(n), tmp_path / "bin") for n in ("reflect", "reflect-mcp")]
    agent.run("reflect", "install", "--agent", agent.name)
    agent.run("rm", *programs)
    agent.converse("print it", agent.shell("touch done"))
    assert (agent.project / "done").exists()


def test_claude_code_cuts_a_long_failure_and_moves_a_slow_command_to_the_background(tmp_path):
    agent = with_lessons(ClaudeCode, tmp_path)
    many = "@pytest.mark.parametrize('n', range(450))\ndef test_ok(n): pass\n"
    write(agent.project / "test_all.py", f"import pytest\n{many}def test_last(): open('ready')\n")
    (tmp_path / "bin/pytest").symlink_to(Path(sys.executable).with_name("pytest"))
    heard = agent.converse(
        "test it",
        agent.shell("pytest -v"),
        agent.shell("pytest -v"),
        agent.shell("touch ready"),
        agent.shell("pytest -v"),
    )
    assert "characters truncated" in heard[1]
    assert "is fixed" not in heard[-1]
    assert value(agent, "SELECT count(*) FROM incidents WHERE message LIKE '%PASSED%'") == 0

    slow = f"until test -e go; do sleep 0.1; done; {REPORT}"
    heard = agent.converse(
        "print it",
        agent.shell(slow, timeout=1000),
        agent.shell("touch go"),
        pause_until(agent, LESSON),
    )
    assert LESSON in heard[-1]
    assert value(agent, f"SELECT exit_code FROM runs WHERE command = '{slow}'") == 1


def test_codex_does_not_take_silence_for_a_pass(tmp_path):
    agent = with_lessons(Codex, tmp_path)
    write(agent.project / "report.py", "import time\nopen('region.ini')\ntime.sleep(60)\n")
    agent.converse(
        "print it",
        agent.shell(REPORT),
        agent.create("region.ini", "north"),
        agent.shell(f"timeout 1 {REPORT}"),
    )
    assert value(agent, "SELECT count(*) FROM incidents WHERE closed_at ISNULL") == 1
    assert value(agent, "SELECT sum(validation_count) FROM lessons") == 0


def test_codex_in_code_mode_runs_commands_side_by_side(tmp_path):
    agent = with_lessons(CodexInCodeMode, tmp_path)
    agent.reflect("add", "Keep such files sorted", "--files", "*.ini")
    agent.reflect("add", "Tallies belong to the release script", "--guard", "touch")
    heard = agent.converse(
        "print it",
        agent.script(agent.shell(REPORT), agent.shell(BUILD)),
        agent.script(agent.create("region.ini", "north")),
        agent.script(agent.shell("touch tally")),
        agent.script(agent.shell(REPORT)),
    )
    assert [arrivals(heard, text) for text in (LESSON, "files sorted", "Tallies b")] == [
        [1],
        [2],
        [3],
    ]
    assert not (agent.project / "tally").exists()
    assert value(agent, "SELECT sum(exit_code) FROM runs") == 2
    assert value(agent, "SELECT sum(validation_count) FROM lessons") == 1


RESUMING = {Codex: ["resume", "--last"], Gemini: ["--resume", "latest"], Copilot: ["--continue"]}


@pytest.mark.parametrize("kind", RESUMING)
def test_a_resumed_conversation_has_the_briefing_and_the_lesson_once(kind, tmp_path):
    agent = with_lessons(kind, tmp_path, "--user")
    agent.converse("print it", agent.shell(REPORT))
    heard = agent.converse("go on", agent.shell(REPORT), options=RESUMING[kind])
    assert (heard[1].count(ALWAYS), heard[1].count(LESSON)) == (1, 1)


def test_codex_is_told_again_after_compaction(tmp_path):
    agent = with_lessons(Codex, tmp_path)
    agent.converse("print it", agent.shell(REPORT))
    # With this limit, it compacts after every command.
    options = ["-c", "model_auto_compact_token_limit=10", *RESUMING[Codex]]
    heard = agent.converse("go on", agent.shell("true"), agent.shell(REPORT), options=options)
    assert (heard[1].count(ALWAYS), heard[1].count(LESSON)) == (1, 0)
    assert value(agent, "SELECT count(*) FROM showings") == 2


def test_a_subagent_of_codex_is_a_conversation(tmp_path):
    agent = with_lessons(CodexInCodeMode, tmp_path)
    task = {"task_name": "a", "message": "go", "fork_turns": "none"}
    wait = Call("wait_agent", {"timeout_ms": 60_000}, "collaboration")

    def reply(text):
        """The two ask in any order."""
        if "the parent's prompt" in text:
            return "Done." if "No luck." in text else wait
        return "No luck." if LESSON in text else agent.script(agent.shell(REPORT))

    heard = agent.converse(
        "the parent's prompt",
        agent.script(agent.shell(REPORT)),
        Call("spawn_agent", task, "collaboration"),
        Always(reply),
    )
    inner = [text for text in heard if "the parent's prompt" not in text]
    assert [(text.count(ALWAYS), text.count(LESSON)) for text in inner] == [(1, 0), (1, 1)]
    assert json.loads(agent.reflect("learn", "--json"))["commands"] == 0


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, OpenCode])
def test_a_forked_conversation_is_learned_once(kind, tmp_path):
    agent = with_lessons(kind, tmp_path)
    agent.converse("print it", agent.shell(REPORT))
    fork = {
        ClaudeCode: ["--continue", "--fork-session"],
        Codex: ["fork", value(agent, "SELECT conversation FROM runs")],
        OpenCode: ["--continue", "--fork"],
    }
    assert agent.converse("build it", agent.shell(BUILD), options=fork[kind])[0].count(ALWAYS) == 1
    agent.environment["REFLECT_DB"] = str(tmp_path / "new.db")
    learned = json.loads(agent.reflect("learn", "--json"))
    assert [learned[key] for key in ("conversations", "commands", "came_again")] == [2, 2, 0]


def test_gemini_with_a_home_of_its_own(tmp_path):
    agent = Gemini(tmp_path)
    (tmp_path / "other").mkdir()
    agent.environment |= {"GEMINI_CLI_HOME": str(agent.home), "HOME": str(tmp_path / "other")}
    agent.reflect("install", "--agent", agent.name, "--user")
    agent.converse("print it", agent.shell(REPORT))
    assert value(agent, "SELECT count(*) FROM runs") == 1
    assert json.loads(agent.reflect("learn", "--json"))["seen_before"] == 1


@pytest.mark.parametrize("kind", [ClaudeCode, Gemini])
def test_doctor_sees_that_a_start_in_a_subfolder_misses_the_hooks(kind, tmp_path):
    agent = with_lessons(kind, tmp_path)
    assert ALWAYS not in agent.converse("print it", folder=agent.project / "vendor")[0]
    assert "not a subfolder" in agent.reflect("doctor")
