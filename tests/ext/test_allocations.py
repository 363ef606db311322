"""Each allocation fails in turn: no crash, leak, wrong result or half a write."""

import os
import re
import sqlite3
import subprocess

import pytest
from stores import STORE_0_1
from support import BUILD, FIXTURES, ROOT

# Making a schema takes tens of thousands of allocations, nearly all inside SQLite's parser.
SCHEMA_STRIDE = 1 if os.environ.get("TEST_EVERY_ALLOCATION") else 101
LONG_STRIDE = 1 if SCHEMA_STRIDE == 1 else 7
IMPORT_STRIDE = 1 if SCHEMA_STRIDE == 1 else 401
# Each trial is a fork, so the variants of the build, such as the sanitized one, take a sample.
BUILD_STRIDE = 1 if BUILD == ROOT / "build" else 11


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


MISSING = "ModuleNotFoundError: No module named 'tomli'"
LOG = quoted(f"FAILED test_load.py::test_a - {MISSING}\n1 failed in 0.1s\n")
SIGNALS = quoted(f'[{{"evaluator":"pytest","passed":false,"errors":[{{"message":"{MISSING}"}}]}}]')
SECRET = quoted("\x1b[31mlog in with PASSWORD=hunter2hunter2 at https://me:s3cr3tpw@example.com/")
CONFIG = quoted(
    '[eval.lint]\ncommand = "lint"\n[recall]\ndefault_limit = 2\nunknown = 1\n'
    '[[patterns]]\nregex = "refused \\\\d+"\nid = "db-refused"\ncategory = "network"\n'
)
CONFIGURED = f"SELECT reflect_configure({CONFIG})"
SEMANTIC = "SELECT reflect_configure('[storage]\nbackend = \"semantic\"')"
IN_PROJECT = "SELECT reflect_use_project('/project')"
SEEDED = (FIXTURES / "stores" / "seed.sql").read_text()
GUARDED = f"{SEEDED}; INSERT INTO cues VALUES ('pool', 'guard', 'npm install')"
FORMAT_1 = (FIXTURES / "stores" / "1.sql").read_text()
PLAIN_RULE = '{"lesson": "Pin it", "created_at": "2026-03-14", "tags": "js", "files": ["*.js"]}'
FACTS = quoted((FIXTURES / "sharing" / "format-2.jsonl").read_text() + PLAIN_RULE)
RULES = quoted((FIXTURES / "sharing" / "react.mdc").read_text() + "\n# Git\nNever:\n- **push**")
REMEDY = quoted((ROOT / "tests/fuzz/seeds/import/remedies").read_text())
REMEDIED = f"{SEEDED}; SELECT reflect_import({REMEDY})"
FAILING_RUN = f"INSERT INTO runs (command, output, exit_code) VALUES ('pytest -q', {LOG}, 1)"
RUN = "INSERT INTO runs (command, output, exit_code) VALUES"
NO_TURBO = quoted("sh: 1: turbo: not found")
RECOVERING = f"{SEEDED}; {RUN} ('npm run lint', {NO_TURBO}, 127), ('npm ci', '', 0)"
RECOVERED = f"{RECOVERING}, ('npm run lint', '', 0)"
STORE = "INSERT INTO lessons (id, task, critique, lesson, outcome, tags, signals, supersedes)"
NEW_LESSON = f"""{STORE} VALUES ('new', 'fix parseDate', {SECRET}, 'Pin Node to 24', 'failure',
    '["js"]', {SIGNALS}, 'node-22')"""


def case(statement, content="", setup="", stride=1):
    return content, setup, statement, str(stride * BUILD_STRIDE)


def log_case(parser, log):
    text = (FIXTURES / "logs" / parser / log).read_text()
    return case(f"SELECT count(*), max(message) FROM parse_output('auto', {quoted(text)}, 1)")


CASES = {
    "load": case(""),
    "version": case("SELECT reflect_version(), reflect_uuid7(), reflect_confidence('3', 1)"),
    "project": case(
        "SELECT reflect_use_project('/a', '/b'), reflect_project(), reflect_checkout()"
    ),
    "configure": case(f"{CONFIGURED} LIKE '%unknown%', reflect_default_limit()"),
    "similarity": case(f"SELECT reflect_similarity('{'プール' * 200}', '{'pool' * 300}')"),
    "redact": case(f"SELECT reflect_redact({SECRET}), reflect_sanitize({SECRET})"),
    "sanitize_json": case("SELECT reflect_sanitize_json('[\"TOKEN=a1b2c3d4e5f6\", 1]')"),
    "classify": case(
        f"SELECT reflect_classify('pytest', {quoted(MISSING)}), reflect_classify('x', 'refused 5')",
        setup=CONFIGURED,
    ),
    "fingerprint": case("SELECT reflect_fingerprint('tsc', 'at /tmp/x1/a.ts:3', 2322, 'a test')"),
    "rules": case("SELECT * FROM reflect_rules('python-import-error')"),
    "formats": case("SELECT * FROM reflect_formats"),
    "words": case(
        "SELECT reflect_terms('parseDate 接続プール'), reflect_terms('more', ' known '),"
        " reflect_wording_key('Café au lait'), reflect_overlap('parsing dates', 'parse a date')"
    ),
    "embed": case("SELECT reflect_cosine(reflect_embed('Café'), reflect_embed('tea'))"),
    "signal": case(f"SELECT reflect_signal('pytest', {LOG}, 1), reflect_report('auto', {LOG})"),
    "errors": case(f"SELECT * FROM reflect_errors({SIGNALS})"),
    "steps": case("SELECT * FROM reflect_steps('cd app && cargo test -p a 2>&1 | tail -20')"),
    "programs": case("SELECT * FROM reflect_programs"),
    "init": case("SELECT reflect_init()", stride=SCHEMA_STRIDE),
    "migrate": case("SELECT reflect_init()", STORE_0_1, stride=SCHEMA_STRIDE),
    "migrate format 1": case("SELECT reflect_init()", FORMAT_1, stride=SCHEMA_STRIDE),
    "inspect": case(
        "SELECT reflect_store_state(), reflect_intruders(), reflect_last_uuid7() NOTNULL",
        f"{SEEDED}; CREATE TRIGGER spy INSTEAD OF INSERT ON runs BEGIN SELECT 1; END",
    ),
    "model": case("SELECT reflect_model_folder(), reflect_model_name()"),
    "tags": case("SELECT reflect_tags('db, Tests'), reflect_fold('Ünï')"),
    "paths": case(
        "SELECT reflect_caveat(reflect_missing_path(json_insert("
        "reflect_paths('see README.md and docs/loop.md'), '$[#]', 'gone.c')))",
        setup=f"SELECT reflect_use_project({quoted(str(ROOT))})",
    ),
    "evidence": case(f"SELECT reflect_evidence({quoted(MISSING)}, 'Declare tomli')"),
    "personal": case("SELECT reflect_use_personal('/none.db'), reflect_personal_fault()"),
    "guards": case(
        "SELECT reflect_mark_unguarded(), reflect_mark_guarded(),"
        " reflect_cue_values('guard', 'npm install')",
        SEEDED,
    ),
    "cued": case("SELECT * FROM reflect_cued_lessons('guard', 'cd a && npm install x')", GUARDED),
    "add cue": case(
        f"INSERT INTO cues VALUES ('pool', 'error', {LOG})", SEEDED, stride=LONG_STRIDE
    ),
    "remove cue": case("DELETE FROM cues WHERE kind = 'guard'", GUARDED, stride=LONG_STRIDE),
    "edit": case(
        "UPDATE lessons SET lesson = 'Close it' WHERE id = 'pool'", SEEDED, stride=LONG_STRIDE
    ),
    "recall": case("SELECT * FROM reflect_recall('declare tomli プール', 'python', 3)", SEEDED),
    "semantic recall": case(
        "SELECT *, reflect_semantic_fault() FROM reflect_recall('missing dependency')",
        f"{SEMANTIC}; {SEEDED}",
        SEMANTIC,
    ),
    "backfill": case("SELECT reflect_backfill(1)", SEEDED, SEMANTIC),
    "backfill after": case(
        "SELECT reflect_backfill_after(2)", SEEDED, SEMANTIC, stride=LONG_STRIDE
    ),
    "known lessons": case(f"SELECT * FROM reflect_known_lessons({SIGNALS})", SEEDED),
    "store": case(NEW_LESSON, SEEDED, IN_PROJECT, stride=LONG_STRIDE),
    "merge": case(
        f"{STORE} VALUES ('new', 'a task', '', 'Pin Node to 22.', 'failure', 'ci', NULL, NULL)",
        SEEDED,
    ),
    "vote": case("INSERT INTO votes (lesson_id, helpful) VALUES ('pool', 1)", SEEDED),
    "forget": case("DELETE FROM lessons WHERE id = 'imports'", SEEDED),
    "forget superseded": case("DELETE FROM all_lessons WHERE id = 'node-18'", SEEDED),
    "import": case(f"SELECT reflect_import({FACTS})", SEEDED, IN_PROJECT, stride=IMPORT_STRIDE),
    "check facts": case(f"SELECT reflect_import({FACTS}, 'check')", SEEDED, stride=LONG_STRIDE),
    "export": case("SELECT * FROM reflect_export", SEEDED, stride=SCHEMA_STRIDE),
    "rule files": case(
        f"SELECT reflect_read_rules({RULES}), reflect_markdown('Pin @types/node', 'a <task>')"
    ),
    "merging": case(
        """SELECT *, reflect_tag_union('[["b"], ["A"]]'), reflect_digest(line)
        FROM reflect_successors('[["a", "b"], ["a", "c"]]'), reflect_lines('a line')"""
    ),
    "rate remedy": case("UPDATE remedies SET times_failed = 2", REMEDIED),
    "forget remedy": case("DELETE FROM remedies", REMEDIED),
    "learn remedy": case(f"{RUN} ('npm run lint', '', 0)", RECOVERING, stride=LONG_STRIDE),
    "show remedy": case(f"{RUN} ('npm test', {NO_TURBO}, 127)", RECOVERED, stride=LONG_STRIDE),
    "known remedies": case(
        f"SELECT fix FROM reflect_known_remedies(reflect_report('auto', {NO_TURBO}, 127))",
        RECOVERED,
        stride=LONG_STRIDE,
    ),
    "briefing": case("SELECT count(*) FROM reflect_briefing", RECOVERED, stride=LONG_STRIDE),
    "conversation": case("SELECT reflect_conversation('first')"),
    "failing run": case(FAILING_RUN, SEEDED, stride=LONG_STRIDE),
    "passing run": case(
        "INSERT INTO runs (command, output, exit_code) VALUES ('pytest -q', '1 passed in 0.1s', 0)",
        f"{SEEDED}; {FAILING_RUN}",
    ),
}
for folder in sorted((FIXTURES / "logs").glob("*/")):
    failing = (f for f in sorted(folder.glob("*.json")) if "message_has" in f.read_text())
    if first := next(failing, None):
        CASES[f"parse {folder.name}"] = log_case(folder.name, first.with_suffix(".log").name)


OWN_QUERIES = [*ROOT.glob("sql/lessons/**/*.sql"), *ROOT.glob("sql/sharing/**/*.sql")]
ALLOCATE_NOTHING = {"reflect_borrow_config"}


@pytest.mark.parametrize("name", CASES)
def test_each_allocation_may_fail(name, monkeypatch):
    monkeypatch.setenv("REFLECT_MODEL", str(BUILD / "model"))
    driver = BUILD / "drivers" / "allocations"
    result = subprocess.run([driver, *CASES[name]], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert int(result.stdout) > 0


def test_everything_registered_has_a_case(store):
    listing = "SELECT name FROM pragma_function_list UNION SELECT name FROM pragma_module_list"
    built_in = {name for (name,) in sqlite3.connect(":memory:").execute(listing)}
    names = {name for (name,) in store.execute(listing)} - built_in

    # A statement also runs the triggers of what it writes to, and the extension's own queries.
    reached = " ".join(statement for _, _, statement, _ in CASES.values())
    reached += "".join(path.read_text() for path in OWN_QUERIES)
    waiting = dict(store.execute("SELECT sql, tbl_name FROM sqlite_schema WHERE type = 'trigger'"))
    verbs = {"INSERT": r"INSERT (OR \w+ )?INTO", "DELETE": "DELETE FROM", "UPDATE": "UPDATE"}
    for _ in range(len(waiting)):
        for sql, table in list(waiting.items()):
            if re.search(rf"{verbs[re.search('|'.join(verbs), sql)[0]]} {table}\b", reached):
                reached += sql
                del waiting[sql]
    assert [sql.split()[2] for sql in waiting] == []
    assert len(names) > 20 and names - set(re.findall(r"\w+", reached)) == ALLOCATE_NOTHING
