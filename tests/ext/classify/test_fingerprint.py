"""Which errors reflect_fingerprint takes for the same."""

import pytest
from support import failure, learn, value

UNWRAP = "called `Result::unwrap()` on an `Err` value: ParseIntError { kind: InvalidDigit }"


def fingerprint(db, message, code=None, test=None, evaluator="auto"):
    return value(db, "SELECT reflect_fingerprint(?, ?, ?, ?)", evaluator, message, code, test)


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        ("failed at {}: bad", "src/a.rs:12:5", "src/b.rs:140:17"),
        ("{}: error TS2304: Cannot find name 'a'.", "a.ts(1,2)", "lib/b.ts(30,4)"),
        ("cannot load /app/vite.config.ts.timestamp-{}.mjs", "1700000000001-3a", "1700000099999-f"),
        ("bad key in {}", "conf/app.yaml:3", "conf/app.yaml:41"),
        ("Expecting value: line {}", "1 column 1 (char 0)", "12 column 30 (char 415)"),
        ("Unexpected token ({})", "3:4", "17:20"),
        ("<Pool object at {}> is closed", "0x7f3a2c1b9d60", "0x10a4f2e80"),
        ("assert <Job object at {}> is None", "0x7f3a2c1b9d60", "0x7f11aa00bb10"),
        ("assert <MagicMock id='{}'> == 1", "140234567890123", "4385923472"),
        ("cannot cast com.a.User@{}", "1b6d3586", "4554617c"),
        ("thread 'main' ({}) panicked at a.rs:1:1:\nboom goes it", "4411", "98231"),
        ("thread 'main' ({}) has overflowed its stack", "4411", "98231"),
        ("goroutine {} [running] is stuck", "7", "1042"),
        ("worker crashed (pid={})", "311", "90210"),
        ("=={}==ERROR: AddressSanitizer: SEGV", "12", "34567"),
        ("(node:{}) Warning: leak", "12", "34567"),
        ("Exception in Thread-{} (run)", "1", "22"),
        (
            "no file '{}/a.toml'",
            "/tmp/pytest-of-al/pytest-3/test_a0",
            "/tmp/pytest-of-bo/pytest-41/test_a1",
        ),
        ("cannot open {}", "/tmp/tmpab_x1.json", "/tmp/tmp9zzq.json"),
        ("cannot open {}.", "/tmp/.tmpAbCdEf", "/var/folders/k1/x_9/T/.tmpQrStUv"),
        ("cannot open {}", "/tmp/run-ab12/out.txt", r"C:\Users\al\AppData\Local\Temp\x9\out.txt"),
        ("cannot import name 'a' from 'b' ({}/b.py)", "/home/al/app", "/srv/ci/tree"),
        ("lease ended at {}", "2026-03-14T09:26:53.589Z", "2026-04-01T17:00:01+02:00"),
        ("{} worker lost", "2026/03/14 09:26:53", "2026/03/15 11:00:00"),
        ("expired at {}", "1767225600", "1767229999.25"),
        (
            "no job {}",
            "3f2b8c1e-9d4a-4e6b-8a21-0c5d7e9f1a3b",
            "aa11bb22-0000-7000-8000-0123456789ab",
        ),
        ("cannot run deps/app-{}", "9f8e7d6c5b4a3f2e", "0a1b2c3d4e5f6a7b"),
        ("dial tcp 127.0.0.1:{}: refused", "41233", "58001"),
        ("gave up after {}", "1.52s", "980ms"),
        ("gave up after {}", "1m30.2s", "12 seconds"),
        ("AssertionError: took {}", "1.52s", "1.7s"),
        ("could not compile `shop` due to {}", "1 previous error", "12 previous errors"),
        ("Error: {} migrations are pending", "3", "12"),
        ("unused variable {}", "‘n’", "'n'"),
        ("a b{}c d", "\r\n   ", "\n"),
        ("{}assert 1 == 2", "AssertionError: ", "E   "),
    ],
)
def test_what_varies_between_runs_is_ignored(db, template, first, second):
    keys = [fingerprint(db, template.replace("{}", part)) for part in (first, second)]
    assert keys[0] == keys[1]


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        ("No module named '{}'", "yaml", "numpy"),
        ("assert {}", "1 == 2", "1 == 3"),
        ("assert {} == 0", "0xdeadbeef", "0xdeadbeee"),
        ("assert line == {}", "3", "4"),
        ("assert '{}' == ''", "5s", "6s"),
        ("assert '{}' == ''", "2026-03-14", "2026-03-15"),
        ("assert '{}' == ''", "12:30:00", "13:45:00"),
        ("server answered {}", "404", "500"),
        ("this function takes {} arguments", "2", "3"),
        ("connect ECONNREFUSED 127.0.0.1:{}", "5432", "6379"),
        ("connect to db.example.com:{} failed", "5432", "6379"),
        ("no file /tmp/run1/{}", "a.toml", "b.toml"),
        ("no file {}", "conf/a.toml", "data/a.toml"),
        ("no route {}", "/api/v1/users", "/api/v2/users"),
        ("Cannot find module '{}'", "./a/util.js", "./b/util.js"),
        ("{}: 'a'", "KeyError", "ValueError"),
        ("{}: odd", "TS1001", "TS1002"),
    ],
)
def test_different_errors_differ(db, template, first, second):
    assert fingerprint(db, template.format(first)) != fingerprint(db, template.format(second))


@pytest.mark.parametrize(
    ("code", "bare", "inside"),
    [
        ("E0382", "use of moved value", "error[E0382]: {}"),
        ("E0382", "use of moved value", "E0382: {}"),
        ("TS2304", "Cannot find name 'a'.", "a.ts:3:1 - error TS2304: {}"),
        ("F401", "`os` imported but unused", "a.py:1:8: F401 [*] {}"),
        ("assignment", "Incompatible types", "a.py:3: error: {}  [assignment]"),
        ("no-undef", "'a' is not defined", "{}  no-undef"),
        ("prefer-const", "'a' is never reassigned", "{} (prefer-const)"),
        ("react/jsx-key", "Missing key", "{} (react/jsx-key)"),
        ("clippy::ptr_arg", "writing `&Vec`", "clippy::ptr_arg: {}"),
        ("-Wunused-variable", "unused variable 'n'", "{} [-Werror=unused-variable]"),
        ("KeyError", "'a'", "KeyError: {}"),
    ],
)
def test_the_code_may_arrive_inside_the_message(db, code, bare, inside):
    message = inside.format(bare)
    assert fingerprint(db, bare, code) == fingerprint(db, message) == fingerprint(db, message, code)


@pytest.mark.parametrize(
    "message",
    [
        "assert False",
        "AssertionError",
        "AssertionError: the cache is stale",
        "assertion `left == right` failed\n  left: 1\n right: 2",
        "expect(received).toBe(expected)",
        "Sum() = 3, want 4",
        "expected 3 rows but got 4",
        "Failed: DID NOT RAISE <class 'ValueError'>",
        "explicit panic",
        "NotImplementedError",
        "Error: Test timed out in 5000ms.",
        "",
    ],
)
def test_a_message_that_says_nothing_by_itself_belongs_to_its_test(db, message):
    assert fingerprint(db, message, test="test_a") != fingerprint(db, message, test="test_b")


@pytest.mark.parametrize(
    "message",
    [UNWRAP, "ModuleNotFoundError: No module named 'yaml'", "KeyError: 'a'", "index out of bounds"],
)
def test_a_self_describing_error_is_the_same_in_any_test_and_tool(db, message):
    assert fingerprint(db, message, test="a") == fingerprint(db, message, None, "b", "junit")


def test_a_panic_reads_the_same_with_its_heading(db):
    heading = "thread 'tests::a' panicked at src/lib.rs:4:9:\n"
    assert fingerprint(db, heading + UNWRAP) == fingerprint(db, UNWRAP)
    failed = "assertion failed: ok"
    assert fingerprint(db, heading + failed) == fingerprint(db, failed, test="tests::a")


def test_stored_fingerprints_stay_valid(db):
    """Stores hold these keys, so a change here needs a migration."""
    assert fingerprint(db, UNWRAP) == "64a8e5a74ca310c7"
    assert fingerprint(db, None) is None


def test_a_lesson_whose_fingerprint_took_in_a_count_is_found_for_any_count(store):
    signals = failure("Error: 3 migrations are pending", fingerprint="0123456789abcdef")
    learn(store, "Run the migrations first", signals=signals)
    tied = value(store, "SELECT fingerprint FROM lesson_errors")
    assert tied == fingerprint(store, "Error: 12 migrations are pending")
