"""What an export holds, and how exports merge."""

import itertools
import json
import random
import subprocess

import pytest
from teammates import SAMPLE, SIGNAL, Teammate, lesson, line, superseded, team, vote, wording

SECRET = "ghp_" + "a1B2c3D4e5" * 4
POOL = "Close the connection pool before the test ends"


def test_the_sample_comes_back_byte_for_byte(tmp_path):
    (one,) = team(tmp_path, 1)
    counts = one.take(SAMPLE)
    assert counts == {"lessons": 3, "wordings": 1, "signals": 1, "votes": 2, "supersessions": 1}
    assert one.export() == SAMPLE.read_text()
    before = one.dump()
    assert one.say("import", SAMPLE) == "Nothing new.\n"
    assert one.dump() == before


def test_a_copy_has_the_same_lessons_and_finds_them(tmp_path):
    one, two = team(tmp_path, 2)
    one.write("a", POOL, tags=["zeta", "Alpha"], signals=[SIGNAL], draft="import yaml")
    one.write("b", POOL + ".", task="upgrade the kafka consumer", tags=["streaming"])
    one.write("c", "Pin the compiler")
    one.write("d", "Follow the stable channel", supersedes="c")
    one.vote("a")
    assert two.say("import", "-", stdin=one.export().encode()) == (
        "Imported 3 new lessons, 1 wording, 1 signal, 1 vote, 1 supersession.\n"
    )
    for query in (
        "SELECT id, task, critique, lesson, outcome, tags, pattern_id, confidence, created_at,"
        " validation_count, draft, signals, superseded_by FROM all_lessons ORDER BY id",
        "SELECT lesson_id, fingerprint, pattern_id, message FROM lesson_errors",
        "SELECT write_id, lesson_id FROM lesson_writes ORDER BY 1",
    ):
        assert two.sql(query) == one.sql(query) != []
    assert two.recall("upgrade the kafka consumer") == ["a"]


def test_an_export_is_sorted_and_a_vote_adds_one_line(tmp_path):
    (one,) = team(tmp_path, 1)
    one.write("b", POOL)
    one.write("a", "Pin the compiler")
    before = one.export().splitlines()
    one.sql("UPDATE reflections SET last_recalled = datetime()")
    one.vote("a")
    after = one.export().splitlines()
    assert after == sorted(after)
    assert [after[0], after[2]] == before
    assert json.loads(after[1])["kind"] == "vote"


def test_paths_in_the_project_become_relative(tmp_path):
    (one,) = team(tmp_path, 1)
    error = {"file": f"{one.folder}/a.js", "message": f"in {one.folder}/b.js, /x{one.folder}/c.js"}
    one.write("a", POOL, signals=[SIGNAL | {"errors": [error]}])
    (shared,) = json.loads(one.export().splitlines()[1])["errors"]
    assert (shared["file"], shared["message"]) == ("a.js", f"in b.js, /x{one.folder}/c.js")
    assert one.take(one.export()) == {}


def random_lines(generator):
    """Few ids and few values, so that most lines compete with another."""
    pick = generator.choice
    lines = []
    for name in generator.sample("abcde", 4):
        tags = generator.sample(["x", "X", "y", "é", "É", "long" * 50], generator.randrange(3))
        text, pattern = pick(["One", "Two", "Three"]), pick([None, "p", "q"])
        lines += [lesson(name, text, tags=tags, pattern_id=pattern)]
        lines += generator.sample(
            [
                vote(name, pick("uvw"), weight=pick([1, 2]), helpful=pick([True, False])),
                wording(name, pick("abcdefg"), pick(["Four", "Five"])),
                line("signal", name, **SIGNAL | {"passed": pick([True, False, None])}),
                line("original_draft", name, draft=pick("mn")),
                superseded(name, pick([other for other in "abcdez" if other != name])),
            ],
            3,
        )
    generator.shuffle(lines)
    return "".join(lines)


@pytest.mark.parametrize("seed", range(12))
def test_files_merge_to_the_same_in_any_order(tmp_path, seed):
    generator = random.Random(seed)
    files = [random_lines(generator) for _ in range(3)]
    orders = [files, files[::-1], ["".join(files)]]
    results = []
    for teammate, order in zip(team(tmp_path, 3), orders, strict=True):
        for text in order:
            teammate.take(text)
        before = teammate.dump()
        teammate.take(order[0])
        assert teammate.dump() == before
        scores = (
            "SELECT id, tags, confidence, merge_count, superseded_by FROM reflections ORDER BY 1"
        )
        counts = "SELECT * FROM pattern_days ORDER BY 1, 2"
        results.append((teammate.export(), teammate.sql(scores), teammate.sql(counts)))
    assert results[0] == results[1] == results[2]


def test_two_teammates_agree_after_swapping_files(tmp_path):
    one, two = team(tmp_path, 2)
    one.write("a", POOL, tags=["db"])
    two.take(one.export())
    one.write("b", POOL + "!", tags=["Tests"])
    two.write("c", POOL + ".", tags=["tests", "asyncRuntime"])
    one.vote("a")
    two.vote("a")
    two.vote("a", False)
    files = one.export(), two.export()
    assert one.take(files[1]) == {"updated": 1, "wordings": 1, "votes": 2}
    two.take(files[0])
    assert one.export() == two.export()
    assert one.sql("SELECT tags, confidence FROM lessons") == [
        {"tags": '["asyncRuntime","db","Tests"]', "confidence": 0.6}
    ]
    assert one.recall("async runtime") == ["a"]


def test_git_merges_two_branches_by_union(tmp_path):
    one, two, three = team(tmp_path, 3)
    one.write("a", POOL)
    two.take(one.export())
    shared = three.folder / "lessons.jsonl"

    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *words], cwd=three.folder, check=True)

    def commit(teammate):
        shared.write_text(teammate.export())
        git("add", ".")
        git("commit", "-m", "Share")

    git("init", "-b", "main")
    (three.folder / ".gitattributes").write_text("lessons.jsonl merge=union\n")
    commit(one)
    git("branch", "other")
    for teammate, branch in ((two, "other"), (one, "main")):
        git("switch", branch)
        teammate.write(branch, POOL + ".", tags=[branch])
        teammate.vote("a")
        commit(teammate)
    git("merge", "other", "-m", "Merge")
    assert three.take(shared) == {"lessons": 1, "wordings": 2, "votes": 2}
    assert three.column("SELECT tags FROM lessons") == ['["main","other"]']


@pytest.mark.parametrize(
    ("claims", "successors"),
    [
        (["ab", "ac"], ["c", "c", None]),
        (["ab", "ba"], ["b", None, None]),
        (["ab", "bc", "ca"], ["b", "c", None]),
        (["ab", "ba", "ac"], ["c", "a", None]),
        (["az", "cb"], ["z", None, "b"]),
    ],
)
def test_supersessions_settle_in_any_order(tmp_path, claims, successors):
    for order in itertools.permutations(claims):
        one = Teammate(tmp_path / "".join(order))
        for claim in order:
            one.take("".join(map(lesson, "abc")) + superseded(*claim))
        assert one.column("SELECT superseded_by FROM all_lessons ORDER BY id") == successors


def test_a_forgotten_lesson_retires_no_other(tmp_path):
    (one,) = team(tmp_path, 1)
    ring = lesson("a") + lesson("b") + superseded("a", "b") + superseded("b", "a")
    one.take(ring)
    one.sql("DELETE FROM all_lessons WHERE id = 'a'")
    one.take(ring)
    assert one.live() == ["b"]


def test_a_forgotten_lesson_stays_away_here_and_lives_on_there(tmp_path):
    one, two = team(tmp_path, 2)
    one.write("a", POOL, signals=[SIGNAL], draft="code")
    one.write("b", POOL + ".")
    one.vote("a")
    two.take(one.export())
    one.sql("DELETE FROM lessons")
    before = one.dump()
    assert one.take(two.export() + lesson("b")) == {"forgotten": 2}
    assert one.dump() == before
    assert two.take(one.export()) == {}
    assert two.live() == ["a"]
    assert one.take(lesson("c") + wording("c", "b", POOL)) == {"lessons": 1}


def test_a_write_that_was_merged_here_and_stands_alone_there_is_a_lesson(tmp_path):
    one, two = team(tmp_path, 2)
    one.write("a", POOL)
    one.write("b", POOL + ".")
    two.write("b", POOL + ".")
    two.vote("b")
    files = one.export(), two.export()
    one.take(files[1])
    two.take(files[0])
    assert one.export() == two.export()
    assert one.column("SELECT is_duplicate FROM lesson_writes") == [0, 0]
    assert one.column("SELECT validation_count FROM lessons WHERE id = 'b'") == [1]


def test_of_two_texts_the_earlier_stands_and_both_are_found(tmp_path):
    (one,) = team(tmp_path, 1)
    one.write("a", "Rotate the kerberos keytab", created_at="2026-05-01")
    assert one.take(lesson("a", POOL)) == {"updated": 1, "wordings": 1, "conflicts": 1}
    assert one.column("SELECT lesson FROM lessons") == [POOL]
    assert one.recall("rotate kerberos keytab") == one.recall("close connection pool") == ["a"]


def test_a_lesson_keeps_more_tags_than_one_write_may_bring(tmp_path):
    one, two = team(tmp_path, 2)
    one.write("a", POOL, tags=[f"t{number}" for number in range(100)])
    one.write("b", POOL, tags=["another"])
    two.take(one.export())
    assert two.export() == one.export()
    assert two.column("SELECT json_array_length(tags) FROM lessons") == [101]


def test_facts_that_come_before_their_lesson_are_kept_and_passed_on(tmp_path):
    one, two = team(tmp_path, 2)
    assert one.take(vote("a", "v") + superseded("b", "a")) == {"orphans": 2}
    two.take(one.export())
    assert two.take(lesson("a") + lesson("b")) == {"lessons": 2, "votes": 1, "supersessions": 1}
    assert two.sql("SELECT id, validation_count FROM lessons") == [
        {"id": "a", "validation_count": 1}
    ]
    assert two.column("SELECT line FROM loose_facts") == []


def test_every_field_is_redacted(tmp_path):
    (one,) = team(tmp_path, 1)
    text = f"use {SECRET}\x1b[31m"
    error = {"file": text, "message": text, "test": text, "code": text, "severity": text}
    one.take(
        lesson("a", text, task=text, critique=text, tags=[text], pattern_id=text)
        + line("original_draft", "a", draft=text)
        + line("signal", "a", evaluator=text, summary=text, errors=[error])
        + wording("a", text, text)
        + vote("a", text)
        + superseded("a", text)
    )
    stored = str(one.dump())
    assert SECRET.lower() not in stored.lower()
    assert "[31m" not in stored
    assert len(one.export().splitlines()) == 6


def test_what_reached_the_store_unredacted_is_not_exported(tmp_path):
    (one,) = team(tmp_path, 1)
    one.write("a", POOL)
    one.sql("UPDATE reflections SET lesson = ?", f"use {SECRET}")
    assert SECRET not in one.export() + one.export("--format", "markdown")
    assert "conflicts" not in one.take(one.export())


def test_a_lesson_counts_once_for_its_pattern_in_each_store(tmp_path):
    one, two = team(tmp_path, 2)
    one.write("a", POOL, signals=[SIGNAL], created_at="2026-03-01")
    two.take(one.export())
    assert two.sql("SELECT * FROM patterns") == one.sql("SELECT * FROM patterns") != []
    two.write("b", "Install PyYAML", signals=[SIGNAL])
    for teammate in (one, two, one):
        teammate.take(one.export() + two.export())
        assert teammate.column("SELECT occurrences FROM patterns") == [2]
    weeks = "SELECT * FROM occurrences_by_week"
    assert one.sql(weeks) == two.sql(weeks)


def test_a_lesson_that_an_incident_counted_is_not_counted_by_its_own_export(tmp_path):
    (one,) = team(tmp_path, 1)
    log = "a.ts(3,7): error TS2304: Cannot find name 'day'."
    one.sql("INSERT INTO runs (command, output, exit_code) VALUES ('tsc', ?, 2)", log)
    (signals,) = one.column("SELECT signals FROM unreflected_incidents")
    one.write("a", "Declare the day", signals=[*json.loads(signals), SIGNAL])
    one.take(one.export())
    assert one.column("SELECT occurrences FROM patterns") == [1, 1]


def test_a_replacement_answers_the_errors_that_a_teammate_met_with_the_old_lesson(tmp_path):
    one, two = team(tmp_path, 2)
    one.write("a", POOL)
    two.take(one.export())
    one.write("b", "Use a fixture that closes it", supersedes="a")
    one.write("c", "Let the framework own the engine", supersedes="b")
    two.write("d", POOL + ".", signals=[SIGNAL])
    files = one.export(), two.export()
    for teammate, file in zip((two, one), files, strict=True):
        teammate.take(file)
        assert teammate.column("SELECT lesson_id FROM lesson_patterns") == ["c"]
    assert one.export() == two.export()


def test_a_shared_store_exports_one_project_at_a_time(tmp_path):
    one, two = (Teammate(tmp_path / name, tmp_path / "shared.db") for name in "xy")
    one.write("a", POOL)
    two.write("b", "Pin the compiler")
    first, second = one.export(), two.export()
    assert [json.loads(text)["id"] for text in (first, second)] == ["a", "b"]
    assert one.export("--all") == first + second
    assert two.take(first) == {"lessons": 1}
    assert two.take(first) == {}
    assert (one.export(), two.export()) == (first, first + second)


def test_a_project_that_moved_keeps_its_lessons(tmp_path):
    (one,) = team(tmp_path, 1)
    one.take(SAMPLE)
    one.folder = one.folder.rename(tmp_path / "moved")
    assert one.export() == SAMPLE.read_text()
