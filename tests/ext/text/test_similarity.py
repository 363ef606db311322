"""reflect_similarity against the textbook algorithm, and reflect_confidence."""

import random
import sqlite3

import pytest
from support import value


def similarity(db, a, b):
    return value(db, "SELECT reflect_similarity(?, ?)", a, b)


def levenshtein(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
    return row[-1]


@pytest.mark.parametrize(
    "alphabet", ["ab", "abcdefgh \0", "aé日😀", range(0x4E00, 0x5000)], ids=len
)
def test_similarity_agrees_with_the_textbook_at_every_word_boundary(db, alphabet):
    letters = [chr(letter) if isinstance(letter, int) else letter for letter in alphabet]
    generator = random.Random(len(letters))
    for size in (1, 2, 63, 64, 65, 128, 129, 255, 256, 257, 320, 321, 520):
        a = "".join(generator.choices(letters, k=size))
        unrelated = "".join(generator.choices(letters, k=generator.randrange(300)))
        edited = "".join(generator.choice([x] * 9 + ["", x + letters[0]]) for x in a)
        for b in (unrelated, f"<{edited}>"):
            expected = 1 - levenshtein(a, b) / max(len(a), len(b))
            assert similarity(db, a, b) == similarity(db, b, a) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [("", "", 1), ("a", "", 0), ("café", "cafe", 0.75), (b"a\xff", "ab", 0.5), (None, "a", None)],
)
def test_similarity_at_the_edges(db, a, b, expected):
    assert similarity(db, a, b) == expected


def test_similarity_has_a_limit_in_characters(db):
    assert similarity(db, "é" * 100_000, "é" * 50_000) == 0.5
    for size in (100_001, 5_000_000):
        with pytest.raises(sqlite3.DataError, match="at most 100000 characters"):
            similarity(db, "a", "b" * size)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("0, 0", 0.5),
        ("2, 0", 0.75),
        ("'1', 2", 0.4),
        ("1, 0, 'clamped'", 0.5 + 1 / 3),
        ("9, 0, 'clamped'", 1),
        ("0, 9, 'clamped'", 0),
        ("NULL, 1", None),
    ],
)
def test_confidence(db, arguments, expected):
    assert value(db, f"SELECT reflect_confidence({arguments})") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("-1, 0", "validations"),
        ("0, 'x'", "contradictions"),
        ("1e999, 0", "validations"),
        ("1, 1, 'wilson'", "'clamped'"),
    ],
)
def test_confidence_names_a_bad_argument(db, arguments, named):
    with pytest.raises(sqlite3.OperationalError, match=named):
        value(db, f"SELECT reflect_confidence({arguments})")
