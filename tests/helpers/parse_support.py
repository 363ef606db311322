"""Reads logs through SQL and through the streaming driver."""

import json
import subprocess
from textwrap import dedent

from support import BUILD, FIXTURES, value


def report(db, evaluator, log, exit_code=None):
    text = dedent(log).lstrip("\n") if isinstance(log, str) else log
    return json.loads(value(db, "SELECT reflect_report(?, ?, ?)", evaluator, text, exit_code))


def errors(db, evaluator, log, *fields, exit_code=None):
    found = report(db, evaluator, log, exit_code)["errors"]
    return [tuple(error[field] for field in fields) for error in found]


def fixture(name):
    return (FIXTURES / "logs" / f"{name}.log").read_bytes().decode()


def in_pieces(evaluator, log, size, *fault):
    command = [BUILD / "drivers" / "log_pieces", evaluator, str(size), *fault]
    return json.loads(subprocess.run(command, input=log, capture_output=True, check=True).stdout)
