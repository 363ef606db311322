"""Every captured log of fixtures/logs, through SQL, against what its tool said it holds."""

import codecs
import json
import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pytest
from expected_errors import assert_errors
from support import FIXTURES, ROOT, rows, value

SHARED_FIELDS = ("file", "line", "column", "code", "severity", "message", "test", "pattern_id")


@dataclass
class Fixture:
    evaluator: str
    name: str
    log: str
    expected: dict


def load(path):
    log = path.with_suffix(".log").read_bytes().decode()
    return Fixture(path.parent.name, path.stem, log, json.loads(path.read_text()))


ALL = [load(path) for path in sorted(FIXTURES.glob("logs/*/*.json"))]
each_fixture = pytest.mark.parametrize("fixture", ALL, ids=lambda f: f"{f.evaluator}/{f.name}")
each_reading = pytest.mark.parametrize(
    ("fixture", "evaluator"),
    [
        pytest.param(fixture, evaluator, id=f"{fixture.evaluator}/{fixture.name}-as-{evaluator}")
        for fixture in ALL
        for evaluator in dict.fromkeys((fixture.evaluator, "auto"))
    ],
)


def signal(db, *arguments):
    marks = ", ".join("?" * len(arguments))
    return json.loads(value(db, f"SELECT reflect_signal({marks})", *arguments))


def parsed(db, evaluator, output, exit_code):
    return rows(db, "SELECT * FROM parse_output(?, ?, ?)", evaluator, output, exit_code)


@each_reading
def test_with_the_exit_code(db, fixture, evaluator):
    found = signal(db, evaluator, fixture.log, fixture.expected["exit_code"])
    assert found["passed"] is fixture.expected["passed"]
    assert_errors(found["errors"], fixture.expected["errors"])


@each_reading
def test_without_the_exit_code(db, fixture, evaluator):
    found = signal(db, evaluator, fixture.log)
    assert found["passed"] in fixture.expected["passed_without_exit_code"]
    if found["passed"] is fixture.expected["passed"]:
        assert_errors(found["errors"], fixture.expected["errors"])


@each_fixture
def test_the_table_agrees_with_the_signal(db, fixture):
    arguments = (fixture.evaluator, fixture.log, fixture.expected["exit_code"])
    table, errors = parsed(db, *arguments), signal(db, *arguments)["errors"]
    assert [[row[field] for field in SHARED_FIELDS] for row in table] == [
        [error[field] for field in SHARED_FIELDS] for error in errors
    ]


@each_fixture
def test_a_non_zero_exit_fails_whatever_the_text_says(db, fixture):
    found = signal(db, fixture.evaluator, fixture.log, 1)
    assert found["passed"] is False
    assert found["errors"]


def crlf(log):
    return log.replace("\n", "\r\n")


def prefixed(prefix):
    return lambda log: re.sub(r"(?m)^(?=[\s\S])", prefix, log)


MANGLINGS = {
    "CRLF": crlf,
    "a BLOB": str.encode,
    "a BOM": lambda log: "\ufeff" + log,
    "UTF-16LE": lambda log: codecs.BOM_UTF16_LE + crlf(log).encode("utf-16-le"),
    "UTF-16BE": lambda log: codecs.BOM_UTF16_BE + log.encode("utf-16-be"),
    "GitHub timestamps": prefixed("2026-03-14T09:26:53.5897932Z "),
    "Jenkins timestamps": prefixed("[2026-03-14T09:26:53.589Z] "),
}


@each_fixture
def test_mangling_changes_nothing(db, fixture):
    def reading(evaluator, output):
        table = parsed(db, evaluator, output, fixture.expected["exit_code"])
        return signal(db, evaluator, output)["passed"], table

    for evaluator in (fixture.evaluator, "auto"):
        clean = reading(evaluator, fixture.log)
        for name, mangle in MANGLINGS.items():
            assert reading(evaluator, mangle(fixture.log)) == clean, f"{name}, as {evaluator}"


@pytest.mark.parametrize("passed", [False, True], ids=["failing", "passing"])
def test_every_format_has_fixtures(db, passed):
    formats = {row["name"] for row in rows(db, "SELECT name FROM reflect_formats")}
    covered = {fixture.evaluator for fixture in ALL if fixture.expected["passed"] is passed}
    assert covered == formats | {"auto"}


def test_every_format_finds_an_error_in_its_own_fixtures(db):
    """Else the fallback could be doing its work. Some report only that another tool failed."""
    idle = {row["name"] for row in rows(db, "SELECT name FROM reflect_formats")}
    for fixture in ALL:
        report = json.loads(value(db, "SELECT reflect_report('auto', ?)", fixture.log))
        idle -= {fixture.evaluator} & {error["evaluator"] for error in report["errors"]}
    assert idle == set()


def test_the_end_of_a_log_never_gives_the_opposite_verdict(db):
    """As after `| tail`. A closing report of a pass is its tool's word, so 20 lines are kept."""
    wrong = [
        f"{fixture.evaluator}/{fixture.name}"
        for fixture in ALL
        for end in ["".join(fixture.log.splitlines(keepends=True)[-20:])]
        if signal(db, "auto", end)["passed"]
        not in [None, *fixture.expected["passed_without_exit_code"]]
    ]
    assert wrong == []


def test_no_tools_pass_stands_for_another_tools_failure_after_it(db):
    passing, failing = (
        {f.evaluator: f.log for f in ALL if f.expected["passed_without_exit_code"] == [verdict]}
        for verdict in (True, False)
    )
    green = [
        (first, second)
        for first, second in product(passing, failing)
        if signal(db, "auto", f"{passing[first]}\n{failing[second]}")["passed"]
    ]
    assert green == []


def test_no_described_format_takes_source_code_for_a_run(db):
    """The entries quote every line that they look for, and the projects are in many languages."""
    sources = [*ROOT.glob("sql/*/**/*.toml"), *FIXTURES.glob("projects/**/*.*")]
    for path in filter(Path.is_file, sources):
        report = json.loads(value(db, "SELECT reflect_report('auto', ?)", path.read_bytes()))
        assert report["passed"] is not True, path
        assert {error["evaluator"] for error in report["errors"]} <= {"generic", "auto"}, path


def test_every_log_has_its_expectations():
    logs = {f"{path.parent.name}/{path.stem}" for path in FIXTURES.glob("logs/*/*.log")}
    assert logs == {f"{fixture.evaluator}/{fixture.name}" for fixture in ALL}
