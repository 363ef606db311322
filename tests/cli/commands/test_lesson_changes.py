"""Cues, edit, stale and personal lessons, and broken tags, from the command line."""

import sqlite3
from contextlib import closing

import pytest
from command_support import Project
from hook_payloads import Agent
from mcp_client import Server
from places import fake_repository

POOL = "Close the pool before a test ends"
YAML = "ModuleNotFoundError: No module named 'yaml'"


def cues(project, lesson):
    return sorted((cue["kind"], cue["value"]) for cue in project.json("show", lesson)["cues"])


def test_cues_are_added_shown_and_unlinked(project):
    options = ["--files", "*.{py,pyi}", "--guard", "pip install", "--guard=npm ci", "--always"]
    log = f'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n{YAML}\n'
    printed = project.run("add", POOL, *options, "--error", "-", stdin=log.encode()).stdout
    lesson = printed.split()[2][-8:]
    for text in (printed, project.run("show", lesson).stdout):
        assert all(part in text for part in (YAML, "*.{py,pyi}", "pip install", "npm ci"))
    project.run("edit", lesson, "--unlink", "npm", "error", "always")
    assert cues(project, lesson) == [("files", "*.{py,pyi}"), ("guard", "pip install")]
    assert "no cue 'yarn'" in project.run("edit", lesson, "--unlink", "yarn", status=1).stderr
    project.run("edit", lesson, "--unlink", "--error", YAML)
    assert cues(project, lesson) == [("error", YAML)]


def test_a_successor_takes_the_cues_that_it_does_not_give(project):
    old = project.add("Use npm", "--guard", "yarn", "--files", "*.js", "--outcome", "partial")
    new = project.add("Use pnpm", "--guard", "npm", "--supersedes", old)
    assert cues(project, new) == [("files", "*.js"), ("guard", "npm")]
    assert project.json("show", new)["outcome"] == "partial"
    assert new in project.run("edit", old, "--task", "x", status=1).stderr


def test_an_edit_changes_only_what_it_gives(project):
    lesson = project.add("Close teh pool", "--task", "test", "--tags", "db")
    project.run("rate", lesson, "up")
    edited = project.json("edit", lesson[-8:], "--lesson", POOL)
    fields = [edited[name] for name in ("id", "lesson", "task", "tags", "validation_count")]
    assert fields == [lesson, POOL, "test", ["db"], 1]
    assert project.json("edit", lesson, "--tags", "")["tags"] == []


@pytest.fixture
def edit_with(project, monkeypatch, tmp_path):
    def edit(lesson, editor, status=0):
        monkeypatch.delenv("VISUAL", raising=False)
        monkeypatch.setenv("EDITOR", editor)
        monkeypatch.setenv("TMPDIR", str(tmp_path))
        return project.run("edit", lesson, status=status)

    return edit


@pytest.mark.parametrize("saving", ["", r"-e 's/$/\r/' -e '1s/^/\xef\xbb\xbf/'"])
def test_the_editor_changes_text_and_cues(project, edit_with, tmp_path, saving):
    text = "Close teh pool:\n\n    pool.close()\n# task: always"
    lesson = project.add(text, "--guard", "psql", "--error", YAML, "--always")
    edit_with(lesson, f"sed -i -e s/teh/the/ -e 's/^guard: psql/files: *.sql/' {saving}")
    assert project.json("show", lesson)["lesson"] == text.replace("teh", "the")
    assert cues(project, lesson) == [("always", ""), ("error", YAML), ("files", "*.sql")]
    assert list(tmp_path.glob("lesson-*")) == []


@pytest.mark.parametrize("change", ["s/^task:/tsak: kept/", "s/^outcome:.*/outcome: kept/"])
def test_text_that_the_editor_got_wrong_is_kept(project, edit_with, change):
    lesson = project.add(POOL)
    complaint = edit_with(lesson, f"sed -i -e s/pool/lake/ -e '{change}'", status=1).stderr
    with open(complaint.splitlines()[0].split()[-1]) as kept:
        assert "kept" in kept.read()
    assert "nothing was changed" in edit_with(lesson, "false", status=1).stderr
    assert project.json("show", lesson)["lesson"] == POOL


def test_a_stale_lesson_is_marked_wherever_it_is_shown(project):
    (project.folder / "services/sched").mkdir(parents=True)
    lesson = project.add("Before pytest, cd services/sched")
    project.add(POOL)
    commands = [["list", "--stale"], ["show", lesson], ["recall", "pytest"], ["doctor"]]
    for is_gone in (False, True):
        for words in commands:
            assert ("stale" in project.run(*words).stdout.replace("test_a_stale", "")) == is_gone
        if not is_gone:
            (project.folder / "services/sched").rmdir()
    assert [each["id"] for each in project.json("list", "--stale")["lessons"]] == [lesson]


def test_a_stale_lesson_is_marked_by_the_hook_and_gains_no_confidence(project):
    (project.folder / "services/sched").mkdir(parents=True)
    options = ["--error", YAML, "--always", "--guard", "tox", "--files", "*.py"]
    lesson = project.add("Before pytest, cd services/sched", *options)
    (project.folder / "services/sched").rename(project.folder / "services/cron")
    agent = Agent(project.folder)
    said = [agent.anew().start(), agent.anew().tries("tox"), agent.anew().edited("a.py")]
    said += [agent.anew().prompt("run pytest in sched"), agent.ran("python a.py", YAML, 1)]
    assert ["services/sched no longer exists" in each for each in said] == [True] * 5
    agent.ran("python a.py", "", 0)
    assert project.json("show", lesson)["validation_count"] == 0


def test_a_stale_remedy_is_listed_too(project):
    (project.folder / "deps.txt").touch()
    agent = Agent(project.folder)
    agent.ran("python a.py", YAML, 1)
    agent.ran("pip install -r deps.txt", "Successfully installed PyYAML-6.0", 0)
    agent.ran("python a.py", "", 0)
    [remedy] = project.json("remedies")["remedies"]
    short = remedy["id"][-8:]
    assert short not in project.run("list", "--stale").stdout
    (project.folder / "deps.txt").unlink()
    assert project.json("list", "--stale")["remedies"][0]["missing_path"] == "deps.txt"
    for words in (["list", "--stale"], ["show", short], ["recall", "--error", YAML]):
        assert "deps.txt no longer exists" in " ".join(project.run(*words).stdout.split())
    assert f"{short} (deps.txt)" in project.run("doctor").stdout


def test_a_personal_lessons_cues_work_in_a_project_without_a_store(project):
    project.add(POOL, "--user", "--error", YAML, "--always", "--guard", "tox", "--files", "*.py")
    agent = Agent(project.folder)
    said = [agent.tries("tox"), agent.anew().start(), agent.anew().edited("a.py")]
    said += [agent.anew().prompt("close the pool"), agent.anew().ran("python a.py", YAML, 1)]
    assert [POOL in each for each in said] == [True] * 5
    assert agent.tries("tox") == ""


def test_a_config_file_in_a_subfolder_is_named_from_the_root(tmp_path):
    project = Project(tmp_path / "shop")
    for repository in (project.folder, project.folder / "vendored"):
        fake_repository(repository)
    for folder in ("services/api", "vendored", "node_modules/kit"):
        (project.folder / folder).mkdir(parents=True, exist_ok=True)
        (project.folder / folder / "reflect.toml").touch()
    ignored = "services/api/reflect.toml is ignored"
    for start in (project, Project(project.folder / "services/api")):
        printed = start.run("doctor").stdout
        assert (printed.count(ignored), printed.count("is ignored")) == (1, 1)
    with Server(project.folder) as server:
        result = server.call("evaluate_output", output="", working_dir="services/api")
    assert ignored in result["warnings"][0]


def test_a_personal_lesson_comes_in_every_project_and_is_never_exported(project, tmp_path):
    lesson = project.add("Write commit subjects in the imperative", "--user", "--error", YAML)
    assert not project.store.exists()
    other = Project(tmp_path / "other")
    fake_repository(other.folder)
    other.add("Put the ticket in commit subjects")
    assert len(other.json("recall", "commit subjects")["reflections"]) == 2
    assert "imperative" in project.run("recall", "--error", YAML).stdout
    assert [each["is_personal"] for each in other.json("list")["lessons"]] == [False, True]
    assert "imperative" not in other.run("export", "--all").stdout
    other.run("edit", lesson[-8:], "--task", "commit")
    with Server(other.folder) as server:
        assert server.call("rate_reflection", reflection_id=lesson[-8:], helpful=True)
        assert len(server.recall("commit subjects")) == 2
    assert project.json("show", lesson)["validation_count"] == 1
    project.run("forget", lesson)
    assert other.json("list", "--user")["total"] == 0


@pytest.mark.parametrize("column", ["lesson", "critique", "task_description", "draft"])
def test_doctor_finds_and_mends_a_blob_in_the_place_of_text(project, column):
    lesson = project.add(POOL)
    with closing(sqlite3.connect(project.store)) as db, db:
        db.execute(f"UPDATE reflections SET {column} = ?", (b"Read from a file",))
    [check] = [each for each in project.json("doctor")["checks"] if lesson[-8:] in each["detail"]]
    project.run("sql", check["fix"].split('"')[1])
    assert "Read from a file" in project.run("show", lesson, "--json").stdout
    assert lesson[-8:] not in project.run("doctor").stdout


@pytest.mark.parametrize("tags", ["db, tests", "['db', 'tests']", '["db", "tests", null]'])
def test_tags_broken_in_a_plain_shell_break_nothing(project, tags):
    lesson = project.add(POOL)
    with closing(sqlite3.connect(project.store)) as db, db:
        db.execute("UPDATE reflections SET tags = ?", (tags,))
    assert project.json("list", "--tags", "tests")["lessons"][0]["tags"] == ["db", "tests"]
    assert POOL in project.run("recall", "pool", "--tags", "db").stdout
    assert "db, tests" in project.run("show", lesson).stdout
    project.run("stats")
    project.run("report")
    assert '"tags":["db","tests"]' in project.run("export").stdout
    [check] = [each for each in project.json("doctor")["checks"] if lesson[-8:] in each["detail"]]
    project.run("sql", check["fix"].split('"')[1])
    assert lesson[-8:] not in project.run("doctor").stdout
