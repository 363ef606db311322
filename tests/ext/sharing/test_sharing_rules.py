"""`reflect import` of the rule files that a team already has."""

import json

import pytest
from support import FIXTURES, value
from teammates import team

AGENTS = FIXTURES / "sharing/AGENTS.md"
RULES = [
    ("Shop", "Every change needs a test that fails without it."),
    ("Testing", "Run `pytest -q` from the root, never from `tests/`."),
    ("Testing", "Never mock the database."),
    ("Git", "Never do these: commit to main"),
    ("Git", "Never do these: force-push: a shared branch"),
    ("Git", "Never do these: Skip naïve hooks"),
]
TEXT = AGENTS.read_text()
SAVED = {
    "plain": TEXT.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "powershell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "trailing-blanks": TEXT.replace("\n", " \t\n").encode(),
    "tabs": TEXT.replace("\n    ", "\n\t").replace("\n  -", "\n\t-").encode(),
    "no-final-newline": TEXT.rstrip().encode(),
}


def read(db, markdown):
    lines = value(db, "SELECT reflect_read_rules(?)", markdown).splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize("form", SAVED)
def test_items_and_short_paragraphs_are_rules_however_they_were_saved(db, form):
    assert [(rule["task"], rule["lesson"]) for rule in read(db, SAVED[form])] == RULES


@pytest.mark.parametrize(
    ("markdown", "lessons"),
    [
        ("word " * 101, []),
        ("````\n```\n- code\n```\n````\n- rule", ["rule"]),
        ("- Build with:\n  ~~~\n  make\n  ~~~\n- Test", ["Build with:", "Test"]),
        ("> - quoted rule\n\n• pasted rule", ["quoted rule", "pasted rule"]),
        ("- Match src/**/a and **/b <!-- why -->", ["Match src/**/a and **/b"]),
        ("- Pass **kwargs and **more, or \\*", ["Pass **kwargs and **more, or *"]),
        ("---\n\nA rule: keep it\n\n---", ["A rule: keep it"]),
        ("Before a commit:\n\n```\nmake\n```\n- Keep it short", ["Keep it short"]),
        ("Before a commit:\n\n    make\n\n- Keep it short", ["Keep it short"]),
        ("Ports:\n| a | b |\n|---|---|\n- Keep it short", ["Keep it short"]),
        ("Never:\n- push\n  ```\n  git push\n  ```\n- tag", ["Never: push", "Never: tag"]),
    ],
    ids=range(11),
)
def test_markup_is_told_from_rules(db, markdown, lessons):
    assert [rule["lesson"] for rule in read(db, markdown)] == lessons


@pytest.mark.parametrize(
    "setting",
    [
        "globs: *.{a,b}, c/**",
        'globs: ["*.{a,b}", "c/**"]',
        "globs: '*.{a,b},c/**'",
        "paths:\n  - '*.{a,b}'\n  - c/**\nother: x",
        "globs:\n---\n---\nglobs: *.{a,b}, c/**",
    ],
)
def test_globs_are_read_in_each_spelling(db, setting):
    (rule,) = read(db, f"---\n{setting}\n---\n- A rule")
    assert (rule["files"], rule["always"]) == (["*.{a,b}", "c/**"], False)


def test_importing_again_changes_nothing(tmp_path):
    one, two = team(tmp_path, 2)
    assert one.take(AGENTS) == {"lessons": len(RULES)}
    before = one.dump()
    assert one.take(AGENTS) == one.take(TEXT.replace("## Testing", "## Tests")) == {}
    assert one.take(one.export("--format", "markdown")) == {}
    assert one.dump() == before
    two.take(AGENTS)
    assert two.live() == one.live()
    one.sql("DELETE FROM lessons WHERE task = 'Git'")
    assert one.take(AGENTS) == {"forgotten": 3}


def test_a_rule_that_two_teammates_imported_was_not_written_twice(tmp_path):
    one, two = team(tmp_path, 2)
    one.take('{"lesson": "Use pnpm", "created_at": "2026-03-02"}')
    two.take('{"lesson": "Use pnpm", "created_at": "2026-03-01"}')
    earlier = two.export()
    two.take(one.export())
    one.take(earlier)
    assert one.export() == two.export() == earlier


def test_cursors_globs_become_cues_that_stay_removed(tmp_path):
    (one,) = team(tmp_path, 1)
    source = FIXTURES / "sharing/react.mdc"
    assert one.take(source) == {"lessons": 1, "cues": 2}
    for path in ("src/ui/button.tsx", "theme/dark.css"):
        cued = one.column("SELECT lesson FROM reflect_cued_lessons('files', ?)", path)
        assert cued == ["Use function components."]
    assert one.column("SELECT task FROM lessons") == ["React components"]
    one.sql("DELETE FROM cues")
    assert one.take(source) == {}


def test_a_dry_run_shows_the_rules_and_writes_nothing(tmp_path):
    (one,) = team(tmp_path, 1)
    rule = b"---\nalwaysApply: true\n---\n# Tools\n- Use pnpm\n"
    shown = "- Use pnpm (Task: Tools) [always]\nWould import 1 new lesson, 1 cue.\n"
    assert one.say("import", "--dry-run", "-", stdin=rule) == shown
    assert list(one.folder.iterdir()) == []
    one.take(AGENTS)
    before = one.dump()
    assert one.say("import", "--dry-run", "-", stdin=rule) == shown
    assert one.dump() == before


def test_plain_lines_need_only_a_lesson(tmp_path):
    (one,) = team(tmp_path, 1)
    one.write("mine", "Use pnpm")
    lines = '{"lesson": "Use pnpm", "guard": "npm"}\n{"lesson": "Pin it", "tags": "a, b", "x": 1}\n'
    assert one.take(lines * 2) == {"lessons": 1, "cues": 1}
    assert one.take(lines) == {}
    assert one.column("SELECT lesson_id FROM cues") == ["mine"]
    assert one.column("SELECT tags FROM lessons WHERE lesson = 'Pin it'") == ['["a","b"]']


def test_a_rule_file_that_is_not_unicode_is_refused_with_its_line(tmp_path):
    (one,) = team(tmp_path, 1)
    message = one.refusal("import", "-", stdin="# Rules\n- café\n".encode("cp1252"))
    assert "line 2: not valid UTF-8" in message
