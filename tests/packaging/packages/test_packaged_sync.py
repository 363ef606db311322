"""`reflect sync` from the packages, which carry no libpq and load the system's."""

import os
import subprocess

import pytest
from installed_packages import HERE, LESSON, new_project, run, unpack
from postgres import Postgres


@pytest.fixture
def reflect(tmp_path):
    return unpack(HERE, tmp_path) / "bin/reflect"


def new_teammate(folder):
    project = new_project(folder)
    (project / "reflect.toml").write_text('[share]\nname = "acme/shop"\n')
    return project


def test_a_lesson_travels_through_a_server(reflect, tmp_path, monkeypatch):
    writer, reader = (new_teammate(tmp_path / name) for name in ("writer", "reader"))
    run(reflect, "add", "--task", "parse dates", "--lesson", LESSON, cwd=writer)
    with Postgres() as server:
        monkeypatch.setenv("REFLECT_REMOTE", server.url())
        for project in (writer, reader):
            run(reflect, "sync", cwd=project)
    assert LESSON in run(reflect, "list", cwd=reader)


def test_without_libpq_it_names_the_package(reflect, tmp_path):
    (tmp_path / "libpq.so.5").touch()  # found before the system's, and cannot be loaded
    settings = {"LD_LIBRARY_PATH": tmp_path, "REFLECT_REMOTE": f"postgresql:///?host={tmp_path}"}
    done = subprocess.run(
        [reflect, "sync"],
        cwd=new_teammate(tmp_path),
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "apt install libpq5" in done.stderr
