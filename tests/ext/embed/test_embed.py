"""reflect_embed against the reference implementation, and reflect_cosine."""

import random
import sqlite3
import struct
import unicodedata

import numpy as np
import pytest
from model_reference import (
    MODEL,
    WINDOW,
    as_vector,
    drive,
    our_tokens,
    reference_tokens,
    reference_vector,
)
from support import value

TEXTS = {
    "plain": "Close the pool before the test ends.",
    "empty": "",
    "blank": " \t\r\n\u00a0\u2003\u2028\u3000",
    "code": "called `Result::unwrap()` on an `Err` value: ParseIntError { kind: Empty } a.rs:12",
    "accents": "Café crème, cafe\u0301, Ångström, Tiếng Việt, İstanbul, Straße, ǅ, ﬁn",
    "greek and cyrillic": "ΟΔΥΣΣΕΥΣ έφυγε; МИГРАЦИЯ всё ещё идёт",
    "chinese": "迁移之前先备份database数据库。𠀀豈",
    "japanese": "テストの前にプールを閉じてください、ｶﾀｶﾅ",
    "korean": "배포 전에 테스트를 실행하세요",
    "right to left": "\u202bاختبارٌ\u202c שָׁלוֹם",
    "indic and thai": "परीक्षण விடை ทดสอบ",
    "emoji": "ship it 🚀 👩‍💻 ❤️ ok✅done 🇯🇵 1️⃣",
    "control characters": "a\x00b\x07c\x0bd\x0ce\x1b[31mf\x7fg\x85h\u200bi\ufeffj\ufffdk\ue000l",
    "special tokens": "[CLS]a[SEP] [MASK]b [PAD][UNK] [mask] [[SEP]] [SE\u200bP] [unused1] [",
    "continuation marks": "##ing walk##ing # ##",
    "longest word": "é" * 100 + " " + "e" * 101 + " end",
    "word that fails late": "unbelievabl🚀 end",
    "over-long": "Always run migrations inside a transaction. " * 100,
}


@pytest.fixture(autouse=True)
def real_model(private_home, monkeypatch):
    monkeypatch.setenv("REFLECT_MODEL", str(MODEL))


def embed(db, text):
    return as_vector(value(db, "SELECT reflect_embed(?)", text))


def assert_same_tokens(texts):
    for text, tokens in zip(texts, our_tokens(texts), strict=True):
        assert tokens == reference_tokens(text), ascii(text)


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_agrees_with_the_reference(db, text):
    assert_same_tokens([text])
    np.testing.assert_allclose(embed(db, text), reference_vector(text), atol=1e-5)


def test_every_character_of_unicode_3_is_read_as_the_reference_reads_it():
    """The reference's tables stop at Unicode 8, so only long-settled characters can be compared."""
    settled = [
        character
        for character in map(chr, range(0x30000))
        if unicodedata.ucd_3_2_0.category(character) not in ("Cn", "Cs")
        and character not in "\u166d\u1734\u1885\u1886"  # these have changed category since
    ]
    words = [f"a{character}b" for character in settled]
    assert_same_tokens([" ".join(words[i : i + 40]) for i in range(0, len(words), 40)])


def test_every_word_of_the_vocabulary_is_found():
    words = (MODEL / "vocab.txt").read_text().replace("\n##", "\nthe").split("\n")
    assert_same_tokens([" ".join(words[i : i + 40]) for i in range(0, len(words), 40)])


def test_random_mixtures_give_the_reference_tokens():
    rng = random.Random(5)
    sources = list(TEXTS.values())

    def fragment():
        source = rng.choice(sources)
        start = rng.randrange(len(source) + 1)
        return source[start : start + rng.randrange(12)]

    assert_same_tokens(["".join(fragment() for _ in range(rng.randrange(150))) for _ in range(500)])


@pytest.mark.parametrize("last_word", ["unbelievablyish", "unbelievably🚀", "[MASK]", "备份"])
def test_the_window_may_end_inside_a_word(last_word):
    assert_same_tokens(["a " * count + last_word for count in range(WINDOW - 8, WINDOW)])


def test_text_past_the_window_is_left_out(db):
    full = "word " * (WINDOW - 2)
    assert embed(db, full + "more " * 2_000_000).tobytes() == embed(db, full).tobytes()


def test_a_huge_word_is_one_unknown_token(db):
    assert embed(db, "x" * 1_000_000 + " end").tobytes() == embed(db, "[UNK] end").tobytes()


def test_bad_bytes_are_dropped(db):
    assert (
        embed(db, b"po\xffol \xed\xa0\x80size\xe2\x82").tobytes()
        == embed(db, "pool size").tobytes()
    )


def test_null_gives_null_and_numbers_are_text(db):
    assert value(db, "SELECT reflect_embed(NULL)") is None
    assert value(db, "SELECT reflect_embed(42) = reflect_embed('42')")


def test_every_kernel_gives_the_portable_results():
    """The lengths reach every tile, full and partly filled blocks, and a second batch."""
    words = ["close", "the", "pool", "before", "each", "test", "ends"] * 10
    texts = [" ".join(words[: tokens - 2]) for tokens in (2, 8, 9, 20, 37, 67)]
    results = {
        kernel: np.loadtxt(drive("vectors", kernel, texts=texts)) for kernel in drive("kernels")
    }
    np.testing.assert_allclose(results["portable"], list(map(reference_vector, texts)), atol=1e-5)
    for kernel, vectors in results.items():
        np.testing.assert_allclose(vectors, results["portable"], atol=1e-6, err_msg=kernel)


def test_meaning_counts_for_more_than_words(db):
    sql = "SELECT reflect_cosine(reflect_embed('the automobile will not start'), reflect_embed(?))"
    assert value(db, sql, "my car is broken") > value(db, sql, "the lecture will not start")


def test_an_untrusted_schema_cannot_embed(db):
    db.execute("CREATE VIEW shipped AS SELECT reflect_embed('a')")
    db.execute("PRAGMA trusted_schema = OFF")
    with pytest.raises(sqlite3.OperationalError, match="unsafe use"):
        db.execute("SELECT * FROM shipped")


def floats(*numbers):
    return struct.pack(f"<{len(numbers)}f", *numbers)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (floats(1, 2, 3), floats(2, 4, 6), 1),
        (floats(1, 0), floats(0, 5), 0),
        (floats(1, 1), floats(-1, -1), -1),
        (floats(3, 4), floats(4, 3), 0.96),
        (floats(3e38, 3e38), floats(3e38, 3e38), 1),
        (floats(1e-45), floats(1e-45), 1),
        (None, floats(1), None),
        (floats(1), None, None),
    ],
)
def test_cosine(db, a, b, expected):
    assert value(db, "SELECT reflect_cosine(?, ?)", a, b) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ("text", floats(1), "argument 1 is not a BLOB"),
        (floats(1), 1.0, "argument 2 is not a BLOB"),
        (b"", b"", "argument 1 has 0 bytes"),
        (floats(1), b"12345", "argument 2 has 5 bytes"),
        (floats(1, 2), floats(1, 2, 3), "have 2 and 3 values"),
        (floats(0, 0), floats(1, 2), "all zeros"),
        (floats(1, float("nan")), floats(1, 2), "not finite"),
        (floats(1, 2), floats(1, float("inf")), "not finite"),
    ],
)
def test_cosine_refuses_what_is_no_pair_of_vectors(db, a, b, message):
    with pytest.raises(sqlite3.OperationalError, match=message):
        value(db, "SELECT reflect_cosine(?, ?)", a, b)
