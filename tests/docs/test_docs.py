"""Runs the examples in the README and docs/, and follows their links.

A page's examples run in order in one new project, as a reader would try them: ```sh in bash, and
```sql in the sqlite3 shell on the project's store. The line `<!-- not run: reason -->` before a
fence excuses it.
"""

import os
import re
import subprocess
import textwrap
import tomllib
from dataclasses import dataclass
from urllib.parse import unquote

import pytest
from support import BUILD, ROOT

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
FENCE = re.compile(
    r"^(?: *<!-- not run: (?P<excuse>\S[^\n]*) -->\n+)?"
    r" *(?P<ticks>```+)(?P<language>[^\n`]*)\n(?P<code>.*?)^ *(?P=ticks) *$",
    re.DOTALL | re.MULTILINE,
)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]^]+\]: +(\S+)", re.MULTILINE)
# Labels under which a command would be neither run nor excused.
EVASIVE = {"", "bash", "shell", "console", "zsh", "sqlite", "sqlite3"}
COMMANDS = {
    "sh": "exec bash -e ../example",
    "sql": "mkdir -p .reflect && exec sqlite3 -bail .reflect/reflect.db"
    " '.load reflect' 'SELECT reflect_init()' '.read ../example'",
}

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@dataclass
class Example:
    line: int
    language: str
    code: str


def examples(text):
    return [
        Example(
            text.count("\n", 0, fence.start()) + 1,
            fence["language"].strip(),
            textwrap.dedent(fence["code"]),
        )
        for fence in FENCE.finditer(text)
        if not fence["excuse"]
    ]


def run_example(example, project):
    script = project.parent / "example"
    script.write_text(example.code)
    environment = dict(os.environ)
    for name in ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"):
        environment[name] = os.pathsep.join(filter(None, [str(BUILD), os.environ.get(name)]))
    return subprocess.run(
        ["sh", "-c", COMMANDS[example.language]],
        cwd=project,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=300,
    )


def example_faults(text, folder):
    project = folder / "project"
    subprocess.run(["git", "init", "--quiet", project], check=True)
    for example in examples(text):
        if example.language in EVASIVE:
            yield f"line {example.line}: label the fence sh, sql or text"
        elif example.language == "toml":
            try:
                tomllib.loads(example.code)
            except tomllib.TOMLDecodeError as error:
                yield f"line {example.line}: {error}"
        elif example.language in COMMANDS:
            result = run_example(example, project)
            if result.returncode != 0:
                yield f"line {example.line}: exit {result.returncode}\n{result.stdout[-2000:]}"


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ +(.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", text.strip().lower()).replace(" ", "-") for text in headings}


def broken_links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text()))
    for link in map("".join, LINK.findall(prose)):
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (
            anchor and target.suffix == ".md" and anchor not in anchors(target)
        ):
            yield link


@every_page
def test_examples_run(page, tmp_path):
    faults = list(example_faults(page.read_text(), tmp_path))
    assert not faults, "\n".join(faults)


@every_page
def test_links_lead_somewhere(page):
    assert list(broken_links(page)) == []


@pytest.mark.parametrize(
    ("text", "fault_count"),
    [
        ("```sh\nfalse\ntrue\n```", 1),
        ("1. Then:\n   ```sh\n   reflect no-such-command\n   ```", 1),
        ("```sql\nSELECT no_such_function();\nSELECT 1;\n```", 1),
        ("```toml\nkey =\n```", 1),
        ("```bash\ntrue\n```\n```\ntrue\n```", 2),
        ("<!-- not run: -->\n```sh\nfalse\n```", 1),
        ("<!-- not run: fails -->\n```sh\nfalse\n```\n```sh\nfalse\n```", 1),
        ("```sh\ntouch made\n```\n```sh\nrm made\n```\n```sql\nSELECT * FROM lessons;\n```", 0),
    ],
)
def test_a_bad_example_is_noticed(text, fault_count, tmp_path):
    assert len(list(example_faults(text, tmp_path))) == fault_count


def test_a_bad_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `a` b\n[1](#the-a-b) [2](page.md#c) [`3`](gone.md) `[4](code)`\n")
    assert list(broken_links(page)) == ["page.md#c", "gone.md"]
