"""Sharing through git: `reflect share`, and the file that then keeps itself up to date."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp_client import Server
from teammates import Teammate, lesson, wait_until

POOL = "Close the connection pool before the test ends"
NO_PYTHON = "echo sh: 1: python: not found; exit 127"


class Clone(Teammate):
    def __init__(self, folder, origin=None):
        super().__init__(folder)
        self.file = self.folder / "lessons.jsonl"
        self.git(*(["clone", origin.folder, "."] if origin else ["init", "-b", "main"]))
        self.git("config", "user.name", folder.name)
        self.git("config", "user.email", "test@example.com")

    def git(self, *words):
        return subprocess.check_output(["git", *words], cwd=self.folder, text=True)

    def add(self, text, *options):
        return json.loads(self.say("add", "--json", text, *options))["reflection_id"]

    def commit(self):
        self.git("add", ".")
        self.git("commit", "-m", "Share")

    def pull(self, other):
        self.git("pull", "--no-rebase", "--no-edit", other.folder, "main")

    def start(self):
        """What the hook says when a conversation starts."""
        event = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "s"}
        event["cwd"] = str(self.folder)
        return self.say("hook", "--agent", "claude-code", stdin=json.dumps(event).encode())

    def checks(self):
        return self.run("doctor").stdout.decode()


@pytest.fixture
def first(tmp_path):
    clone = Clone(tmp_path / "first")
    clone.lesson = clone.add(POOL, "--always")
    clone.say("share")
    clone.commit()
    return clone


@pytest.fixture
def second(tmp_path, first):
    return Clone(tmp_path / "second", first)


def test_share_sets_up_three_files_and_keeps_what_they_held(tmp_path):
    one = Clone(tmp_path / "one")
    (one.folder / "reflect.toml").write_bytes(b"[share] # ours\r\nremedies = true\r\n[hook]")
    (one.folder / ".gitattributes").write_text("*.png binary")
    for _ in range(2):
        one.say("share", "docs/our lessons.jsonl")
    assert (one.folder / "reflect.toml").read_bytes() == (
        b'[share] # ours\r\nfile = "docs/our lessons.jsonl"\r\nremedies = true\r\n[hook]'
    )
    assert one.git("check-attr", "merge", "docs/our lessons.jsonl").endswith("union\n")
    assert (one.folder / ".gitattributes").read_text().count("\n") == 2
    assert (one.folder / "docs/our lessons.jsonl").read_text() == ""
    assert "already shares" in one.refusal("share", "other.jsonl")


def test_a_clone_has_the_lessons_in_its_first_conversation(first, second):
    assert "never imported" in second.checks()
    assert POOL in second.start()
    assert second.column("SELECT author FROM all_lessons") == ["first"]
    assert second.git("status", "--porcelain") == ""
    assert "never imported" not in second.checks()


def test_the_server_merges_at_its_start_and_writes_the_file(second):
    with Server(second.folder) as server:
        assert [found["lesson"] for found in server.recall("close connection pool")] == [POOL]
        server.store("Pin the compiler")
    assert second.file.read_text() == second.export()


def test_an_unchanged_file_is_not_read_again(second):
    second.start()
    second.sql("DELETE FROM lesson_cues")
    assert POOL not in second.start()
    second.file.touch()
    second.start()
    assert second.column("SELECT kind FROM cues") == ["always"]


def test_a_big_file_is_merged_in_the_background(second):
    second.file.write_text("".join(lesson(str(n), f"Rule {n} " * 40) for n in range(1000)) + "?\n")
    second.start()
    wait_until(lambda: second.store.exists() and second.column("SELECT fault FROM peers"))
    assert len(second.live()) == 1000
    assert "line 1001" in second.start()


def test_a_write_keeps_the_lines_that_were_never_imported_or_were_forgotten(first, second):
    before = set(second.file.read_text().splitlines())
    second.add("Pin the compiler")
    second.say("forget", first.lesson)
    second.add("Quote the path")
    assert before < set(second.file.read_text().splitlines())


def test_writers_at_once_all_reach_the_file(second):
    with ThreadPoolExecutor(6) as pool:
        added = list(pool.map(second.add, ["Pin", "Quote", "Close", "Lock", "Retry", "Flush"]))
    assert all(identifier in second.file.read_text() for identifier in added)
    assert second.file.read_text() == second.export()


def test_votes_wait_for_a_write_or_a_sync(first):
    first.say("rate", first.lesson, "helpful")
    first.start()
    assert first.git("status", "--porcelain") == ""
    assert first.sync("file") == (1, {})
    assert first.sync("file") == (0, {})


def test_edits_and_retirements_meet_in_a_merge(first, second):
    second.start()
    other = first.add("Pin the compiler")
    first.say("edit", first.lesson, "--task", "write a test")
    second.say("edit", first.lesson, "--lesson", "Close the pool")
    for clone in (first, second):
        clone.commit()
    second.pull(first)
    second.start()
    assert second.say("retire", other[-8:]) == f"Retired {other}\n"
    second.commit()
    first.pull(second)
    first.start()
    assert first.sql("SELECT task, lesson FROM lessons") == [
        {"task": "write a test", "lesson": "Close the pool"}
    ]
    assert first.export() == second.export()


def test_a_file_that_lacks_nothing_is_left_as_git_merged_it(second):
    lines = second.file.read_text().splitlines()
    merged = "\r\n".join([*reversed(lines), lines[0]]).encode()
    second.file.write_bytes(merged)
    assert second.sync("file") == (0, {"lessons": 1, "cues": 1})
    assert second.file.read_bytes() == merged


def test_conflict_markers_are_reported_once_and_nothing_is_lost(second):
    text = f"{lesson('a', 'A')}<<<<<<< HEAD\n{lesson('b', 'B')}=======\n{lesson('c', 'C')}>>>>>>>\n"
    second.file.write_text(text)
    assert '"reflect: lessons.jsonl, line 2: a git conflict marker' in second.start()
    assert second.live() == ["a", "b", "c"]
    assert "conflict" not in second.start()
    second.add("Pin the compiler")
    assert second.file.read_text().startswith(text)
    assert "Pin the compiler" in second.file.read_text()
    assert "warning sharing   lessons.jsonl, line 2" in second.checks()


def test_forgetting_everywhere_erases_the_text_from_the_file_and_each_store(first, second):
    second.start()
    assert "history" in first.say("forget", "--everywhere", first.lesson)
    assert POOL not in first.file.read_text()
    first.commit()
    second.pull(first)
    second.start()
    for path in second.store.parent.glob("reflect.db*"):
        assert b"connection" not in path.read_bytes()
    second.file.write_text(second.git("show", "HEAD~:lessons.jsonl"))
    second.sync("file")
    assert second.file.read_text() == first.file.read_text()


def test_an_erased_line_that_a_merge_brings_back_is_reported(first, second):
    second.add("Pin the compiler")
    second.commit()
    first.say("forget", "--everywhere", first.lesson)
    first.commit()
    assert "erased lesson" not in first.start() + first.checks()
    second.pull(first)
    assert POOL in second.file.read_text()
    assert "has an erased lesson again" in second.start()
    assert "has an erased lesson again" in second.checks()
    second.sync("file")
    assert POOL not in second.file.read_text()
    assert "erased lesson" not in second.start() + second.checks()


def test_forgetting_everywhere_names_a_damaged_line_that_it_cannot_read(first):
    first.file.write_text(first.file.read_text().replace("}\n", "\n", 1))
    assert "lessons.jsonl, line 1" in first.refusal("forget", "--everywhere", first.lesson)
    assert first.live() == []


def test_a_clone_has_the_lessons_without_an_agent(tmp_path, first, second):
    assert POOL in second.say("recall", "close the connection pool")
    first.add("Call python3", "--error", "sh: 1: python: not found")
    first.commit()
    third = Clone(tmp_path / "third", first)
    assert "Call python3" in third.run("run", "--", "sh", "-c", NO_PYTHON).stderr.decode()


def test_the_author_can_be_left_out(first, private_home):
    (private_home / ".config/reflect").mkdir(parents=True)
    (private_home / ".config/reflect/reflect.toml").write_text("[share]\nauthor = false\n")
    first.add("Pin the compiler")
    assert first.file.read_text().count('"author"') == 1


@pytest.mark.parametrize(
    "name", ["../out.jsonl", "link.jsonl", ".git/x.jsonl", "a.py", "data.jsonl"]
)
def test_a_clone_cannot_have_another_file_written(tmp_path, name):
    one = Clone(tmp_path / "one")
    (one.folder / "reflect.toml").write_text(f'[share]\nfile = "{name}"\n')
    (one.folder / "link.jsonl").symlink_to(tmp_path / "out.jsonl")
    (one.folder / "data.jsonl").write_text('{"x":1}\n')
    done = one.run("add", POOL)
    assert done.returncode == 0
    assert name.encode() in done.stderr
    assert not (tmp_path / "out.jsonl").exists()
    assert name in one.refusal("sync")
    target = one.folder / name
    assert not target.exists() or POOL not in target.read_text()


def test_doctor_finds_an_export_that_nothing_reads(second):
    (second.folder / "reflect.toml").unlink()
    assert "reflect share lessons.jsonl" in second.checks()
    assert "nothing to sync with" in second.refusal("sync")
    second.take(second.file)
    assert "never imported" not in second.checks()


def learn_remedy(clone, conversation):
    clone.say(
        "sql",
        "INSERT INTO runs (conversation, command, output, exit_code) VALUES"
        f" ('{conversation}', 'python app.py', 'sh: 1: python: not found', 127),"
        f" ('{conversation}', 'python3 app.py', 'done', 0)",
    )


def test_remedies_travel_only_when_asked_to(first, second):
    learn_remedy(first, "one")
    assert first.sync("file") == (0, {})
    with (first.folder / "reflect.toml").open("a") as settings:
        settings.write("remedies = true\n")
    assert first.sync("file") == (1, {})
    first.commit()
    second.pull(first)
    second.start()
    query = "SELECT id, error, command, fix, times_worked FROM remedies"
    assert second.sql(query) == first.sql(query) != []
    assert "python3 app.py" in second.run("run", "--", "sh", "-c", NO_PYTHON).stderr.decode()

    learn_remedy(second, "two")
    second.sync("file")
    second.commit()
    first.pull(second)
    assert first.sync("file") == (0, {"remedies": 1})
    assert first.column("SELECT times_worked FROM remedies") == [2]
    assert first.export() == second.export()

    first.say("forget", "--everywhere", *first.column("SELECT id FROM remedies"))
    first.commit()
    second.pull(first)
    assert second.sync("file") == (0, {"erased": 1})
    assert "python3" not in second.export() + second.file.read_text()
