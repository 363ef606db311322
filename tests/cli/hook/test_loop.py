"""The whole loop, with hook payloads replayed around real cargo, pytest and tsc."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hook_payloads import AGENTS, Agent
from mcp_client import Server
from support import BUILD

LESSON = "Check what the text holds before treating it as a number"


@dataclass
class Language:
    command: str
    file: str
    mistake: str
    fixed: str
    setup: dict


RUST = '#[test]\nfn reads() {{\n    "{}".parse::<i32>().unwrap();\n}}\n'
LANGUAGES = {
    "cargo": Language(
        "cargo test",
        "src/lib.rs",
        RUST.format("x"),
        RUST.format("1"),
        {"Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\n[lib]\ndoctest = false\n'},
    ),
    "pytest": Language(
        "pytest -q",
        "test_app.py",
        "def test_reads():\n    int('x')\n",
        "def test_reads():\n    int('1')\n",
        {},
    ),
    "tsc": Language(
        "tsc --noEmit",
        "app.ts",
        "const port: number = 'x';\n",
        "const port: number = 1;\n",
        {"tsconfig.json": '{"compilerOptions": {"lib": ["es5"], "types": []}}'},
    ),
}


class Project:
    def __init__(self, folder, language):
        self.folder = folder
        self.language = language
        (folder / language.file).parent.mkdir(exist_ok=True)
        for name, text in language.setup.items():
            (folder / name).write_text(text)

    def run(self, source, suffix=""):
        """The command, its output and its exit code."""
        (self.folder / self.language.file).write_text(source)
        tools = [Path(sys.executable).parent, BUILD / "node/node_modules/.bin", os.environ["PATH"]]
        settings = {"RUST_BACKTRACE": "0", "PYTHONDONTWRITEBYTECODE": "1"}
        command = self.language.command + suffix
        done = subprocess.run(
            ["sh", "-c", command],
            cwd=self.folder,
            env=os.environ | settings | {"PATH": os.pathsep.join(map(str, tools))},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return command, done.stdout, done.returncode


def reflect(folder, failure):
    with Server(folder) as server:
        signals = server.call("evaluate_output", output=failure[1], exit_code=failure[2])["signals"]
        arguments = {"task": "read a number", "critique": "", "outcome": "failure"}
        return server.call("reflect_on_output", lesson=LESSON, signals=signals, **arguments)


def confidence(agent):
    return round(agent.value("SELECT confidence FROM lessons"), 2)


@pytest.fixture(params=LANGUAGES)
def project(request, tmp_path):
    return Project(tmp_path, LANGUAGES[request.param])


def test_a_lesson_comes_back_by_itself_and_results_move_its_confidence(project, tmp_path_factory):
    language = project.language
    failure = project.run(language.mistake)
    again = project.run("\n\n\n" + language.mistake, " 2>&1 | tail -20")
    success = project.run(language.fixed)
    for name in AGENTS:
        agent = Agent(tmp_path_factory.mktemp(name), name)
        assert agent.ran(*failure) == ""
        assert reflect(agent.project, failure)["pattern_occurrences"] == 1
        assert agent.ran(*success) == ""
        assert confidence(agent) == 0.5

        agent = agent.anew()
        assert LESSON in agent.ran(*again)
        agent.ran(*success)
        assert confidence(agent) == 0.67

        agent = agent.anew()
        history = [(agent.ran(*failure) != "", confidence(agent)) for _ in range(5)]
        assert history == [(True, 0.67), (False, 0.67), (False, 0.67), (False, 0.5), (False, 0.5)]
        agent.ran(*success)
        assert confidence(agent) == 0.5


def test_200_reruns_are_one_occurrence_and_one_vote(tmp_path):
    project = Project(tmp_path, LANGUAGES["pytest"])
    failure = project.run("def test_reads():\n    open('/tmp/tmpa0b1c2d3/missing.json')\n")
    command, output, status = failure
    assert "test_app.py:2" in output
    reflect(tmp_path, failure)
    agent = Agent(tmp_path)
    agent.ran(*project.run(project.language.fixed))
    for number in range(200):
        moved = output.replace("a0b1c2d3", f"x{number * 7919:07x}").replace(":2", f":{number + 3}")
        (agent.anew() if number % 50 == 0 else agent).ran(command, moved, status)
    assert agent.query("SELECT run_count FROM incidents") == [{"run_count": 1}, {"run_count": 200}]
    assert agent.value("SELECT occurrences FROM patterns") == 2
    assert agent.query("SELECT helpful FROM votes") == [{"helpful": 0}]


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("pytest", "def test_{}():\n    assert 1 + 1 == 3\n"),
        ("cargo", "#[test]\nfn {}() {{\n    assert_eq!(1 + 1, 3);\n}}\n"),
    ],
    ids=["pytest", "cargo"],
)
def test_a_different_failed_assertion_shows_nothing(tmp_path, language, source):
    project = Project(tmp_path, LANGUAGES[language])
    failure = project.run(source.format("totals"))
    reflect(tmp_path, failure)
    agent = Agent(tmp_path)
    assert agent.ran(*project.run(source.format("dates"))) == ""
    assert LESSON in agent.ran(*failure)
