"""`reflect export --format markdown`, and the options of export."""

import pytest
from teammates import lesson, superseded, team, vote

HEADING = "## Lessons learned\n\n"


def test_the_best_live_lessons_come_first_and_once(tmp_path):
    (one,) = team(tmp_path, 1)
    names = {
        "a": "Proven",
        "b": "Untried",
        "c": "Doubted",
        "d": "Replaced",
        "e": "Proven",
        "f": " ",
    }
    one.take(
        "".join(lesson(name, text) for name, text in names.items())
        + vote("a", "1")
        + vote("c", "2", helpful=False)
        + superseded("d", "a")
    )
    first = HEADING + "- Proven (Task: a task)\n"
    assert one.export("--format", "markdown") == first + "- Untried (Task: a task)\n"
    assert one.export("--format", "markdown", "--limit", "1") == first


def test_a_stale_lesson_is_marked_and_the_mark_is_not_imported(tmp_path):
    (one,) = team(tmp_path, 1)
    script = one.folder / "build.sh"
    script.touch()
    assert one.run("add", "Run build.sh first").returncode == 0
    script.unlink()
    written = one.export("--format", "markdown")
    assert written == f"{HEADING}- Run build.sh first [may be stale: build.sh no longer exists]\n"
    one.take(written)
    assert one.export("--format", "markdown") == written


def test_twenty_are_listed_by_default(tmp_path):
    (one,) = team(tmp_path, 1)
    one.take("".join(lesson(str(number), f"Use port {number}") for number in range(30)))
    assert one.export("--format=markdown").count("\n- ") == 20


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Install @types/node, mail a@b.org", "Install `@types/node`, mail a@b.org"),
        ("If a < b && c > 2 * d, pay $5 [twice] ~now", None),
        ("<script>x</script> &amp;", "`<script>x</script>` `&amp;`"),
        ("![a](b) *c* __init__.py ~e~", "`![a](b)` `*c*` `__init__.py` `~e~`"),
        ("# One\n\n## Two\n```\n", r"\# One ## Two \`\`\`"),
        ("12. Read @notes.md.", r"12\. Read `@notes.md`."),
        ("--force on 1.5 is wrong", None),
        ("Call parse_date on `Vec<&str>`", None),
        ("\\`<b>` `<i>``", r"\\`<b>` \`\<i>\`\`"),
        ("Hide\U000e0041\U000e0042 this", "Hide this"),
        ("é" * 1001, "é" * 1000 + "…"),
        ("Read [the guide](a.md), [or not] now", "Read `[the guide](a.md)`, [or not] now"),
    ],
    ids=range(12),
)
def test_text_stays_text(tmp_path, text, written):
    (one,) = team(tmp_path, 1)
    one.take(lesson("a", text, task=""))
    assert one.export("--format", "markdown") == f"{HEADING}- {written or text}\n"


@pytest.mark.parametrize(
    "options",
    [
        "--format csv",
        "--limit 3",
        "--format markdown --json",
        "--format markdown --limit -1",
        "--format markdown --limit 3x",
    ],
)
def test_options_that_make_no_sense_are_misuse(tmp_path, options):
    (one,) = team(tmp_path, 1)
    done = one.run("export", *options.split())
    assert done.returncode == 2
    assert b"reflect export --help" in done.stderr
