"""Real cargo, pytest, ESLint and tsc, run by the server on the projects of fixtures/projects."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from expected_errors import assert_errors
from mcp_client import Server
from support import BUILD, FIXTURES

TOOLS = {
    # pytest is installed beside this interpreter.
    "PATH": os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"])),
    # A backtrace would push the panic out of what `tail` keeps.
    "RUST_BACKTRACE": "0",
}
RUST_TEST_SLUGS = {"rust-unwrap-on-parse": 2, "rust-index-oob": 6}
RUST_BUILD_SLUGS = {"rust-type-mismatch": 4, "rust-use-after-move": 3}
PYTHON_SLUGS = {"python-assertion-error": 11, "python-type-error-args": 6}
ESLINT_SLUGS = {"js-unused-vars": 1, "ts-no-explicit-any": 1}
TSC_SLUGS = {"ts-type-not-assignable": 1, "ts-cannot-find-name": 4}

# The fixture that names the project and its errors, the command if it is not the built-in one,
# and slugs with the line on which each must be reported.
RUNS = [
    ("cargo_test/failures", None, RUST_TEST_SLUGS),
    ("cargo_test/colour", "cargo test --color always -- --color always", RUST_TEST_SLUGS),
    ("cargo_test/compile-error", None, RUST_BUILD_SLUGS),
    ("cargo_test/second-binary", None, {}),
    ("cargo_test/doc-test", None, {}),
    ("cargo_test/piped", "cargo test 2>&1 | tail -n 20", {"rust-unwrap-on-parse": 3}),
    ("cargo_test/passing", None, {}),
    ("pytest/quiet", None, PYTHON_SLUGS),
    ("pytest/default", "pytest -q", PYTHON_SLUGS),
    ("pytest/very-quiet", "pytest -qq", PYTHON_SLUGS),
    ("pytest/colour", "pytest --color=yes", PYTHON_SLUGS),
    ("pytest/collection", None, {"python-import-error": 1}),
    ("pytest/passing-logs-a-traceback", "pytest -s", {}),
    ("eslint/stylish", None, ESLINT_SLUGS),
    ("eslint/colour", "npx eslint . --color", ESLINT_SLUGS),
    ("eslint/warnings", None, {}),
    ("eslint/broken-config", None, {}),
    ("tsc/plain", None, TSC_SLUGS),
    ("tsc/pretty", "npx tsc --noEmit --pretty", TSC_SLUGS),
    ("tsc/passing", None, {}),
]


@pytest.fixture
def copy_project(tmp_path):
    def copy(name):
        folder = shutil.copytree(FIXTURES / "projects" / name, tmp_path / "my project")
        (folder / "reflect.toml").touch()
        if name.startswith(("eslint", "tsc")):
            (folder / "node_modules").symlink_to(BUILD / "node" / "node_modules")
        return folder

    return copy


def evaluate(folder, evaluator, env=TOOLS):
    with Server(cwd=folder, env=env) as server:
        (signal,) = server.call("evaluate_output", evaluators=[evaluator])["signals"]
    assert signal["evaluator"] == evaluator
    return signal


@pytest.mark.parametrize(("name", "command", "slugs"), RUNS, ids=[run[0] for run in RUNS])
def test_verdict_place_and_slug(copy_project, name, command, slugs):
    evaluator = name.partition("/")[0]
    expected = json.loads((FIXTURES / "logs" / f"{name}.json").read_text())
    folder = copy_project(expected["project"])
    if command:
        (folder / "reflect.toml").write_text(f'[eval.{evaluator}]\ncommand = "{command}"\n')

    signal = evaluate(folder, evaluator)

    assert signal["passed"] is expected["passed"]
    assert_errors(signal["errors"], expected["errors"])
    assert set(slugs.items()) <= {
        (error["pattern_id"], error["line"]) for error in signal["errors"]
    }


@pytest.mark.parametrize(
    ("evaluator", "project", "passed"),
    [("cargo_test", "rust-empty", True), ("pytest", "pytest-empty", False)],
)
def test_with_no_tests_the_exit_code_decides(copy_project, evaluator, project, passed):
    signal = evaluate(copy_project(project), evaluator)
    assert signal["passed"] is passed
    assert "no test" in signal["summary"].lower()


@pytest.mark.parametrize(
    ("evaluator", "program"),
    [("cargo_test", "cargo"), ("pytest", "pytest"), ("eslint", "eslint"), ("tsc", "tsc")],
)
def test_a_missing_tool_fails_and_is_named(copy_project, evaluator, program):
    folder = copy_project("pytest-empty")
    signal = evaluate(folder, evaluator, env={"PATH": str(folder)})
    assert signal["passed"] is False
    error = signal["errors"][-1]  # the shell may first say that npx is missing
    assert program in error["message"] and "not found" in error["message"]


def test_a_missing_working_dir_fails_and_is_named(copy_project):
    folder = copy_project("pytest-passing")
    with Server(cwd=folder, env=TOOLS) as server:
        result = server.call("evaluate_output", evaluators=["pytest"], working_dir="absent")
    (signal,) = result["signals"]
    assert signal["passed"] is False
    assert "absent does not exist" in signal["summary"]


def test_working_dir_chooses_what_is_tested(copy_project):
    folder = copy_project("pytest-passing")
    shutil.copytree(FIXTURES / "projects" / "pytest-basic", folder / "broken part")
    with Server(cwd=folder, env=TOOLS) as server:
        result = server.call("evaluate_output", evaluators=["pytest"], working_dir="broken part")
    assert result["signals"][0]["passed"] is False
    assert len(result["signals"][0]["errors"]) == 4


def fail_and_reflect(server, task, lesson):
    signals = server.call("evaluate_output", evaluators=["cargo_test"])["signals"]
    assert signals[0]["passed"] is False
    return server.call(
        "reflect_on_output",
        task=task,
        critique="Called unwrap on the result of parsing text that a user typed",
        lesson=lesson,
        outcome="failure",
        signals=signals,
        tags=["rust"],
    )


def test_a_lesson_from_a_real_panic_is_recalled_after_a_restart(copy_project):
    folder = copy_project("rust-unwrap")
    lesson = "Return the error from parse() with ? when the input comes from a user"
    with Server(cwd=folder, env=TOOLS) as server:
        first = fail_and_reflect(server, "parse user date input", lesson)
        second = fail_and_reflect(server, "read the port setting", "Give a bad port a default")
    assert (first["pattern_id"], first["pattern_occurrences"]) == ("rust-unwrap-on-parse", 1)
    assert (second["pattern_id"], second["pattern_occurrences"]) == ("rust-unwrap-on-parse", 2)

    with Server(cwd=folder, env=TOOLS) as server:
        result = server.call("recall_reflections", task="implement date parser", tags=["rust"])
    best = result["reflections"][0]["reflection"]
    assert (best["id"], best["lesson"]) == (first["reflection_id"], lesson)
    assert [pattern["id"] for pattern in result["patterns_to_watch"]] == ["rust-unwrap-on-parse"]
