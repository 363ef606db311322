"""The man page and the shell completions, which follow the program's --help."""

import os
import pty
import re
import select
import subprocess

import pytest
from support import BUILD, CLI, ROOT

pytestmark = pytest.mark.plain_build

COMPLETION = ROOT / "packaging/completion"
SHELLS = {
    "bash": (["bash", "--norc", "-i"], f"source '{COMPLETION}/reflect.bash'"),
    "zsh": (["zsh", "-f", "-i"], "fpath=(~ $fpath); autoload compinit; compinit -u -D"),
}


def listed(pattern, *words):
    return re.findall(pattern, subprocess.check_output([CLI, *words, "--help"], text=True), re.M)


@pytest.fixture(scope="module")
def options():
    """Each command, with its options."""
    found = {name: listed(r"^  (--\S+) .*", name) for name in listed(r"^  ([a-z]\S*) ")}
    assert "--agent" in found["install"]
    return found


def test_the_man_page_has_every_command_and_option(options):
    source = subprocess.check_output(["sh", ROOT / "packaging/manual.sh", CLI])
    page = subprocess.run(
        ["man", "--warnings", "--local-file", "-"],
        input=source,
        capture_output=True,
        env={"PATH": os.environ["PATH"], "MANWIDTH": "200", "LC_ALL": "C.UTF-8"},
    )
    assert (page.returncode, page.stderr) == (0, b"")
    _, *parts = re.split(r"^   reflect (\S+) .*", page.stdout.decode(), flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    assert list(sections) == list(options)
    for command, names in options.items():
        for name in set(names) - {"--help"}:
            assert re.search(rf"^ +{name}\b", sections[command], re.M), (command, name)


def completed(shell, home, lines):
    """Types each line and a tab at a real prompt, and returns what the lines became."""
    command, setup = SHELLS[shell]
    (home / "_reflect").symlink_to(COMPLETION / "reflect.zsh")
    environment = {"PATH": f"{BUILD}:{os.environ['PATH']}", "HOME": home, "TERM": "xterm"}
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(
        command, cwd=home, env=environment, start_new_session=True, **streams
    ) as process:
        # Ctrl-A goes to the start of the line, where echo takes the place of running it.
        keys = [setup, *(f"{line}\t\x01echo >>typed " for line in lines), "exit"]
        os.write(keyboard, "".join(f"{line}\n" for line in keys).encode())
        for _ in range(6000):
            if process.poll() is not None:
                break
            if select.select([keyboard], [], [], 0.05)[0]:
                os.read(keyboard, 65536)
        process.kill()
    os.close(keyboard)
    os.close(terminal)
    return (home / "typed").read_text().splitlines()


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_and_files(shell, private_home):
    (private_home / "failure.log").touch()
    expected = {
        "reflect unins": "reflect uninstall",
        "reflect help mod": "reflect help model",
        "reflect install --dr": "reflect install --dry-run",
        "reflect install --agent gem": "reflect install --agent gemini",
        "reflect export --format mar": "reflect export --format markdown",
        "reflect list --outcome par": "reflect list --outcome partial",
        "reflect parse fail": "reflect parse failure.log",
    }
    assert completed(shell, private_home, expected) == list(expected.values())


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_can_read_the_help_of_every_command(shell, private_home, options):
    typed = [f"reflect {command} --hel" for command in options]
    assert completed(shell, private_home, typed) == [f"{line}p" for line in typed]
