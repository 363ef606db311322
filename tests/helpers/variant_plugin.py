"""The pytest options behind tests/variants.mk."""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

# The first lets a child Python, which does not preload the runtime, load the extension.
ASAN_OPTIONS = "verify_asan_link_order=0:detect_stack_use_after_return=1"
ASAN_RUNTIME = pytest.StashKey[str]()


def pytest_addoption(parser):
    parser.addoption("--sanitizer-reports", type=Path, help="the folder for sanitizer reports")
    parser.addoption("--sqlite-version", help="stop unless this SQLite is the one loaded")
    parser.addoption("--extension-only", action="store_true", help="tests that load the extension")


def pytest_configure(config):
    config.stash[ASAN_RUNTIME] = os.environ.get("LD_PRELOAD", "")
    if config.option.sanitizer_reports and "asan" not in config.stash[ASAN_RUNTIME]:
        raise pytest.UsageError("the sanitizer's runtime is not preloaded")
    if wanted := config.option.sqlite_version:
        query = ["sqlite3", "-init", os.devnull, ":memory:", "SELECT sqlite_version()"]
        in_shell = subprocess.check_output(query, text=True).strip()
        for host, loaded in (("Python", sqlite3.sqlite_version), ("the shell", in_shell)):
            if loaded != wanted:
                raise pytest.UsageError(f"{host} has SQLite {loaded}, not {wanted}")


def pytest_report_header():
    return f"build: {os.environ.get('TEST_BUILD')}, SQLite {sqlite3.sqlite_version}"


def loads_extension(item):
    return "db" in item.fixturenames or not {"connect", "EXTENSION"}.isdisjoint(vars(item.module))


def pytest_collection_modifyitems(config, items):
    if config.option.extension_only:
        items[:] = filter(loads_extension, items)
    if config.option.sanitizer_reports:
        items[:] = (item for item in items if not item.get_closest_marker("unsanitized"))


def report_to(monkeypatch, prefix):
    monkeypatch.setenv("ASAN_OPTIONS", f"{ASAN_OPTIONS}:log_path={prefix}")
    monkeypatch.setenv("UBSAN_OPTIONS", f"print_stacktrace=1:log_path={prefix}")


@pytest.fixture(scope="session", autouse=True)
def sanitized_children(pytestconfig, tmp_path_factory):
    """Keeps the runtime out of cargo, Chromium and the like, but not out of the sqlite3 shell."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        if reports := pytestconfig.option.sanitizer_reports:
            shell = tmp_path_factory.mktemp("bin") / "sqlite3"
            shell.write_text(
                "#!/bin/sh\n"
                f"export LD_PRELOAD={shlex.quote(pytestconfig.stash[ASAN_RUNTIME])}\n"
                'export ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0"\n'
                f'exec {shlex.quote(shutil.which("sqlite3"))} "$@"\n'
            )
            shell.chmod(0o755)
            monkeypatch.setenv("PATH", str(shell.parent), prepend=os.pathsep)
            monkeypatch.delenv("LD_PRELOAD")
            report_to(monkeypatch, reports / "fixture")
        yield


@pytest.fixture(autouse=True)
def reports_named_after_the_test(request, monkeypatch):
    if reports := request.config.option.sanitizer_reports:
        report_to(monkeypatch, reports / re.sub(r"\W+", "-", request.node.nodeid, flags=re.A)[:150])
