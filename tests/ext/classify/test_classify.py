"""The rule pack, and how reflect_classify chooses among its rules."""

import json
import re
import subprocess
import tomllib

import pytest
from parse_support import report
from support import BUILD, ROOT, rows, value

EVALUATORS = {
    "rust": ["cargo_test"],
    "javascript": ["eslint", "tsc", "jest", "vitest", "node"],
    "java": ["maven"],
    "go": ["go_test"],
    "c": ["gcc"],
    "python": ["pytest", "python", "mypy", "ruff"],
    "ruby": ["ruby", "rspec"],
    "php": ["php", "phpunit"],
    "dotnet": ["dotnet", "dotnet_test"],
    "elixir": ["exunit", "mix"],
    "environment": [],
}
ANY_LANGUAGE = ["auto", "junit", "sarif", "generic", "my_check"]
RULES = [
    {"id": slug, "language": language, "codes": [], "regexes": [], "is_broad": False, **rule}
    for language in EVALUATORS
    for slug, rule in tomllib.loads((ROOT / f"sql/rules/{language}.toml").read_text()).items()
]


def classify(db, evaluator, message, code=None):
    return value(db, "SELECT reflect_classify(?, ?, ?)", evaluator, message, code)


def add_pattern(db, regex, slug="mine", evaluator=None):
    toml = f"[[patterns]]\nregex = '{regex}'\nid = '{slug}'\ncategory = 'infrastructure'\n"
    toml += f"evaluator = '{evaluator}'\n" if evaluator else ""
    db.execute("SELECT reflect_configure(?)", (toml,))


def test_the_extension_reads_the_pack_as_a_toml_reader_does(db):
    listed = rows(db, "SELECT * FROM reflect_rules")
    for rule in listed:
        rule.update(codes=json.loads(rule["codes"]), regexes=json.loads(rule["regexes"]))
    assert listed == RULES
    assert {path.stem for path in (ROOT / "sql/rules").iterdir()} == set(EVALUATORS)


def test_each_rule_is_found_by_its_slug(db):
    for rule in RULES:
        assert re.fullmatch(r"[a-z]+(-[a-z0-9]+)+", rule["id"])
        found = rows(db, "SELECT id, description FROM reflect_rules(?)", rule["id"])
        assert found == [{"id": rule["id"], "description": rule["description"]}]
    assert rows(db, "SELECT id FROM reflect_rules('rust-no-such-rule')") == []


def test_the_manual_lists_exactly_the_categories_in_use():
    section = (ROOT / "docs/rules.md").read_text().split("The categories are")[1].split(".")[0]
    assert set(re.findall(r"`(\w+)`", section)) == {rule["category"] for rule in RULES}


def test_assertions_are_broad():
    assert all(rule["is_broad"] for rule in RULES if rule["category"] == "assertion")


def test_each_example_is_classified_as_its_rule_by_every_evaluator_it_serves(db):
    wrong = [
        (rule["id"], evaluator, slug)
        for rule in RULES
        for evaluator in EVALUATORS[rule["language"]] + ANY_LANGUAGE
        if (slug := classify(db, evaluator, rule["example"])) != rule["id"]
    ]
    assert wrong == []


def test_each_code_leads_to_the_last_rule_that_lists_it(db):
    last = {(rule["language"], code): rule["id"] for rule in RULES for code in rule["codes"]}
    for (language, code), slug in last.items():
        evaluator = (EVALUATORS[language] or ["gcc"])[0]
        assert classify(db, evaluator, "words that no rule knows", code) == slug
        assert classify(db, evaluator, f"words that no rule knows  [{code}]") == slug


def test_the_index_agrees_with_trying_each_regex_in_turn():
    examples = [rule["example"] for rule in RULES]
    messages = examples + [text.upper() for text in examples] + [text[3:-3] for text in examples]
    messages += [f"{a}\n{b}" for a, b in zip(examples, reversed(examples), strict=True)]
    cases = json.dumps([{"evaluator": "auto", "message": text} for text in messages])
    done = subprocess.run(
        [BUILD / "drivers/rules_in_turn", "compare"], input=cases, text=True, capture_output=True
    )
    assert (done.returncode, done.stdout) == (0, f"{len(messages)} agree\n")


@pytest.mark.parametrize(
    ("evaluator", "message", "code", "slug", "category"),
    [
        (
            "cargo_test",
            "called Result::unwrap() on an Err value",
            None,
            "rust-unwrap-on-parse",
            "error_handling",
        ),
        ("cargo_test", "index out of bounds", None, "rust-index-oob", "bounds_check"),
        ("cargo_test", "expected u32, found String", None, "rust-type-mismatch", "type_error"),
        ("cargo_test", "use of moved value: `a`", None, "rust-use-after-move", "ownership"),
        (
            "pytest",
            "AssertionError: assert 'KeyError' in log",
            None,
            "python-assertion-error",
            "assertion",
        ),
        (
            "pytest",
            "TypeError: f() takes 1 positional argument but 2 were given",
            None,
            "python-type-error-args",
            "type_error",
        ),
        (
            "pytest",
            "ImportError: cannot import name 'a' from 'b'",
            None,
            "python-import-error",
            "import",
        ),
        ("eslint", "'a' is unused", "@typescript-eslint/no-unused-vars", "js-unused-vars", "lint"),
        ("eslint", "no", "@typescript-eslint/no-explicit-any", "ts-no-explicit-any", "type_safety"),
        ("tsc", "a.ts(1,7): error TS2322: wrong", None, "ts-type-not-assignable", "type_error"),
        ("tsc", "see TS2304 above", None, "ts-cannot-find-name", "reference"),
    ],
)
def test_slugs_of_version_0_1_keep_their_meaning(db, evaluator, message, code, slug, category):
    assert classify(db, evaluator, message, code) == slug
    assert value(db, "SELECT category FROM reflect_rules(?)", slug) == category


@pytest.mark.parametrize(
    ("evaluator", "message", "code", "slug"),
    [
        (
            "tsc",
            "Argument\n  Type 'a' is not assignable to type 'b'.",
            "TS2345",
            "ts-argument-type",
        ),
        ("cargo_test", "`Rc<u8>` cannot be sent between threads safely", "E0277", "rust-not-send"),
        ("cargo_test", "x", "clippy::needless-return", "rust-needless-return"),
        ("gcc", "a.c:1:2: error: x [-Werror=format=]", None, "c-format-string"),
        ("gcc", "x [-Werror,-Wunused-variable]", None, "c-unused"),
        ("gcc", "‘n’ undeclared (first use in this function)", None, "c-undeclared-identifier"),
        ("pytest", "'name'", "KeyError", "python-key-error"),
        ("pytest", "E       KeyError: 'name'", None, "python-key-error"),
        ("pytest", "ConnectionRefusedError: [Errno 111]", None, "env-connection-refused"),
        ("python", "  File 'a.py', line 1\n" * 900 + "KeyError: 1", None, "python-key-error"),
        ("cargo_test", "odd", "E0999", "rust-e0999"),
        ("auto", "error[E0999]: odd", None, "rust-e0999"),
        ("tsc", "TS9999: odd", None, "tsc-ts9999"),
        ("eslint", "odd", "@acme/no_Foo", "js-acme-no-foo"),
        ("pytest", "app.errors.HTTPQuotaError: odd", None, "python-http-quota-error"),
        ("sarif", "odd", "SEC-12", "code-sec-12"),
        ("pytest", "use of moved value: `a`", None, None),
        ("auto", "something went wrong", None, None),
        ("pytest", "RuntimeError: something went wrong", None, None),
        ("auto", "", "!!", None),
        ("auto", None, "E0382", None),
    ],
    ids=lambda part: str(part)[:30],
)
def test_choice_of_slug(db, evaluator, message, code, slug):
    assert classify(db, evaluator, message, code) == slug


def test_no_built_in_regex_runs_out_of_steps_on_repetitive_text(db):
    for rule in RULES:
        text = (rule["example"][:-4] + " ") * 200
        assert classify(db, "auto", f"{text}\n{rule['example']}") is not None


def test_a_custom_pattern_comes_first_and_keeps_to_its_evaluator(db):
    assert classify(db, "cargo_test", "connection refused") == "env-connection-refused"
    add_pattern(db, "connection refused", evaluator="cargo_test")
    assert classify(db, "cargo_test", "connection refused") == "mine"
    assert classify(db, "pytest", "connection refused") == "env-connection-refused"


def test_a_custom_pattern_sees_the_code_and_damaged_text(db):
    add_pattern(db, r"^X12\b|café \w+$")
    assert classify(db, "auto", "odd", "X12") == "mine"
    assert classify(db, "gcc", b"\xff " + "café é".encode()) == "mine"
    assert classify(db, "gcc", "odd", "X123") == "c-x123"


@pytest.mark.parametrize("calls_before", [0, 100])
@pytest.mark.parametrize("regex", [r"(a+)+$", r"\w*\w*\w*[0-9]"])
def test_a_runaway_custom_regex_is_skipped_with_a_warning(db, regex, calls_before):
    add_pattern(db, regex, slug="runaway")
    for _ in range(calls_before):
        assert classify(db, "auto", "aa1 aa") == "runaway"
    assert classify(db, "auto", "a" * 3000 + "!") is None
    found = report(db, "auto", "a.c:1:2: error: " + "a" * 990 + "!\na.c:2:2: error: aa1 aa")
    assert [error["pattern_id"] for error in found["errors"]] == [None, "runaway"]
    assert re.search("'runaway' was skipped.*limit", found["summary"])
    assert classify(db, "auto", "aa1 aa") == "runaway"
