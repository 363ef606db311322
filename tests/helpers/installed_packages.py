"""What `make release` built, and the job that every installed copy must do."""

import json
import os
import platform
import subprocess
from pathlib import Path

from hook_payloads import Agent
from mcp_client import Server
from support import BUILD

DIST = BUILD / "dist"
RELEASE_TOOLS = BUILD / "release-venv/bin"
PLATFORMS = os.environ.get("TEST_PLATFORMS", "").split()
HERE = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
WHEEL_ENDS = {
    "linux-x64": "manylinux2014_x86_64",
    "linux-arm64": "manylinux2014_aarch64",
    "darwin-arm64": "macosx_11_0_arm64",
    "darwin-x64": "macosx_11_0_x86_64",
}
LESSON = "Check that the date parses before using it"
FAILURE = """Traceback (most recent call last):
  File "report.py", line 1, in <module>
    import yaml
ModuleNotFoundError: No module named 'yaml'
"""


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def wheel(name=HERE):
    (path,) = DIST.glob(f"*{WHEEL_ENDS[name]}.whl")
    return path


def unpack(name, folder):
    """The folder of that platform's npm package."""
    run("tar", "-xf", *DIST.glob(f"sqlite-reflect-{name}-*.tgz"), "-C", folder)
    return folder / "package"


def is_native(program):
    return Path(program).read_bytes().startswith(b"\x7fELF")


def new_project(folder):
    run("git", "init", "--quiet", folder / "project")
    return folder / "project"


def check_a_lesson_is_recalled(programs, project):
    lesson = {"critique": "It assumed digits", "lesson": LESSON, "outcome": "failure"}
    with Server(project, program=programs / "reflect-mcp") as server:
        server.call("reflect_on_output", task="parse dates", **lesson)
    assert LESSON in run(programs / "reflect", "recall", "write a date parser", cwd=project)


def check_the_main_job(programs, project):
    """Through the programs in that folder, a lesson and a remedy reach a later conversation."""

    def hook(agent, command, output, status):
        payload = json.dumps(agent.command_payload(command, output, status))
        return run(programs / "reflect", "hook", "--agent", agent.name, input=payload, cwd=project)

    check_a_lesson_is_recalled(programs, project)
    first = Agent(project)
    hook(first, "python3 report.py", FAILURE, 1)
    hook(first, "uv run python3 report.py", "3 rows written\n", 0)
    assert "uv run python3 report.py" in hook(first.anew(), "python3 report.py", FAILURE, 1)


def registered_hook(project):
    """The shell command that `reflect install` gave Claude Code for a failed command."""
    settings = json.loads((project / ".claude/settings.json").read_text())
    return settings["hooks"]["PostToolUseFailure"][0]["hooks"][0]["command"]


def check_the_hook_needs_no_launcher(project):
    """With an empty PATH, neither Node nor Python can be found."""
    payload = json.dumps(Agent(project).command_payload("python3 report.py", FAILURE, 1))
    bare = {"HOME": os.environ["HOME"], "PATH": "/nowhere"}
    run("/bin/sh", "-c", registered_hook(project), input=payload, cwd=project, env=bare)
    assert Agent(project).value("SELECT count(*) FROM runs") == 1
