"""`reflect install` and `reflect uninstall`, on files laid out as people keep them."""

import json
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest
from places import write
from support import CLI, SERVER

APPLICATIONS = "Library/Application Support" if sys.platform == "darwin" else ".config"
SHARED_EVENTS = {"SessionStart": [None], "SubagentStart": [None], "UserPromptSubmit": [None]}
# Each event's matchers.
EVENTS = {
    "claude-code": SHARED_EVENTS
    | {
        "PreToolUse": ["Bash"],
        "PostToolUse": ["Bash", "Edit|Write|MultiEdit|NotebookEdit"],
        "PostToolUseFailure": ["Bash"],
    },
    "codex": SHARED_EVENTS | {"PreToolUse": ["Bash"], "PostToolUse": ["Bash", "apply_patch"]},
    "gemini": {
        "SessionStart": [None],
        "BeforeAgent": [None],
        "BeforeTool": ["run_shell_command"],
        "AfterTool": ["run_shell_command", "replace|write_file"],
    },
    "copilot": SHARED_EVENTS
    | {
        "PreCompact": [None],
        "PreToolUse": ["Bash"],
        "PostToolUse": ["Bash", "read_bash", "Edit|Write"],
    },
    "cursor": {
        "sessionStart": [None],
        "beforeSubmitPrompt": [None],
        "postToolUse": ["Shell"],
        "postToolUseFailure": ["Shell"],
    },
}
FILES = [
    ("claude-code", False, ".mcp.json", ".claude/settings.json"),
    ("claude-code", True, ".claude.json", ".claude/settings.json"),
    ("codex", False, ".codex/config.toml", ".codex/hooks.json"),
    ("codex", True, ".codex/config.toml", ".codex/hooks.json"),
    ("gemini", False, ".gemini/settings.json", ".gemini/settings.json"),
    ("copilot", False, ".github/mcp.json", ".github/hooks/reflect.json"),
    ("copilot", True, ".copilot/mcp-config.json", ".copilot/hooks/reflect.json"),
    ("cursor", True, ".cursor/mcp.json", ".cursor/hooks.json"),
    ("claude-desktop", True, f"{APPLICATIONS}/Claude/claude_desktop_config.json", None),
    ("vscode", False, ".vscode/mcp.json", None),
    ("vscode", True, f"{APPLICATIONS}/Code/User/mcp.json", None),
]
THEIRS = {
    "mcpServers": {"other": {"command": "x"}},
    "hooks": {"SessionStart": [{"hooks": [{"command": "a"}]}], "sessionStart": [{"command": "a"}]},
    "url": 'http://x/* "é" */',
}
LAYOUTS = [
    "{}",
    "{\n}\n",
    '{"mcpServers": {}, "hooks": { }, "n": 1.50e+3}',
    '{\n  "hooks": {\n    "SessionStart": [],\n    "sessionStart": [\n    ]\n  }\n}\n',
    '{\n  "version": 1\n}\n',
    json.dumps(THEIRS, separators=(",", ":")),
    json.dumps(THEIRS, indent="\t"),
    "\ufeff" + json.dumps(THEIRS, indent=4).replace("\n", "\r\n") + "\r\n",
]


def copy_programs(folder):
    folder.mkdir()
    shutil.copy(CLI, folder)
    (folder / SERVER.name).symlink_to(CLI)  # only its presence matters here
    return folder


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return copy_programs(tmp_path_factory.mktemp("programs") / 'it\'s a "$bin"')


@pytest.fixture
def run(programs, tmp_path):
    def run(command, agent, *options, status=0, folder=programs):
        words = [folder / "reflect", command, "--agent", agent, *options]
        result = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == status, result.stderr
        return result.stderr if status else result.stdout

    return run


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def load(path):
    text = path.read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)


@pytest.mark.parametrize(("agent", "for_user", "server_file", "hooks_file"), FILES)
def test_from_nothing_and_back(
    run, programs, tmp_path, private_home, agent, for_user, server_file, hooks_file
):
    folder, other = (private_home, tmp_path) if for_user else (tmp_path, private_home)
    options = ["--user"] * for_user
    assert "Would create" in run("install", agent, "--dry-run", *options)
    assert list(folder.iterdir()) == []

    run("install", agent, *options)
    key = {"codex": "mcp_servers", "vscode": "servers"}.get(agent, "mcpServers")
    assert load(folder / server_file)[key]["reflect"]["command"] == str(programs / "reflect-mcp")
    hooks = load(folder / hooks_file)["hooks"] if hooks_file else {}
    matchers = {event: [item.get("matcher") for item in items] for event, items in hooks.items()}
    assert matchers == EVENTS.get(agent, {})
    for item in (item for items in hooks.values() for item in items):
        [handler] = item.get("hooks", [item])
        words = shlex.split(handler["command"].removesuffix(" 2>/dev/null || true"))
        assert words == [f"{programs}/reflect", "hook", "--agent", agent]
        assert handler["timeout"] == (10_000 if agent == "gemini" else 10)

    again = json.loads(run("install", agent, "--json", *options))
    assert {file["change"] for file in again["files"]} == {"none"}
    run("uninstall", agent, *options)
    assert snapshot(folder) == snapshot(other) == {}
    assert "not registered" in run("uninstall", agent, *options)


@pytest.mark.parametrize("layout", LAYOUTS, ids=range(len(LAYOUTS)))
@pytest.mark.parametrize(
    ("agent", "name"), [("gemini", ".gemini/settings.json"), ("cursor", ".cursor/hooks.json")]
)
def test_uninstall_restores_every_byte(run, tmp_path, agent, name, layout):
    path = write(tmp_path / name, layout)
    before = load(path)
    run("install", agent)
    after = load(path)
    for event, ours in EVENTS[agent].items():
        assert after["hooks"][event][: -len(ours)] == before.get("hooks", {}).get(event, [])
    assert after.get("url") == before.get("url")
    assert path.read_bytes().count(b"\r\n") in (0, path.read_bytes().count(b"\n"))
    run("uninstall", agent)
    assert path.read_bytes() == layout.encode()


@pytest.mark.parametrize(
    "layout",
    [
        '// mine\n{\n  "servers": {\n    "a": {} // last\n  } /* end */\n}\n',
        '{\n  "servers": {\n    "a": [1,], // c\n    // "b": {},\n  },\n}',
        '{"servers": {"a": {} // c\r\n}}',
        "{ // nothing yet\n}",
        "// nothing yet\n",
    ],
)
def test_comments_and_trailing_commas_stay(run, tmp_path, layout):
    path = write(tmp_path / ".vscode/mcp.json", layout)
    run("install", "vscode")
    assert "already registered" in run("install", "vscode")
    run("uninstall", "vscode")
    assert path.read_bytes() == layout.encode()


@pytest.mark.parametrize(
    "layout",
    [
        "# mine\nmodel = 'x' # c\n\n[mcp_servers.other]\ncommand = 'y'\n",
        "model = 'x'\r\n\r\n[tui]\r\nn = 1_000",
        "mcp_servers.other.command = 'y'\n\n",
    ],
)
def test_codex_keeps_its_toml(run, tmp_path, layout):
    path = write(tmp_path / ".codex/config.toml", layout)
    run("install", "codex")
    assert path.read_bytes().startswith(layout.encode())
    assert "reflect" in load(path)["mcp_servers"]
    run("uninstall", "codex")
    assert path.read_bytes() == layout.encode()


def test_what_was_added_later_survives(run, tmp_path):
    run("install", "claude-code")
    path = tmp_path / ".claude/settings.json"
    settings = load(path)
    settings["hooks"]["PostToolUse"][0]["hooks"].append({"command": "reflect hook && notify"})
    path.write_text(json.dumps(settings, indent=2))
    run("uninstall", "claude-code")
    group = {"matcher": "Bash", "hooks": [{"command": "reflect hook && notify"}]}
    assert load(path) == {"hooks": {"PostToolUse": [group]}}


@pytest.mark.parametrize("agent", [*EVENTS, "opencode"])
def test_a_moved_program_is_repaired_in_place(run, tmp_path, tmp_path_factory, agent):
    run("install", agent)
    expected = snapshot(tmp_path)
    run("install", agent, folder=copy_programs(tmp_path_factory.mktemp("old") / "bin"))
    assert all(b"it'" not in text for text in snapshot(tmp_path).values())
    run("install", agent)
    assert snapshot(tmp_path) == expected


@pytest.mark.parametrize(
    ("agent", "name", "text", "message"),
    [
        ("claude-code", ".claude/settings.json", '{"a": 1,}', "not valid JSON"),
        ("claude-code", ".claude/settings.json", "[]", "must be an object"),
        ("claude-code", ".claude/settings.json", '{\n"hooks": []}', ":2: hooks must be an object"),
        ("codex", ".codex/hooks.json", '{"hooks": {"PostToolUse": 1}}', "must be an array"),
        ("codex", ".codex/config.toml", "\nmodel = x", ":2: expected a value"),
        ("codex", ".codex/config.toml", "mcp_servers = {}", "[mcp_servers.NAME] table"),
        ("codex", ".codex/config.toml", "mcp_servers.reflect.url = 'x'", "another server"),
        ("vscode", ".vscode/mcp.json", '{"servers": {"reflect": {"url": "x"}}}', "another server"),
        ("opencode", ".opencode/plugins/reflect.js", "// mine", "is not reflect's"),
        ("vscode", ".vscode/mcp.json", "{} /* open", "not valid JSON"),
    ],
)
def test_a_refusal_changes_no_file(run, tmp_path, agent, name, text, message):
    path = write(tmp_path / name, text)
    complaint = run("install", agent, status=1)
    assert str(path) in complaint
    assert message in complaint
    assert snapshot(tmp_path) == {path: text.encode()}


def test_a_linked_dotfile_keeps_its_link_and_mode(run, tmp_path, private_home):
    target = write(tmp_path / "dotfiles/claude.json", "{}")
    target.chmod(0o640)
    (private_home / ".claude.json").symlink_to(target)
    run("install", "claude-code", "--user")
    assert "reflect" in load(target)["mcpServers"]
    assert target.stat().st_mode & 0o777 == 0o640


def test_a_projects_link_may_not_lead_outside(run, tmp_path, private_home):
    (tmp_path / ".claude").symlink_to(private_home)
    assert "out of the project" in run("install", "claude-code", status=1)
    assert snapshot(private_home) == {}


def test_the_agents_own_folder_variable(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    run("install", "codex", "--user")
    assert {path.name for path in snapshot(tmp_path / "codex")} == {"config.toml", "hooks.json"}


def test_an_unknown_agent_is_a_usage_error(run):
    complaint = run("install", "other", status=2)
    assert all(agent in complaint for agent, *_ in FILES)
