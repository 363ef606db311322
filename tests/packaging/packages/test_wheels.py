"""The wheel and the git URL, installed with pip and uv outside the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from installed_packages import (
    LESSON,
    PLATFORMS,
    RELEASE_TOOLS,
    WHEEL_ENDS,
    check_the_hook_needs_no_launcher,
    check_the_main_job,
    is_native,
    new_project,
    run,
    wheel,
)
from mcp_client import Server
from support import ROOT

UV = [RELEASE_TOOLS / "uv", "--offline"]
USE_THE_MODULE = """
import sqlite3
import sqlite_reflect

path: str = sqlite_reflect.loadable_path()
db = sqlite3.connect(".reflect/reflect.db")
sqlite_reflect.load(db)
print(db.execute("SELECT lesson FROM reflect_recall('parse dates')").fetchone()[0])
"""


def install_with_pip(what, folder):
    run(sys.executable, "-m", "venv", "--without-pip", folder / "my venv")
    programs = folder / "my venv/bin"
    run(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-index", what)
    return programs


def install_with_uv(what, folder):
    run(*UV, "tool", "install", "--python", sys.executable, what, cwd=folder)
    return Path.home() / ".local/bin"


@pytest.fixture
def git_url(tmp_path, monkeypatch):
    """A repository of today's sources. They are compiled without optimisation, to be quick."""
    monkeypatch.setenv("CFLAGS", "-O0")
    run("make", "dist", f"BUILD={tmp_path}", cwd=ROOT)
    origin = tmp_path / "origin"
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run("git", "init", origin)
    run("tar", "-xf", *tmp_path.glob("*.tar.gz"), "-C", origin, "--strip-components=1")
    run(*git, "add", ".")
    run(*git, "commit", "--message", "Import")
    return f"git+{origin.as_uri()}"


@pytest.mark.parametrize("install", [install_with_pip, install_with_uv])
@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_the_installed_programs_are_native_and_do_the_job(install, source, request, tmp_path):
    programs = install(wheel() if source == "wheel" else request.getfixturevalue(source), tmp_path)
    assert all(is_native(programs / name) for name in ("reflect", "reflect-mcp"))
    check_the_main_job(programs, new_project(tmp_path))


def test_without_make_an_install_from_the_sources_names_it(tmp_path):
    words = [sys.executable, "-B", "-m", "pip", "wheel", "--no-index", ROOT]
    bare = {"HOME": Path.home(), "PATH": "/nowhere", "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(words, cwd=tmp_path, env=bare, capture_output=True, text=True)
    assert done.returncode == 1
    assert "from its sources needs make" in done.stderr


def test_the_module_loads_the_extension_and_is_typed(tmp_path):
    programs, project = install_with_pip(wheel(), tmp_path), new_project(tmp_path)
    run(programs / "reflect", "add", "--task", "parse dates", "--lesson", LESSON, cwd=project)
    (project / "use.py").write_text(USE_THE_MODULE)
    assert run(programs / "python", "use.py", cwd=project) == f"{LESSON}\n"
    python = f"--python-executable={programs}/python"
    run(sys.executable, "-m", "mypy", "--strict", python, "use.py", cwd=project)


def test_an_install_through_uvx_outlasts_the_cache(tmp_path):
    project = new_project(tmp_path)
    uvx = [*UV, "tool", "run", "--python", sys.executable, "--from", wheel(), "sqlite-reflect"]
    run(*uvx, "install", "--agent", "claude-code", cwd=project)
    shutil.rmtree(run(*UV, "cache", "dir").strip())
    check_the_hook_needs_no_launcher(project)


def test_the_command_in_server_json_starts_the_server(tmp_path):
    launcher = tmp_path / "server"
    launcher.write_text(
        f"#!/bin/sh\nexec '{install_with_uv(wheel(), tmp_path)}/sqlite-reflect' mcp\n"
    )
    launcher.chmod(0o755)
    with Server(new_project(tmp_path), program=launcher) as server:
        assert server.recall("anything") == []


@pytest.mark.parametrize("name", [name for name in PLATFORMS if name.startswith("linux")])
def test_auditwheel_agrees_with_the_tag(name):
    report = json.loads(run(RELEASE_TOOLS / "auditwheel", "show", "--json", wheel(name)))
    processor = WHEEL_ENDS[name].removeprefix("manylinux2014_")
    assert report["overall_tag"] == f"manylinux_2_17_{processor}"
