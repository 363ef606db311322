"""`git clean` deletes the store, and the next use brings it back."""

import shutil
import subprocess

import pytest
from mcp_client import Server
from places import git, make_repository, write
from stores import assert_sound, column, hook, reflect, store_in
from support import CLI

LESSON = "Close the zqxjkpool"


@pytest.fixture
def project(tmp_path):
    return make_repository(tmp_path / "project")


def clean(project):
    git(project, "clean", "-fdx")
    assert not store_in(project).exists()


def files_with(word, folder):
    return [path for path in folder.rglob("*") if path.is_file() and word in path.read_bytes()]


def test_a_command_restores_it_and_says_so_once(project):
    reflect(project, "add", LESSON)
    for _ in range(2):
        clean(project)
        runs = [subprocess.run([CLI, "list"], cwd=project, capture_output=True) for _ in range(2)]
        assert [LESSON.encode() in run.stdout for run in runs] == [True, True]
        assert [b"restored" in run.stderr for run in runs] == [True, False]
    assert git(project, "status", "--porcelain") == ""
    assert store_in(project).stat().st_mode & 0o777 == 0o600
    assert_sound(store_in(project))


def test_doctor_tells_of_the_spare_and_restores_nothing(project):
    reflect(project, "add", LESSON)
    clean(project)
    assert "was deleted, as by git clean, but has a spare" in reflect(project, "doctor")
    assert not store_in(project).exists()


def test_the_hook_restores_it(project):
    reflect(project, "add", LESSON, "--always")
    clean(project)
    assert LESSON in hook(project, hook_event_name="SessionStart", source="startup")


@pytest.mark.parametrize("is_first_to_look", [True, False])
def test_a_running_server_loses_nothing(project, is_first_to_look):
    with Server(project) as server:
        server.store(LESSON)
        clean(project)
        assert is_first_to_look or LESSON in reflect(project, "list")
        server.store("Pin the compiler")
        assert "warnings" not in server.call("get_reflection_stats")
        clean(project)
    assert LESSON in reflect(project, "list")
    assert len(column(store_in(project), "SELECT id FROM lessons")) == 2
    assert_sound(store_in(project))


def test_many_processes_restore_it_once(project):
    reflect(project, "add", LESSON)
    clean(project)
    quiet = {"cwd": project, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    adders = [subprocess.Popen([CLI, "add", f"Use port {n}"], **quiet) for n in range(8)]
    assert [adder.wait() for adder in adders] == [0] * 8
    assert len(column(store_in(project), "SELECT id FROM lessons")) == 9


@pytest.mark.parametrize("is_copied", [False, True])
def test_forgetting_reaches_the_spare(project, is_copied):
    id = reflect(project, "add", LESSON).split()[-1]
    if is_copied:  # which makes two files of the two links
        project = shutil.copytree(project, project.with_name("copy"))
    assert len(files_with(b"zqxjkpool", project)) == 2
    reflect(project, "forget", id)
    assert files_with(b"zqxjkpool", project) == []


def test_a_store_that_was_moved_away_stays_away(project, tmp_path):
    reflect(project, "add", LESSON)
    store_in(project).rename(tmp_path / "aside.db")
    reflect(project, "add", "Pin the compiler")
    assert LESSON not in reflect(project, "list")


def test_a_linked_worktree_and_a_store_of_another_name(project, tmp_path):
    git(project, "add", write(project / "reflect.toml", "storage.path = 'data/x.db'"))
    git(project, "commit", "-m", "Configure")
    git(project, "worktree", "add", tmp_path / "linked")
    reflect(tmp_path / "linked", "add", LESSON)
    assert "data/" in git(project, "clean", "-fdx")
    assert LESSON in reflect(tmp_path / "linked", "list")


def test_doctor_warns_while_there_is_no_spare(project):
    reflect(project, "add", LESSON)
    shutil.rmtree(project / ".git/reflect")
    assert "no spare" in reflect(project, "doctor")
    reflect(project, "add", "Pin the compiler")
    assert "no spare" not in reflect(project, "doctor")
