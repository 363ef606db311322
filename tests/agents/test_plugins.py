"""The Claude Code plugin and the Gemini CLI extension of `make plugin`, inside those agents."""

import json
import shutil

import pytest
from installed_packages import DIST, HERE
from real_agents import ClaudeCode, Gemini
from scripted_model import Call

LESSON = "Run report.py with the environment in .venv"
FAILING = "python3 -c 'import yamlx'"
ERROR = "ModuleNotFoundError: No module named 'yamlx'"
TOOL_PREFIXES = {"claude-code": "mcp__plugin_reflect_reflect__", "gemini": "mcp_reflect_"}


def with_plugin(kind, folder):
    agent = kind(folder)
    plugin = shutil.copytree(DIST / f"plugins/{agent.name}-{HERE}", folder / "my plugin")
    if kind is ClaudeCode:
        agent.command("plugin", "validate", plugin)
        agent.command("plugin", "marketplace", "add", plugin)
        agent.command("plugin", "install", "reflect@sqlite-reflect")
    else:
        agent.command("extensions", "install", plugin, "--consent")
    return agent


@pytest.mark.parametrize("kind", [ClaudeCode, Gemini])
def test_the_plugin_brings_the_server_and_the_hooks(kind, tmp_path):
    agent = with_plugin(kind, tmp_path)
    store = Call(
        f"{TOOL_PREFIXES[agent.name]}store_reflection",
        {"task": "report", "critique": "", "lesson": LESSON, "outcome": "failure", "error": ERROR},
    )
    agent.converse("Note this down", store)
    heard = agent.converse("Go on", agent.shell(FAILING))
    assert (heard[0].count(LESSON), heard[1].count(LESSON)) == (0, 1)


@pytest.mark.parametrize("kind", [ClaudeCode, Gemini])
def test_with_an_install_too_nothing_counts_twice(kind, tmp_path):
    agent = with_plugin(kind, tmp_path)
    agent.reflect("install", "--agent", agent.name)
    agent.reflect("add", "--task", "report", "--lesson", LESSON, "--error", ERROR)
    heard = agent.converse("Go on", agent.shell(FAILING))
    assert heard[1].count(LESSON) == 1
    assert json.loads(agent.reflect("sql", "--json", "SELECT count(*) AS n FROM runs")) == [
        {"n": 1}
    ]
