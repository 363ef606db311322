"""Installs that survive a teammate, a package runner, an upgrade and a running agent."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from hook_payloads import Agent, reflect_in
from places import fake_repository, write
from support import CLI, SERVER

OLD_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return fake_repository(tmp_path / "project")


def load(path):
    return json.loads(path.read_text())


def hook_commands(path):
    groups = [group for groups in load(path)["hooks"].values() for group in groups]
    return {handler["command"] for group in groups for handler in group.get("hooks", [group])}


def findings(folder, name):
    return [
        c for c in json.loads(reflect_in(folder, "doctor", "--json"))["checks"] if c["name"] == name
    ]


def test_a_bare_install_finds_the_agents_and_ends_with_their_approvals(project, private_home):
    assert "found no agent" in reflect_in(project, "install", status=1)
    (private_home / ".codex").mkdir()
    write(project.parent / "bin/opencode", "").chmod(0o755)
    write(project / ".gemini/settings.json", "{}")
    printed = reflect_in(project, "install")
    assert [line.split(":")[0].strip() for line in printed.splitlines()[-3:]] == [
        "Codex",
        "Gemini CLI",
        "OpenCode",
    ]
    assert all(part in printed for part in ("/hooks", "reflect learn", "reflect model --enable"))
    assert load(project / "opencode.json")["mcp"]["reflect"]["command"] == [str(SERVER)]
    assert str(CLI) in (project / ".opencode/plugins/reflect.js").read_text()
    reflect_in(project, "uninstall")
    assert {path.name for path in project.iterdir()} == {".git", ".gemini"}


def test_a_project_gets_the_bare_names_when_the_path_leads_to_these_programs(project, private_home):
    launcher = write(project.parent / "bin/reflect", "#!/bin/sh\n")
    launcher.chmod(0o755)
    launcher.with_name("reflect-mcp").symlink_to(SERVER)
    assert "this machine's path" in reflect_in(project, "install", "--agent", "claude-code")
    launcher.unlink()
    launcher.symlink_to(CLI)
    said = reflect_in(project, "install", "--agent", "claude-code")
    assert "this machine's path" not in said
    assert f"on its PATH: {launcher.parent}\n" in said
    [command] = hook_commands(project / ".claude/settings.json")
    assert command.startswith("reflect hook ")
    assert load(project / ".mcp.json")["mcpServers"]["reflect"]["command"] == "reflect-mcp"
    assert [check["status"] for check in findings(project, "hooks")] == ["ok"]
    reflect_in(project, "install", "--agent", "claude-code", "--user")
    assert str(SERVER) in (private_home / ".claude.json").read_text()


def test_a_teammate_without_reflect_notices_nothing(project):
    reflect_in(project, "install", "--agent", "gemini")
    [command] = hook_commands(project / ".gemini/settings.json")
    done = subprocess.run(command.replace(str(CLI), "reflect"), shell=True, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.plain_build
@pytest.mark.parametrize("cache", [".npm/_npx/1f/node_modules/a/bin", ".cache/uv/archive-v0/x/bin"])
def test_programs_in_a_cache_are_copied_out_of_it(project, private_home, monkeypatch, cache):
    folder = private_home / cache
    folder.mkdir(parents=True)
    for program in (CLI, SERVER):
        shutil.copy(program, folder)
    monkeypatch.setenv("PATH", str(folder))
    reflect_in(
        project, "install", "--agent", "claude-code", "--dry-run", program=folder / "reflect"
    )
    assert not (private_home / ".local").exists()
    reflect_in(project, "install", "--agent", "claude-code", program=folder / "reflect")
    shutil.rmtree(folder)
    server = load(project / ".mcp.json")["mcpServers"]["reflect"]["command"]
    assert server == str(private_home / ".local/share/reflect/bin/reflect-mcp")
    assert "reflect" in reflect_in(project, "--version", program=server.removesuffix("-mcp"))
    assert {c["status"] for c in findings(project, "hooks") + findings(project, "server")} == {"ok"}


def test_an_install_of_the_first_release_is_brought_up_to_date(project):
    handler = {"type": "command", "command": f"{CLI} hook --agent claude-code", "timeout": 20}
    hooks = {
        e: [{"hooks": [handler]} | ({"matcher": "Bash"} if "Tool" in e else {})] for e in OLD_EVENTS
    }
    settings = write(project / ".claude/settings.json", json.dumps({"hooks": hooks}))
    server = {"type": "stdio", "command": str(SERVER), "args": []}
    write(project / ".mcp.json", json.dumps({"mcpServers": {"reflect": server}}))
    for name in ("hooks", "server"):
        [check] = findings(project, name)
        assert (check["status"], "newer events" in check["detail"]) == ("warning", True)
    reflect_in(project, *check["fix"].split()[1:])
    assert {c["status"] for c in findings(project, "hooks") + findings(project, "server")} == {"ok"}
    assert load(project / ".mcp.json")["mcpServers"]["reflect"] == server | {"alwaysLoad": True}
    after = load(settings)["hooks"]["PostToolUse"]
    assert [group["hooks"][0]["timeout"] for group in after] == [20, 10]
    assert len(hook_commands(settings)) == 1


def test_cursor_tells_the_users_server_its_workspace(project, private_home):
    reflect_in(project, "install", "--agent", "cursor", "--user")
    entry = load(private_home / ".cursor/mcp.json")["mcpServers"]["reflect"]
    assert entry["args"] == ["--project", "${workspaceFolder}"]


@pytest.mark.plain_build
def test_what_the_agent_writes_during_an_install_is_kept(project, private_home):
    """The install is stopped while its new text waits beside the file."""
    path = private_home / ".claude.json"
    words = [CLI, "install", "--agent", "claude-code", "--user"]
    was_caught = False
    while not was_caught:
        write(path, json.dumps({"history": "x" * 5_000_000})).chmod(0o644)
        with subprocess.Popen(words, cwd=project, stdout=subprocess.DEVNULL) as install:
            while install.poll() is None and not any(private_home.glob(".reflect-*")):
                pass
            install.send_signal(signal.SIGSTOP)
            waiting = list(private_home.glob(".reflect-*"))
            # Its mode is the file's only once it is written whole.
            if was_caught := bool(waiting) and waiting[0].stat().st_mode != path.stat().st_mode:
                os.replace(write(private_home / "new", '{"theme": "dark"}'), path)
            install.send_signal(signal.SIGCONT)
    assert install.returncode == 0
    assert set(load(path)) == {"theme", "mcpServers"}


@pytest.mark.parametrize(
    ("agent", "server_file", "root"),
    [
        ("claude-code", ".mcp.json", "${CLAUDE_PLUGIN_ROOT}"),
        ("gemini", "gemini-extension.json", "${extensionPath}"),
    ],
)
def test_a_plugin_gets_the_entries_of_an_install(project, agent, server_file, root):
    plugin = project.parent / "plugin"
    reflect_in(project, "install", "--agent", agent, "--plugin", plugin)
    assert (
        load(plugin / server_file)["mcpServers"]["reflect"]["command"] == f"{root}/bin/reflect-mcp"
    )
    [command] = hook_commands(plugin / "hooks/hooks.json")
    assert command.startswith(f'"{root}/bin/reflect" hook --agent {agent} --plugin ')
    assert "--plugin needs" in reflect_in(project, "install", "--plugin", plugin, status=2)


def test_doctor_tells_when_a_hook_last_ran_and_why_it_never_has(project):
    for agent in ("codex", "gemini"):
        reflect_in(project, "install", "--agent", agent)
    codex, gemini = findings(project, "activity")
    assert (codex["status"], "/hooks" in codex["fix"]) == ("warning", True)
    assert "subfolder" in gemini["fix"]
    Agent(project, "gemini").ran("ls", "a", 0)
    assert [check["status"] for check in findings(project, "activity")] == ["warning", "ok"]
    (project / "sub").mkdir()
    assert "gemini does not read" in findings(project / "sub", "activity")[-1]["detail"]
    other = fake_repository(project.parent / "other")
    reflect_in(other, "install", "--agent", "gemini")
    assert "never" in findings(other, "activity")[0]["detail"]
