"""`make setup`, with stand-ins for the package manager and sudo."""

import os
import shutil
import subprocess

import pytest
from support import ROOT

pytestmark = [
    pytest.mark.plain_build,
    pytest.mark.skipif(not shutil.which("dpkg"), reason="tests the Debian path"),
]

NEEDS = """
[all]
compiler        -  test -e $MACHINE/compiler
[demo] all
[test] demo
browser,driver  -  test -e $MACHINE/browser
[fuzz] all
runtime>=14     -  test -e $MACHINE/runtime
[bench]
engine>=20,kit  -  test -e $MACHINE/engine # get engine 20 from its makers
"""
STAND_INS = {
    "apt-get": """
        case "$*" in *--no-install-recommends*)
            sleep "${INSTALL_SECONDS:-0}"
            for name in $(echo "$*" | sed 's/.*--no-install-recommends//'); do
                touch "$MACHINE/$name"
            done
        esac
        echo apt-get >>"$CALLS"
    """,
    "apt-cache": "echo '  Candidate: 1:18.2-1'",
    "sudo": 'echo sudo >>"$CALLS"; exec "$@"',
    "id": 'echo "$USER_ID"',
}


class Machine:
    def __init__(self, folder):
        self.folder = folder
        (folder / "installed").mkdir()
        (folder / "calls").touch()
        (folder / "needs.txt").write_text(NEEDS)
        for name, script in STAND_INS.items():
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)

    def run(self, *command, **variables):
        environment = {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "NEEDS": self.folder / "needs.txt",
            "MACHINE": self.folder / "installed",
            "CALLS": self.folder / "calls",
            "USER_ID": "0",
            **variables,
        }
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)

    def set_up(self, *goals, **variables):
        return self.run("sh", "packaging/setup.sh", *goals, **variables)

    def installed(self):
        return {path.name for path in (self.folder / "installed").iterdir()}

    def calls(self):
        return set((self.folder / "calls").read_text().split())


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize(
    ("goals", "packages"),
    [
        ([], {"compiler"}),
        (["demo"], {"compiler"}),
        (["install"], {"compiler"}),
        (["test"], {"compiler", "browser", "driver"}),
        (["demo", "fuzz-smoke-toml"], {"compiler", "runtime"}),
    ],
)
def test_installs_what_the_goals_need_and_no_more(machine, goals, packages):
    assert machine.set_up(*goals).returncode == 0
    assert machine.installed() == packages


@pytest.mark.parametrize(("user", "calls"), [("0", {"apt-get"}), ("1000", {"sudo", "apt-get"})])
def test_sudo_only_when_not_root(machine, user, calls):
    machine.set_up("demo", USER_ID=user)
    assert machine.calls() == calls


def test_does_nothing_when_all_is_there(machine):
    (machine.folder / "installed/compiler").touch()
    result = machine.set_up("demo", USER_ID="1000")
    assert (result.returncode, result.stdout, result.stderr, machine.calls()) == (0, "", "", set())


def test_gives_advice_when_the_package_is_too_old(machine):
    result = machine.set_up("bench")
    assert (result.returncode, machine.installed()) == (1, set())
    assert "get engine 20 from its makers" in result.stderr


def test_other_goals_wait_for_it_in_a_parallel_make(machine):
    goal = "--eval=probe: ; test -e $$MACHINE/compiler"
    build = f"BUILD={machine.folder}/build"
    result = machine.run("make", "-j4", goal, build, "probe", "setup", INSTALL_SECONDS="0.5")
    assert result.returncode == 0, result.stderr


def test_a_dry_run_of_make_installs_nothing(machine):
    result = machine.run("make", "-n", f"BUILD={machine.folder}/build", "setup")
    assert "Would install: compiler" in result.stdout
    assert machine.calls() == set()


def test_the_demo_needs_no_browser_or_shell(machine):
    """With a PATH that has only the script's own tools, everything else counts as missing."""
    for tool in ("sh", "awk", "cut", "mktemp", "paste", "rm", "sed", "sort", "tr", "uname"):
        (machine.folder / tool).symlink_to(shutil.which(tool))
    bare = {"PATH": str(machine.folder), "NEEDS": "packaging/needs.txt"}
    for_demo = set(machine.set_up("--dry-run", "demo", **bare).stdout.split())
    for_tests = set(machine.set_up("--dry-run", "test", **bare).stdout.split())
    assert {"gcc", "libsqlite3-dev", "python3"} <= for_demo
    assert {"sqlite3", "chromium"} <= for_tests - for_demo
