"""A forgotten lesson's words leave the file, the log and the indexes."""

import contextlib
import re

import pytest
from mcp_client import Server
from stores import (
    assert_sound,
    bytes_beside,
    column,
    lesson_arguments,
    made_up_words,
    plain,
    reflect,
    shell,
    store_in,
)
from support import BUILD, ROOT, connect, value

SEMANTIC = '[storage]\nbackend = "semantic"\n'


def write_private_lesson(server, seed):
    """A lesson with a word of its own in every field, and a second wording merged into it."""
    words = made_up_words(("private", seed), 11).split()
    task, critique, noun, tag, draft, message, test, summary, task2, critique2, tag2 = words
    errors = [{"message": f"KeyError: {message}", "test": test}]
    signals = [{"evaluator": "pytest", "passed": False, "summary": summary, "errors": errors}]
    lesson = f"Drain the {noun} queue before the worker stops"
    arguments = lesson_arguments(lesson, task=task, critique=critique, tags=[tag], signals=signals)
    id = server.call("reflect_on_output", **arguments, draft=f"{draft} " * 2000)["reflection_id"]
    merged = server.store(lesson + "!", task=task2, critique=critique2, tags=[tag2])
    assert merged["reflection_id"] == id
    server.call("rate_reflection", reflection_id=id, helpful=True)
    assert server.recall(task2)[0]["id"] == id
    return id, words


def traces(store, words):
    """The index drops the start that a word shares with the one before it."""
    content = bytes_beside(store)
    return [word for word in words if word[2:].encode() in content]


def add_others(server, seed, count):
    for index in range(count):
        server.store(made_up_words((seed, index)))


@pytest.mark.parametrize("others", [0, 3, 40])
def test_the_words_are_gone_while_another_server_is_open(tmp_path, others):
    store = store_in(tmp_path)
    with Server(tmp_path) as server, Server(tmp_path) as bystander:
        # Again and again, since what the index keeps depends on how it was last merged.
        for number in range(6):
            id, words = write_private_lesson(server, number)
            add_others(bystander, number, others if number % 2 == 0 else 0)
            assert bystander.recall(words[0])[0]["id"] == id
            assert traces(store, words) == words

            assert server.call("forget_reflection", reflection_id=id) == {"deleted": True}
            assert traces(store, words) == []
            assert bystander.recall(words[0]) == []
    assert column(store, "SELECT count(*) FROM lessons") == [3 * others]
    assert_sound(store)


def test_the_command_forgets_as_thoroughly(tmp_path):
    with Server(tmp_path) as server:
        id, words = write_private_lesson(server, 0)
        reflect(tmp_path, "forget", id)
        assert traces(store_in(tmp_path), words) == []


def test_the_index_does_not_grow_with_each_scrub():
    """Its structure record did under 'optimize', until SQLite took it for damaged."""
    size = "SELECT length(block) FROM reflections_fts_data WHERE id = 10"
    with contextlib.closing(connect()) as db:
        db.execute("SELECT reflect_init()")
        insert = "INSERT INTO lessons (id, task, critique, lesson, outcome) VALUES (?, 1, 2, ?, ?)"
        scrub = (ROOT / "sql" / "scrub.sql").read_text().replace("VACUUM;", "")
        for number in range(120):
            db.execute(insert, [f"kept {number}", made_up_words(number, 60), "failure"])
            db.execute(insert, ["gone", "Soon deleted", "failure"])
            db.executescript("DELETE FROM lessons WHERE id = 'gone';" + scrub)
        assert value(db, size) < 50


def test_the_vector_goes_too(tmp_path):
    (tmp_path / "reflect.toml").write_text(SEMANTIC)
    store = store_in(tmp_path)
    with Server(tmp_path, env={"REFLECT_MODEL": BUILD / "model"}) as server:
        id = server.store("Close the pool")["reflection_id"]
        with plain(store) as db:
            [(vector,)] = db.execute("SELECT vector FROM lesson_vectors").fetchall()
        assert vector.lower() in bytes_beside(store)
        server.call("forget_reflection", reflection_id=id)
        assert vector.lower() not in bytes_beside(store)


def test_a_reader_in_the_way_is_reported_and_a_second_call_finishes(tmp_path):
    store = store_in(tmp_path)
    with Server(tmp_path) as server:
        id, words = write_private_lesson(server, 0)
        with plain(store) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM reflections").fetchall()
            result = server.call("forget_reflection", reflection_id=id)
        assert result["deleted"] and "its words may remain" in result["warnings"][0]
        assert server.call("forget_reflection", reflection_id=id) == {"deleted": False}
        assert traces(store, words) == []


def test_the_documented_shell_steps(tmp_path):
    page = (ROOT / "docs" / "guarantees.md").read_text()
    [steps] = re.findall(r"<<'SQL'\n(PRAGMA trusted_schema.*?)\nSQL\n", page, re.S)
    store = store_in(tmp_path)
    with Server(tmp_path) as server:
        id, words = write_private_lesson(server, 0)
        add_others(server, 0, 20)
        # Debian's shell overwrites deleted rows by itself; most builds do not.
        shell(store, input="PRAGMA secure_delete = OFF;\n" + steps.replace("THE-ID", id))
        assert traces(store, words) == []
        assert server.call("get_reflection_stats")["total_reflections"] == 20
    assert_sound(store)
