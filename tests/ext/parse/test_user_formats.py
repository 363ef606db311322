"""A user's [[formats]], and the engine that reads every format that is data."""

import json
import sqlite3
import subprocess

import pytest
from parse_support import errors, report
from support import BUILD, FIXTURES, rows, value

ACME = r"""
[[formats]]
name = "acme"
diagnostic = '^(?<severity>\w+) at (?<file>\S+) line (?<line>\d+): (?<message>.+)'
passed = '^acme: all clean'
failed = '^acme: \d+ problems?'
"""


def configure(db, text):
    value(db, "SELECT reflect_configure(?)", text)


def entry(*lines):
    return "\n".join(["[[formats]]", 'name = "acme"', *lines, ""])


@pytest.mark.parametrize("evaluator", ["acme", "auto"])
def test_one_entry_gives_errors_and_the_verdict(db, evaluator):
    assert report(db, evaluator, "acme: all clean")["passed"] is None
    configure(db, ACME)
    log = "Oops at a.x line 3: too wide\nWarn at b.x line 4: odd\nacme: 2 problems"
    assert errors(db, evaluator, log, "evaluator", "file", "line", "severity", "message") == [
        ("acme", "a.x", 3, "error", "too wide"),
        ("acme", "b.x", 4, "warning", "odd"),
    ]
    assert report(db, evaluator, "acme: all clean")["passed"] is True
    assert report(db, evaluator, "acme: all clean\nnext step")["passed"] is None
    assert report(db, evaluator, "acme: 1 problem", 0)["passed"] is False


def test_the_table_of_formats_lists_it(db):
    before = rows(db, "SELECT name FROM reflect_formats")
    configure(db, ACME)
    after = rows(db, "SELECT name FROM reflect_formats")
    assert [row["name"] for row in after if row not in before] == ["acme"]


def test_context_and_continuation_lines(db):
    configure(
        db,
        entry(
            r"context = '^In (?<file>\S+)$'",
            r"diagnostic = '^#(?<line>\d+) (?<message>.+)'",
            r"continues = ['^  rule (?<code>\w+)', '^  (?<more>.+)']",
        ),
    )
    log = "In a.x\n#3 too wide\n  by far\n  rule W1\n#4 odd\nIn b.x\n#5 late"
    assert errors(db, "auto", log, "file", "line", "code", "message") == [
        ("a.x", 3, "W1", "too wide\nby far"),
        ("a.x", 4, None, "odd"),
        ("b.x", 5, None, "late"),
    ]


def test_an_entry_waits_for_its_opening_line(db):
    configure(db, entry(r"opens = '^acme v\d'", "diagnostic = '^! (?<message>.+)'"))
    assert errors(db, "auto", "! early\nacme v2\n! late", "message") == [("late",)]


def test_counts_of_tests_decide(db):
    configure(db, entry(r"summary = '^(?<passed>\d+) up, (?<failed>\d+) down$'"))
    verdicts = [
        report(db, "auto", f"{up} up, {down} down")["passed"]
        for up, down in [(2, 0), (2, 1), (0, 0)]
    ]
    assert verdicts == [True, False, None]


def test_a_regex_past_its_limit_is_skipped_with_a_warning(db):
    configure(db, entry("diagnostic = '(?<message>(.+)+) not found in (.+)!$'"))
    log = "word " * 100 + "not found in " * 30 + "! a\n1 passed in 0.01s"
    found = report(db, "auto", log)
    assert found["passed"] is None and "'acme' was skipped" in found["summary"]
    assert report(db, "auto", log, 0)["passed"] is True
    assert errors(db, "auto", log + "\na.ts(1,2): error TS2304: no", "code") == [("TS2304",)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (entry("diagnostic = '(oops'"), "formats.diagnostic is broken"),
        (entry("diagnostic = 3"), "must be a regex in quotes"),
        (entry("failed = 'x'", "proof = 'sure'"), "must be one of firm"),
        (entry(), "needs a pattern"),
        ("[[formats]]\nfailed = 'x'", "needs a name"),
    ],
)
def test_a_broken_entry_is_refused_with_its_cause(db, text, cause):
    with pytest.raises(sqlite3.Error, match=cause):
        configure(db, text)


def test_a_regex_matches_the_same_once_it_is_hot(db):
    configure(db, entry(r"diagnostic = '^acme \S+\W\D (?<message>.+)'"))
    log = "".join(f"acme ›€é case {i}\n" for i in range(100))
    assert len(errors(db, "auto", log, "message")) == 100


def hidden_by_prefilter(config, *files):
    command = [BUILD / "drivers" / "format_literals", *files]
    return subprocess.run(command, input=config, capture_output=True, check=True, text=True).stdout


def test_no_built_in_pattern_is_tried_on_every_line():
    assert hidden_by_prefilter("") == ""
    assert "acme" in hidden_by_prefilter(entry(r"failed = '\w\d'"))


def test_the_prefilter_hides_no_line_from_a_pattern_that_matches_it(tmp_path):
    logs = [path.read_bytes() for path in FIXTURES.glob("logs/*/*.log")]
    others = (FIXTURES / "other_tools.jsonl").read_bytes().splitlines()
    logs += [json.loads(case)["output"].encode() for case in others]
    lines = {line for log in logs for line in log.splitlines() if len(line) < 300}
    (tmp_path / "lines").write_bytes(b"\n".join(sorted(lines)))
    assert hidden_by_prefilter(ACME, tmp_path / "lines") == ""
