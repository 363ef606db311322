"""reflect parse and reflect sql."""

import json
import math
import resource
import subprocess

import pytest
from command_support import GOOD_LESSON, MISMATCH
from support import CLI, FIXTURES, value

LOG = FIXTURES / "logs/pytest/tb-long.log"


def test_parse_gives_the_signal_from_a_file_or_a_pipe(project, db):
    expected = json.loads(value(db, "SELECT reflect_signal('pytest', ?, 1)", LOG.read_bytes()))
    assert len(expected["errors"]) == 4
    options = ["--evaluator", "pytest", "--exit-code", "1"]
    assert project.json("parse", LOG, *options) == expected
    assert project.json("parse", *options, stdin=LOG.read_text().encode("utf-16")) == expected


def test_parse_for_people(project):
    assert project.run("parse", "-", stdin=MISMATCH.encode()).stdout.splitlines() == [
        "error     src/cart.ts:3:7  TS2322",
        "          Type 'string' is not assignable to type 'number'.",
        "          ts-type-not-assignable",
        "",
        "FAILED    1 error",
    ]


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ([], "UNKNOWN"),
        (["--exit-code", "0"], "PASSED"),
        (["--exit-code", "-9"], "FAILED"),
        (["--exit-code", str(2**32)], "FAILED"),
    ],
)
def test_check_succeeds_only_for_a_pass(project, options, verdict):
    done = project.run("parse", "--check", *options, stdin=b"hello\n", status=verdict != "PASSED")
    assert done.stdout.splitlines()[-1].startswith(verdict)


def test_parse_follows_the_config(project):
    (project.folder / "reflect.toml").write_text(
        '[eval.types]\ncommand = "true"\nparser = "tsc"\n'
        '[[patterns]]\nregex = "assignable"\nid = "ours"\ncategory = "x"\n'
    )
    signal = project.json("parse", "--evaluator", "types", stdin=MISMATCH.encode())
    assert (signal["evaluator"], signal["errors"][0]["pattern_id"]) == ("types", "ours")
    refusal = project.run("parse", "--evaluator", "nope", status=2).stderr
    assert "pytest" in refusal and "types" in refusal


@pytest.mark.parametrize("path", ["missing.log", ".git"])
def test_parse_names_what_it_cannot_read(project, path):
    assert f"cannot read {path}: " in project.run("parse", path, status=1).stderr


@pytest.mark.unsanitized
def test_parse_reads_more_than_it_may_hold(project):
    limit = 32 << 20
    log = b"test tests::works ... ok\n" * (2 * limit // 25) + MISMATCH.encode()
    printed = subprocess.check_output(
        [CLI, "parse", "--json"],
        cwd=project.folder,
        input=log,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
    )
    assert json.loads(printed)["errors"][0]["code"] == "TS2322"


def test_sql_prints_a_table_for_each_query(project):
    sql = "SELECT 'プール' AS name, 5 AS count UNION ALL SELECT NULL, 1234567; SELECT x'00ff' AS b"
    assert project.run("sql", sql).stdout.splitlines() == [
        "name      count",
        "プール        5",
        "NULL    1234567",
        "",
        "b",
        "x'00ff'",
    ]


def test_sql_json_keeps_values_exactly(project):
    [row] = project.json(
        "sql",
        "SELECT 9223372036854775807 a, 0.1 + 0.2 b, 2.0 c, -1e999 d, NULL e, x'00ff' f,"
        " 'a' || char(10, 27, 155, 34) g, CAST(x'ff' AS TEXT) h",
    )
    expected = [2**63 - 1, 0.1 + 0.2, 2.0, -math.inf, None, "00ff", 'a\n\x1b\x9b"', "\ufffd"]
    assert repr([*row.values()]) == repr(expected)
    assert project.run("sql", "--json", "SELECT 1 WHERE 0; SELECT 1 a").stdout == '[]\n[{"a":1}]\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sql_from_a_saved_file_has_the_extension(filled, encoding):
    sql = "-- é\r\nSELECT lesson FROM reflect_recall('convert form fields');\r\n-- the end"
    assert filled.json("sql", stdin=sql.encode(encoding)) == [{"lesson": GOOD_LESSON}]


def test_sql_that_writes_creates_the_store(project):
    project.run(
        "sql",
        "SELECT 1; BEGIN; INSERT INTO lessons (task, critique, lesson, outcome)"
        " VALUES ('t', 'c', 'Keep it', 'success'); COMMIT",
    )
    [lesson] = project.json("list")["lessons"]
    assert (lesson["lesson"], lesson["project"]) == ("Keep it", str(project.folder))


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        (b"SELECT 1;\n\nSELECT\nnope;\nDELETE FROM lessons", "line 4: no such column: nope"),
        (b"BEGIN; DELETE FROM lessons; SELEC", "syntax error"),
        (b"BEGIN; DELETE FROM lessons", "no COMMIT"),
        (b"DELETE FROM lessons \0 WHERE 0", "NUL byte"),
        (b"INSERT INTO votes (lesson_id, helpful) VALUES ('x', 1)", "no lesson has that id"),
    ],
)
def test_sql_stops_at_an_error_and_loses_nothing(filled, sql, message):
    assert message in filled.run("sql", stdin=sql, status=1).stderr
    assert filled.json("list")["total"] == 2


def test_sql_prints_all_of_a_long_result(project):
    count = 25000
    sql = f"WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {count}) SELECT i FROM n"
    numbers = [*range(1, count + 1)]
    assert [row["i"] for row in project.json("sql", sql)] == numbers
    assert [int(word) for word in project.run("sql", sql).stdout.split() if word != "i"] == numbers


def test_parse_shows_which_format_read_each_line(project):
    (project.folder / "reflect.toml").write_text(
        "[[formats]]\nname = 'acme'\ncommand = '^acme '\ndiagnostic = '^! (?<message>.+)'\n"
    )

    def readers(*options):
        log = f"! too wide\nchatter\n{MISMATCH}".encode()
        lines = project.run("parse", "--explain", *options, stdin=log).stdout.splitlines()
        return [line.split("|")[0].strip() for line in lines[:3]]

    assert readers("--command", "acme check") == ["acme", "", "tsc"]
    assert readers() == ["", "", "tsc"]
