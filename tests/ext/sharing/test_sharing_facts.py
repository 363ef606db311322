"""The facts of format 2, and that stores which exchange them come to agree."""

import itertools
import json
import random
from contextlib import ExitStack, closing

import pytest
from support import FIXTURES, connect, failure, learn, rows, value
from teammates import TIME, fact, lesson, superseded, team, vote

SAMPLE_2 = FIXTURES / "sharing/format-2.jsonl"
LATER = '{"reflect":3,"id":"a","kind":"mood","of":{"day":[1,2]}}\n'
HIDDEN = "\U000e0052\U000e0055\U000e004e"
WORDS = [
    "cache",
    "port",
    "schema",
    "token",
    "socket",
    "locale",
    "thread",
    "buffer",
    "cursor",
    "driver",
    "layout",
    "signal",
]


def new_store():
    db = connect()
    db.execute("SELECT reflect_init()")
    return db


def export(db):
    return "".join(row[0] + "\n" for row in db.execute("SELECT line FROM reflect_export"))


def take(db, text):
    counts = json.loads(value(db, "SELECT reflect_import(?)", text))
    return {name: count for name, count in counts.items() if count}


def live(db):
    return [row["id"] for row in rows(db, "SELECT id FROM lessons ORDER BY id")]


def test_the_sample_comes_back_byte_for_byte_in_any_order(store):
    text = SAMPLE_2.read_text()
    for each in reversed(text.splitlines()):
        take(store, each)
    assert export(store) == text
    assert rows(
        store, "SELECT lesson, tags, author FROM all_lessons WHERE superseded_by ISNULL"
    ) == [{"lesson": "Use pnpm, never npm", "tags": '["js"]', "author": "A teammate"}]
    assert [tuple(row) for row in store.execute("SELECT kind, value FROM cues")] == [
        ("guard", "npm install")
    ]
    assert take(store, text) == {}


def test_a_known_vote_is_no_change_to_send_but_a_heavier_one_is(store):
    take(store, lesson("a") + vote("a", "v", helpful=False))
    before = value(store, "SELECT change FROM outbox")
    assert take(store, vote("a", "v", helpful=False)) == {}
    assert value(store, "SELECT change FROM outbox") == before
    assert take(store, vote("a", "v", helpful=False, weight=2)) == {"votes": 1}
    assert value(store, "SELECT change FROM outbox") > before


def test_a_failed_import_leaves_the_callers_transaction_as_it_was(store):
    store.execute("BEGIN")
    learn(store, "Mine", id="m")
    with pytest.raises(store.OperationalError, match="line 2: not valid JSON"):
        take(store, lesson("a") + "{")
    with pytest.raises(store.OperationalError, match="NULL"):
        take(store, None)
    assert take(store, lesson("b")) == {"lessons": 1}
    store.execute("COMMIT")
    assert live(store) == ["b", "m"]


def test_a_later_format_is_passed_on(store):
    assert take(store, LATER + lesson("a")) == {"lessons": 1, "unknown": 1}
    assert export(store).endswith(LATER)
    assert take(store, LATER) == {}


def test_two_successors_leave_one_live_which_answers_the_errors():
    with closing(new_store()) as one, closing(new_store()) as two:
        learn(one, "Install yaml", id="a", signals=failure("No module named 'yaml'"))
        take(two, export(one))
        learn(one, "Add PyYAML to the requirements", id="b", supersedes="a")
        learn(two, "Depend on ruamel instead", id="c", supersedes="a")
        take(one, export(two))
        take(two, export(one))
        for db in (one, two):
            assert live(db) == ["c"]
            assert rows(db, "SELECT lesson_id FROM lesson_errors") == [{"lesson_id": "c"}]
        take(one, fact("retired", "c"))
        assert live(one) == []


def test_an_erasure_takes_every_fact_in_any_order():
    secret = [lesson("b", "hunter2"), vote("b", "hunter2"), LATER.replace('"a"', '"b"')]
    results = set()
    for order in itertools.permutations([*secret, fact("erased", "b")]):
        with closing(new_store()) as db:
            for text in (lesson("a"), *order, superseded("a", "b")):
                take(db, text)
            results.add((export(db), *live(db)))
    ((text,),) = results
    assert [json.loads(each)["kind"] for each in text.splitlines()] == [
        "lesson",
        "superseded",
        "erased",
    ]


def test_invisible_characters_pass_neither_way(tmp_path):
    (one,) = team(tmp_path, 1)
    family = "👨\u200d👩\u200d👧"
    one.take(
        lesson("a", f"Be{HIDDEN} kind {family}", tags=[f"x{HIDDEN}"])
        + fact("edit", "a", created_at=TIME, field="tags", value=[f"y{HIDDEN}"])
        + fact("cue", "a", created_at=TIME, cue="guard", value=f"rm{HIDDEN}")
        + fact("author", "a", name=f"n{HIDDEN}")
        + LATER.replace("day", f"day{HIDDEN}").replace("mood", f"mood{HIDDEN}")
    )
    one.take(f"- Run{HIDDEN} the tests\n")
    assert HIDDEN[0] not in json.dumps(one.dump(), ensure_ascii=False)
    one.sql("UPDATE reflections SET lesson = lesson || ?", HIDDEN)
    for text in (one.export(), one.export("--format", "markdown")):
        assert HIDDEN[0] not in text
        assert f"Be kind {family}" in text


def test_a_remedys_lines_merge_to_the_greatest_counts_in_any_order():
    def remedy(fix, **counts):
        texts = {"fingerprint": "f", "error": "e", "command": "c", "fix": fix}
        return fact("remedy", "r", last_seen=TIME, **texts | counts)

    lines = [remedy("b", times_worked=3), remedy("c", times_failed=1), remedy("a")]
    for order in itertools.permutations(lines):
        with closing(new_store()) as db:
            db.execute("SELECT reflect_configure('share.remedies = true')")
            for text in order:
                take(db, text)
            assert take(db, "".join(lines)) == {}
            assert rows(db, "SELECT fix, times_worked, times_failed, is_quiet FROM remedies") == [
                {"fix": "a", "times_worked": 3, "times_failed": 1, "is_quiet": 0}
            ]


def act(generator, db, others):
    pick = generator.choice
    text = " ".join(generator.sample(WORDS, 2))
    known = live(db)
    chosen = pick(known) if known else None
    action = pick(["write", "sync", "sync"] * 2 + ["supersede", "edit", "tag", "cue", "vote"] * 2)
    if generator.random() < 0.08 and chosen:
        take(db, fact(pick(["retired", "erased"]), chosen))
    elif action == "write" or not chosen:
        learn(db, text, tags=[pick(WORDS)], signals=failure(f"no {pick(WORDS)}"))
    elif action == "sync":
        lines = export(pick(others)).splitlines()
        take(db, "\n".join(generator.sample(lines, generator.randint(len(lines) // 2, len(lines)))))
    elif action == "supersede":
        learn(db, f"{text} {generator.random()}", supersedes=chosen)
    elif action == "edit":
        db.execute(
            f"UPDATE lessons SET {pick(['lesson', 'task'])} = ? WHERE id = ?", [text, chosen]
        )
    elif action == "tag":
        db.execute("UPDATE lessons SET tags = ? WHERE id = ?", [pick(WORDS), chosen])
    elif action == "vote":
        db.execute("INSERT INTO votes (lesson_id, helpful) VALUES (?, ?)", [chosen, pick([0, 1])])
    elif not db.execute("DELETE FROM cues WHERE lesson_id = ? RETURNING 1", [chosen]).fetchall():
        db.execute("INSERT INTO cues VALUES (?, 'guard', ?)", [chosen, pick(WORDS)])


def state(db):
    queries = (
        "SELECT id, lesson, task, tags, confidence FROM lessons ORDER BY id",
        "SELECT * FROM cues WHERE lesson_id IN (SELECT id FROM lessons) ORDER BY 1, 2, 3",
    )
    return export(db), [rows(db, query) for query in queries]


@pytest.mark.parametrize("seed", range(6))
def test_any_order_of_work_and_syncs_converges(seed):
    generator = random.Random(seed)
    with ExitStack() as stack:
        *stores, newcomer = (stack.enter_context(closing(new_store())) for _ in range(4))
        for _ in range(90):
            act(generator, generator.choice(stores), stores)
        everything = [export(db) for db in stores]
        for db in stores:
            for text in generator.sample(everything, len(everything)):
                take(db, text)
        take(newcomer, export(stores[0]))
        assert live(newcomer)
        for db in stores:
            assert state(db) == state(newcomer)
