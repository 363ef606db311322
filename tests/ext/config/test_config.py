"""What reflect.toml means, and how files are laid over each other."""

import re
import sqlite3

import pytest
from places import find, write
from support import ROOT, value

EVERY_KEY = (ROOT / "tests/fuzz/seeds/toml/config").read_text() + "# 日本語 🙂\n"
PATTERN = "[[patterns]]\nregex = '{}'\nid = '{}'\ncategory = 'custom'\n"


@pytest.fixture
def user_file(private_home):
    return private_home / ".config/reflect/reflect.toml"


def test_every_key_takes_effect(tmp_path, user_file):
    write(user_file, EVERY_KEY)
    found = find(tmp_path)
    expected = {
        "store": str(tmp_path / "data/lessons.db"),
        "is_semantic": True,
        "model": "~/model",
        "fusion": "rrf",
        "allow_commands": True,
        "default_limit": 3,
        "dedup_threshold": 0.8,
        "on_prompt": False,
        "warnings": [],
    }
    assert {key: found[key] for key in expected} == expected
    types = {"command": "mypy src", "timeout_secs": 90, "parser": "mypy"}
    assert found["evaluators"]["types"] == types


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, user_file, encoding):
    write(user_file, EVERY_KEY)
    clean = find(tmp_path)
    write(user_file, EVERY_KEY.replace("\n", "\r\n").encode(encoding))
    assert find(tmp_path) == clean


def test_the_manual_lists_the_built_in_evaluators(tmp_path):
    manual = (ROOT / "docs/configuration.md").read_text()
    listed = {
        name: {"command": command, "timeout_secs": int(seconds), "parser": None}
        for name, command, seconds in re.findall(
            r"^\| `(\w+)` \| `(.+)` \| (\d+) \|$", manual, re.M
        )
    }
    assert listed == find(tmp_path)["evaluators"]


def test_the_project_is_laid_over_the_user_key_by_key(tmp_path, user_file):
    built_in = find(tmp_path)["evaluators"]
    write(
        user_file, "recall.default_limit = 9\neval.own.command = 'a'\n" + PATTERN.format("u", "u")
    )
    project = "eval.pytest.timeout_secs = 5\neval.own.parser = 'auto'\n" + PATTERN.format("p", "p")
    write(tmp_path / "reflect.toml", project)
    found = find(tmp_path)
    assert found["default_limit"] == 9
    assert [pattern["id"] for pattern in found["patterns"]] == ["p", "u"]
    assert found["evaluators"] == built_in | {
        "pytest": built_in["pytest"] | {"timeout_secs": 5},
        "own": {"command": "a", "timeout_secs": 60, "parser": "auto"},
    }


def test_a_project_sets_neither_the_model_nor_allow_commands(tmp_path):
    write(tmp_path / "reflect.toml", EVERY_KEY)
    found = find(tmp_path)
    assert (found["error"], found["model"], found["allow_commands"]) == (None, None, False)
    assert "reflect.toml:5: semantic.model is ignored" in found["warnings"][0]
    assert "reflect.toml:8: security.allow_commands is ignored" in found["warnings"][1]


def test_a_named_file_is_the_only_one(tmp_path, user_file, private_home):
    write(user_file, "broken")
    write(tmp_path / "reflect.toml", "broken")
    write(private_home / "named.toml", "security.allow_commands = true")
    assert find(tmp_path, REFLECT_CONFIG="~/named.toml")["allow_commands"]
    assert "gone.toml, which does not exist" in find(tmp_path, REFLECT_CONFIG="gone.toml")["error"]


def test_xdg_config_home_comes_before_the_usual_folder(tmp_path, user_file):
    write(user_file, "recall.default_limit = 7")
    assert find(tmp_path, XDG_CONFIG_HOME=tmp_path / "xdg")["default_limit"] == 7
    write(tmp_path / "xdg/reflect/reflect.toml", "recall.default_limit = 8")
    assert find(tmp_path, XDG_CONFIG_HOME=tmp_path / "xdg")["default_limit"] == 8


def test_a_refused_file_changes_nothing(tmp_path):
    before = find(tmp_path)
    write(
        tmp_path / "reflect.toml", "recall.default_limit = 9\neval.tsc.command = 'x'\npatterns = 1"
    )
    after = find(tmp_path)
    assert after["error"].startswith(f"{tmp_path}/reflect.toml:3: ")
    assert (after["default_limit"], after["evaluators"]) == (5, before["evaluators"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("storage = 1", "1: storage must be a table"),
        ("[storage]\npath = 1", "2: storage.path must be a string"),
        ('[storage]\npath = "a\\u0000b"', "2: storage.path must be text that is not blank"),
        ("storage.backend = 'x'", '1: storage.backend must be "sqlite", "semantic" or "ctxgraph"'),
        ("recall.default_limit = 0", "1: recall.default_limit must be a whole number"),
        ("recall.dedup_threshold = 75", "1: recall.dedup_threshold must be a number from 0 to 1"),
        ("recall.dedup_threshold = nan", "1: recall.dedup_threshold must be a number"),
        ("recall.on_prompt = 'no'", "1: recall.on_prompt must be true or false"),
        ("\n[eval.new]\ntimeout_secs = 1", "2: eval.new needs a command"),
        ("[eval]\nnew = 'make'", "2: eval.new must be a table"),
        ("eval.tsc.command = ' '", "1: eval.tsc.command must be text that is not blank"),
        ("eval.tsc.parser = 'x'", '1: eval.tsc.parser must be "auto", "'),
        ('[eval."\\u001b"]', "1: an evaluator's name must be"),
        ("[patterns]", "1: write each pattern under [[patterns]]"),
        ("[[patterns]]\nregex = 'a'\nid = 'b'", "1: the pattern has no category"),
        (PATTERN.format("a(", "b"), "2: patterns.regex "),
        (PATTERN.format("a", "b" * 201), "3: patterns.id must be 1 to 200 bytes"),
        (PATTERN.format("a" * 20_000, "b"), "2: patterns.regex must be at most 16 KB"),
        (PATTERN.format("a", "b") * 1001, "1: more than 1000 patterns"),
        (
            "".join(f"eval.e{n}.command = 'x'\n" for n in range(1001)),
            "1: more than 1000 evaluators",
        ),
        ("\n#".encode("utf-16") + b"\x00\xd8", "2: not valid UTF-8"),
        ("[recall]".encode("utf-16-le"), "1: a NUL byte, as in UTF-16 without a byte order mark"),
    ],
    ids=range(22),
)
def test_a_bad_value_is_refused_with_its_line(db, text, message):
    with pytest.raises(sqlite3.OperationalError, match=re.escape(f"reflect_configure:{message}")):
        value(db, "SELECT reflect_configure(?)", text)


def test_sql_returns_the_new_warnings_and_applies_the_rest(db):
    classify = "SELECT reflect_classify('pytest', 'the flux is low')"
    assert value(db, classify) is None
    text = 'recall."a\\u001b[2J" = 1\n' + PATTERN.format("flux", "low-flux")
    warning = "reflect_configure:1: unknown key recall.a is ignored"
    assert value(db, "SELECT reflect_configure(?)", text) == warning
    assert value(db, classify) == "low-flux"
    assert value(db, "SELECT reflect_configure('')") == "ok"
    assert value(db, "SELECT reflect_configure(NULL)") is None
    many = "".join(f"k{number} = 1\n" for number in range(100))
    assert len(value(db, "SELECT reflect_configure(?)", many).splitlines()) == 21


def test_a_view_cannot_configure(db):
    db.execute("CREATE VIEW trap AS SELECT reflect_configure('')")
    with pytest.raises(sqlite3.OperationalError, match="unsafe use"):
        db.execute("SELECT * FROM trap")
