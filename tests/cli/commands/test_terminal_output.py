"""What the commands put on a terminal."""

import json
import os
import re
import subprocess

import pytest
from command_support import MISMATCH, columns, read_to_end, visible

WIDE = "テストが終わる前にコネクションプールを必ず閉じること。" * 2
LONG = f"Close the pool, cafe\u0301 🎉 {WIDE} {'x' * 90}\n\tand then " + "wait a while " * 6
ESCAPES = "a\x1b[2J\x1b]0;title\x07b\x9b1mc\x07\rd\u202ee"
COMMANDS = [
    ["recall", "total the cart", "--full"],
    ["list"],
    ["show", "good"],
    ["patterns"],
    ["stats"],
    ["parse", "log"],
    ["sql", "SELECT lesson, confidence FROM lessons"],
    ["sql", "SELECT * FROM lessons"],
]
every_command = pytest.mark.parametrize("words", COMMANDS, ids=" ".join)


def plant(project, text):
    """As in a store that came with a clone, which nothing has cleaned."""
    (project.folder / "log").write_text(MISMATCH.replace("string", text.replace("\n", " ")))
    with project.connect() as db:
        db.execute(
            "UPDATE reflections SET lesson = lesson || ?1, critique = ?1, draft = ?1,"
            " tags = json_array(?1), task_description = task_description || ' ' || ?1",
            (text,),
        )
        db.execute("UPDATE error_patterns SET category = ?", (text,))


@every_command
def test_output_fits(filled, words):
    plant(filled, LONG)
    for width in (24, 50, 80, 200):
        lines = visible(filled.in_terminal(*words, width=width)).splitlines()
        assert 0 < max(map(columns, lines)) <= width
        assert [line.rstrip() for line in lines] == lines


@pytest.mark.parametrize("words", [["show", "good"], ["sql", "SELECT critique FROM lessons"]])
def test_wrapping_loses_nothing(filled, words):
    plant(filled, LONG)
    shown = visible(filled.in_terminal(*words, width=41))
    assert "".join(LONG.split()) in "".join(shown.split())
    assert not re.search(r"^ *[。\u0301]", shown, re.MULTILINE)


def test_a_list_is_cut_only_on_a_terminal(filled):
    plant(filled, LONG)
    assert filled.in_terminal("list").count("…") == 2
    _, *lines = filled.run("list").stdout.splitlines()
    assert [line.endswith(" ".join(LONG.split())) for line in lines] == [True, True]


@every_command
def test_colour_only_on_a_terminal_that_wants_it(filled, words):
    plant(filled, "")
    colour = re.compile(r"\x1b\[\d+m")
    coloured = filled.in_terminal(*words)
    assert colour.search(coloured)
    assert not colour.search(filled.in_terminal(*words, NO_COLOR="1"))
    assert "\x1b" not in filled.in_terminal(*words, TERM="dumb")
    assert "\x1b" not in filled.run(*words).stdout


@every_command
def test_stored_escape_codes_never_reach_it(filled, words):
    plant(filled, ESCAPES)
    for options in ([], ["--json"]):
        shown = filled.in_terminal(*words, *options, TERM="dumb")
        assert shown and not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", shown)
    json.loads(shown)


def test_nor_do_those_in_names_and_errors(project):
    shown = project.in_terminal("sql", f'SELECT 1 AS "{ESCAPES}"', TERM="dumb")
    assert shown.splitlines()[0] == "ab1mcde"
    assert "ab1mcde" in project.in_terminal("sql", f"SELECT `{ESCAPES}`", TERM="dumb", status=1)


def test_a_slow_pipe_shows_progress_and_clears_it(project):
    process, terminal = project.start_in_terminal("parse", stdin=subprocess.PIPE)
    assert os.read(terminal, 100).startswith("\rReading…".encode())
    process.stdin.write(MISMATCH.encode())
    process.stdin.close()
    assert "\r\x1b[K\x1b[31merror" in read_to_end(terminal)
    assert process.wait() == 0


def test_a_long_query_shows_progress(project):
    endless = "WITH n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    process, terminal = project.start_in_terminal("sql", endless)
    shown = os.read(terminal, 100)
    process.terminate()
    process.wait()
    os.close(terminal)
    assert shown.startswith("\rWorking…".encode())


@pytest.mark.parametrize("command", ["parse", "sql"])
def test_a_command_does_not_wait_silently_for_typing(project, command):
    assert "needs input" in project.in_terminal(command, status=2)
