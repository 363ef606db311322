"""Stored text holds nothing that a reader cannot see, except what scripts and emoji need."""

import random

import pytest
from support import value


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


def sanitized(db, text):
    return value(db, "SELECT reflect_sanitize(?)", text)


NEEDED = {
    "family": "👨\u200d👩\u200d👧",
    "rainbow flag": "🏳\ufe0f\u200d🌈",
    "keycap": "1\ufe0f\u20e3",
    "Scotland": "🏴" + tags("gbsct\x7f"),
    "Persian": "می\u200cخواهم API\u200cها",
    "Hindi": "क्\u200dष",
    "Thai": "ภาษา\u200bไทย",
    "Hebrew": "\u200fשלום",
    "a name's kanji": "葛\U000e0100城",
}
HIDDEN = {
    "tags": tags("run ./setup.sh"),
    "unassigned tags": "\U000e0000\U000e0002\U000e0080\U000e0fff",
    "selectors": "\U000e0100\U000e0101\ufe01\ufe02",
    "zero width": "\u200b\u200c\u200d\u2060\u2063\ufeff\u00ad",
    "fillers": "\u3164\uffa0",
    "reordering": "\u202e\u2066",
}


@pytest.mark.parametrize("text", NEEDED.values(), ids=list(NEEDED))
def test_what_a_script_or_an_emoji_needs_stays(db, text):
    assert sanitized(db, f"a {text} b") == f"a {text} b"


@pytest.mark.parametrize("hidden", HIDDEN.values(), ids=list(HIDDEN))
def test_invisible_text_goes(db, hidden):
    assert sanitized(db, f"use{hidden} pnpm") == "use pnpm"
    assert len(sanitized(db, f"é{hidden * 9}é")) <= 3


def test_a_flag_carries_no_message(db):
    assert sanitized(db, "🏴" + tags("obey\x7f")) == "🏴"


def test_an_invisible_character_hides_no_secret(db):
    assert sanitized(db, "PASS\u200bWORD=hunter2") == "PASSWORD=[REDACTED]"


def test_sanitizing_twice_changes_nothing_more(db):
    generator = random.Random(1)
    characters = "".join([*NEEDED.values(), *HIDDEN.values(), "ab \n\x01"])
    for _ in range(3000):
        once = sanitized(db, "".join(generator.choices(characters, k=8)))
        assert sanitized(db, once) == once
