import json
import subprocess

import pytest
from mcp_client import Server
from support import ROOT, failure

LESSON = {"task": "t", "critique": "c", "lesson": "Advice", "outcome": "failure"}
MISSING = "ModuleNotFoundError: No module named 'yaml'"


def size_on_the_wire(message):
    return len(json.dumps(message, separators=(",", ":"), ensure_ascii=False).encode())


def test_every_tool_has_a_flat_schema_a_script_and_docs(server):
    listing = server.request("tools/list")
    assert size_on_the_wire(listing) < 6000
    tools = listing["result"]["tools"]
    assert len(tools) == 8
    manual = (ROOT / "docs/tools.md").read_text()
    for tool in tools:
        assert (ROOT / f"sql/tools/{tool['name']}.sql").exists()
        section = manual.split(f"## `{tool['name']}`")[1].split("\n## ")[0]
        for name, schema in tool["inputSchema"]["properties"].items():
            assert f"`{name}`" in section
            assert isinstance(schema["type"], str)
            assert (schema["type"] == "array") == ("items" in schema)
    reading = [tool["name"] for tool in tools if tool["annotations"]["readOnlyHint"]]
    assert reading == ["recall_reflections", "get_error_patterns", "get_reflection_stats"]


def test_only_a_write_creates_the_store(server, tmp_path):
    assert server.recall("anything") == []
    assert server.call("get_error_patterns") == {"patterns": []}
    assert server.call("get_reflection_stats")["total_reflections"] == 0
    assert server.call("forget_reflection", reflection_id="nobody") == {"deleted": False}
    assert server.call("evaluate_output", output="fine", exit_code=0)["signals"][0]["passed"]
    assert "no lesson" in server.refusal("rate_reflection", reflection_id="nobody", helpful=True)
    assert list(tmp_path.iterdir()) == []
    server.store("Advice")
    assert (tmp_path / ".reflect/reflect.db").stat().st_mode & 0o777 == 0o600


def test_a_lesson_is_stored_rated_recalled_and_forgotten(server):
    arguments = {**LESSON, "task": "load settings", "draft": "import yaml", "tags": ["python"]}
    first = server.call("reflect_on_output", signals=failure(MISSING), **arguments)
    lesson = first["reflection_id"]
    assert server.call("reflect_on_output", signals=failure(MISSING), **arguments) == {
        "reflection_id": lesson,
        "pattern_id": "python-import-error",
        "pattern_occurrences": 2,
        "is_duplicate": True,
        "confidence": 0.5,
        "similar": [],
        "tied_to": MISSING,
        "cues": [],
        "note": None,
    }
    rating = server.call("rate_reflection", reflection_id=lesson, helpful=False)
    assert rating == {
        "confidence": pytest.approx(1 / 3),
        "validation_count": 0,
        "contradiction_count": 1,
    }

    (brief,) = server.recall("load the settings")
    assert (brief["draft"], brief["error_signals"], brief["last_recalled"]) == ("", [], None)
    (full,) = server.recall("load the settings", full=True)
    assert (full["draft"], len(full["error_signals"])) == ("import yaml", 1)
    assert full["last_recalled"]

    assert server.call("forget_reflection", reflection_id=lesson) == {"deleted": True}
    assert server.recall("load the settings") == []


def test_similar_names_the_lesson_to_supersede(server):
    old = server.store("Install with npm")["reflection_id"]
    assert server.store("Install with pnpm")["similar"] == [
        {"id": old, "lesson": "Install with npm"}
    ]
    assert server.store("Install with pnpm", supersedes=old)["is_duplicate"]
    assert [found["lesson"] for found in server.recall("install")] == ["Install with pnpm"]


def test_an_error_brings_its_lesson_first(server):
    server.store("Settings live in one file", "load settings")
    server.call("reflect_on_output", signals=failure(MISSING), **LESSON)
    log = f'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n{MISSING}\n'
    for error in (MISSING, log):
        found = server.recall("load settings", error=error)
        assert [each["lesson"] for each in found] == ["Advice", "Settings live in one file"]
    known = server.call("evaluate_output", output=log, exit_code=1)["known_lessons"]
    assert [each["lesson"] for each in known] == ["Advice"]


def test_only_patterns_that_bear_on_the_task_are_watched(server):
    def watched(task, **arguments):
        result = server.call("recall_reflections", task=task, **arguments)
        return [pattern["id"] for pattern in result["patterns_to_watch"]]

    arguments = {**LESSON, "task": "load settings", "tags": ["config"]}
    server.call("reflect_on_output", signals=failure(MISSING), **arguments)
    assert watched("load settings") == []
    server.call("reflect_on_output", signals=failure(MISSING), **arguments)
    assert watched("load settings") == watched("sort the imports") == ["python-import-error"]
    assert watched("x", tags=["Python"]) == watched("x", tags=["config"]) == ["python-import-error"]
    assert watched("centre the logo, fix the error", tags=["css"]) == []


def test_patterns_are_filtered(server):
    for message in (MISSING, MISSING, "assert 1 == 2"):
        server.call("reflect_on_output", signals=failure(message), **LESSON)

    def ids(**arguments):
        return [each["id"] for each in server.call("get_error_patterns", **arguments)["patterns"]]

    assert ids() == ["python-import-error", "python-assertion-error"]
    assert ids(limit=1) == ids(min_occurrences="2") == ["python-import-error"]
    assert ids(category="assertion") == ["python-assertion-error"]


def test_missing_tags_are_owned_up_to(server):
    server.store("Close the pool", tags=["go"])
    assert server.call("recall_reflections", task="pool", tags=["GO"])["note"] is None
    result = server.call("recall_reflections", task="pool", tags=["rust"])
    assert (len(result["reflections"]), "tags" in result["note"]) == (1, True)


@pytest.mark.parametrize("tags", [["a", "b"], '["a","b"]', "a,b", " a , b "])
def test_garbled_arguments_are_understood(server, tags):
    signals = json.dumps(failure(MISSING))
    arguments = {**LESSON, "outcome": "Failure", "draft": None, "supersedes": None}
    stored = server.call("reflect_on_output", tags=tags, signals=signals, **arguments)
    assert stored["pattern_id"] == "python-import-error"
    (found,) = server.recall("advice", limit="1", full="true", tags=None, scope="Project")
    assert (found["tags"], found["outcome"]) == (["a", "b"], "failure")


@pytest.mark.parametrize(
    ("tool", "arguments", "complaint"),
    [
        ("store_reflection", {**LESSON, "lesson": None}, "lesson is required"),
        ("store_reflection", {**LESSON, "task": 5}, "task must be a string"),
        ("store_reflection", {**LESSON, "outcome": "ok"}, "success|failure|partial"),
        ("store_reflection", {**LESSON, "tags": [1]}, "tags must be an array of strings"),
        ("store_reflection", {**LESSON, "tags": '["a"'}, "tags must be an array of strings"),
        ("reflect_on_output", {**LESSON, "signals": "oops"}, "signals must be an array"),
        ("reflect_on_output", {**LESSON, "signals": [{}]}, "signals[0]"),
        ("recall_reflections", {"task": "t", "limit": -1}, "limit must be"),
        ("recall_reflections", {"task": "t", "limit": 1.5}, "limit must be"),
        ("rate_reflection", {"reflection_id": "x", "helpful": "maybe"}, "true or false"),
        ("evaluate_output", {}, "pass output to parse, or evaluators"),
        ("evaluate_output", {"output": "", "evaluators": ["tsc", "pytest"]}, "at most 1"),
        ("evaluate_output", {"output": "", "evaluators": ["cobol"]}, "junit"),
    ],
)
def test_a_bad_argument_is_named_with_its_fix(server, tool, arguments, complaint):
    assert complaint in server.refusal(tool, **arguments)


def test_an_unknown_argument_or_key_gets_a_warning(server, tmp_path):
    assert "'tag'" in server.store("Advice", tag="rust")["warnings"][0]
    (tmp_path / "reflect.toml").write_text("[recall]\ndefault_limt = 1")
    assert "default_limt" in server.call("get_reflection_stats")["warnings"][0]


def test_a_broken_config_is_reported_until_it_is_mended(tmp_path):
    (tmp_path / "reflect.toml").write_text("[recall]\ndefault_limit = = 1")
    with Server(tmp_path) as server:
        assert "reflect.toml:2" in server.refusal("get_reflection_stats")
        (tmp_path / "reflect.toml").write_text("[recall]\ndefault_limit = 1")
        server.store("Install with npm")
        server.store("Install with pnpm")
        assert len(server.recall("install")) == 1


def test_long_lessons_fit_the_budget_unless_asked_for_in_full(server):
    for number in range(6):
        text = f'{number} "pool" é\n' * 2000
        server.store(text, f"close the pool {text}", critique=text, tags=list(map(str, range(90))))
    reply = server.request("tools/call", name="recall_reflections", arguments={"task": "pool"})
    assert size_on_the_wire(reply) < 8192
    result = json.loads(reply["result"]["content"][0]["text"])
    assert len(result["reflections"]) + result["omitted"].get("reflections", 0) == 5
    assert result["omitted"]["text_bytes"] > 0
    assert len(server.recall("pool", full=True)[0]["lesson"]) == len(text)


def test_a_shortened_signal_keeps_its_errors_before_its_warnings(server):
    lines = [f"a.c:{line}:1: warning: unused variable 'v{line}'" for line in range(1, 900)]
    output = "\n".join([*lines, "a.c:999:1: error: 'x' undeclared"])
    result = server.call("evaluate_output", output=output, evaluators=["gcc"])
    assert size_on_the_wire(result) < 8192
    (signal,) = result["signals"]
    assert (signal["passed"], signal["errors"][0]["line"]) == (False, 999)
    assert len(signal["errors"]) + result["omitted"]["errors"] == 900


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *words], check=True, capture_output=True)


def test_a_linked_worktree_tests_itself_and_shares_the_lessons(tmp_path):
    main, linked = tmp_path / "main", tmp_path / "linked"
    git(tmp_path, "init", "main")
    (main / "reflect.toml").write_text("[eval.marked]\ncommand = 'test -e mark'")
    git(main, "add", ".")
    git(main, "commit", "-m", "Start")
    git(main, "worktree", "add", linked)
    (linked / "mark").mkdir()
    with Server(main) as in_main, Server(linked / "mark") as in_linked:
        in_main.store("Close the pool")
        assert len(in_linked.recall("pool", scope="project")) == 1
        for server, passes in ((in_main, False), (in_linked, True)):
            result = server.call("evaluate_output", evaluators=["marked"])
            assert result["signals"][0]["passed"] is passes
    assert not (linked / ".reflect").exists()


def test_two_projects_of_one_name_share_a_file_but_not_an_identity(tmp_path):
    shared = {"REFLECT_DB": tmp_path / "shared.db"}
    for owner in ("a", "b"):
        git(tmp_path, "init", f"{owner}/app")
    with Server(tmp_path / "a/app", shared) as ours, Server(tmp_path / "b/app", shared) as theirs:
        theirs.store("Close the pool", "pool")
        ours.store("Size the pool by the number of cores")
        found = [(each["project"], each["is_other_project"]) for each in ours.recall("pool")]
        assert found == [(str(tmp_path / "a/app"), False), (str(tmp_path / "b/app"), True)]
        assert len(ours.recall("pool", scope="project")) == 1


def test_a_moved_project_keeps_its_lessons(tmp_path):
    (tmp_path / "before").mkdir()
    with Server(tmp_path / "before") as server:
        server.store("Close the pool")
    (tmp_path / "before").rename(tmp_path / "after")
    with Server(tmp_path / "after") as server:
        assert len(server.recall("pool", scope="project")) == 1


def fail_with(server, message):
    log = f'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n{message}\n'
    return server.call("evaluate_output", output=log, exit_code=1)


@pytest.mark.parametrize(
    ("lesson", "is_tied"),
    [
        ("Always pass --region when you deploy", False),
        ("Keep the deploy module small", False),
        ("Keep a module named as its class", False),
        ("No module named 'toml' means: use tomllib", False),
        ("The package is dateutil, not dateutils2", True),
        ("Pin dateutils2==1.0", True),
        ("Load dateutils2.parser lazily", True),
        ("Commit config.dateutils2", False),
        ("dateutils2's wheel must be built first", True),
        ("ModuleNotFoundError means that the venv is off", True),
    ],
)
def test_a_lesson_is_tied_to_an_error_only_on_evidence(server, lesson, is_tied):
    message = MISSING.replace("yaml", "dateutils2")
    fail_with(server, message)
    result = server.call("reflect_on_output", **{**LESSON, "lesson": lesson})
    assert result["tied_to"] == (message if is_tied else None)
    assert ("no error" in str(result["note"])) != is_tied
    assert len(fail_with(server, message)["known_lessons"]) == is_tied


@pytest.mark.parametrize(
    ("lesson", "is_tied"), [("Run corepack enable to get pnpm", True), ("Prefer bash to sh", False)]
)
def test_a_word_between_colons_is_a_name(server, lesson, is_tied):
    server.call("evaluate_output", output="bash: pnpm: command not found\n", exit_code=127)
    result = server.call("reflect_on_output", **{**LESSON, "lesson": lesson})
    assert bool(result["tied_to"]) == is_tied


@pytest.mark.parametrize(
    ("error", "lesson", "is_tied"),
    [
        ("database is locked", "Back up the database before you deploy", False),
        ("database is locked", "Close the cursor, or the database stays locked", True),
        ("Cannot read properties of undefined (reading 'map')", "Read properties lazily", False),
        ("permission denied on the Docker daemon socket", "Start the Docker daemon first", True),
    ],
)
def test_one_word_or_two_stock_words_are_no_evidence(server, error, lesson, is_tied):
    fail_with(server, f"Exception: {error}")
    result = server.call("reflect_on_output", **{**LESSON, "lesson": lesson})
    assert bool(result["tied_to"]) == is_tied


NO_PACKAGE = "a.ts(3,1): error TS2307: Cannot find module '@shop/db' or its type declarations."
REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432"


@pytest.mark.parametrize(
    ("output", "lesson", "is_tied"),
    [
        (NO_PACKAGE, "On TS2307, compile the workspace first", True),
        (NO_PACKAGE, "TS2307: Cannot find module 'vue' means: add the shim", False),
        (REFUSED, "ECONNREFUSED means that postgres is down", True),
        (REFUSED, "Send CONNECT to the proxy", False),
    ],
)
def test_an_errors_code_is_evidence(server, output, lesson, is_tied):
    server.call("evaluate_output", output=output, exit_code=1)
    result = server.call("reflect_on_output", **{**LESSON, "lesson": lesson})
    assert bool(result["tied_to"]) == is_tied


def test_a_second_lesson_for_an_error_needs_its_name(server):
    fail_with(server, MISSING)
    lessons = ["Install yaml", "ModuleNotFoundError is rare", "Pin yaml in the lock file"]
    results = [server.call("reflect_on_output", **{**LESSON, "lesson": each}) for each in lessons]
    assert [each["tied_to"] for each in results] == [MISSING, None, MISSING]


def test_an_error_recalls_what_the_hook_would_show(server):
    server.store("Start redis with docker compose before the integration tests")
    error = "redis connection refused in integration suite after timeout"
    (found,) = server.call("recall_reflections", task="", error=error)["reflections"]
    assert found["relevance_score"] < 0.6


def test_a_lesson_that_quotes_an_error_is_not_recalled_for_another_name(server):
    server.store("No module named 'yaml' means: install PyYAML")
    assert len(server.recall("", error=MISSING)) == 1
    assert server.recall("", error=MISSING.replace("yaml", "numpy")) == []


@pytest.mark.parametrize("tool", ["reflect_on_output", "store_reflection"])
def test_the_storing_tools_take_cues_and_an_incident(server, tool):
    fail_with(server, MISSING)
    assert "incident: none has" in server.refusal(tool, incident=2, **LESSON)
    cues = {"files": "*.{c,h}", "guard": ["rm -rf"], "always": True}
    result = server.call(tool, incident="1", **cues, **LESSON)
    assert result["tied_to"] == MISSING
    assert [cue["value"] for cue in result["cues"]] == ["", "*.{c,h}", "rm -rf"]
    short = result["reflection_id"][-8:]
    changes = {"lesson": "Better", "supersedes": short, "always": False, "error": "KeyError: 'id'"}
    result = server.call(tool, **{**LESSON, **changes})
    assert (result["tied_to"], len(result["cues"])) == ("KeyError: 'id'", 2)


def test_a_tool_takes_a_short_id_but_no_shorter_part(server):
    lesson = server.store("Advice")["reflection_id"]
    assert server.call("forget_reflection", reflection_id=lesson[-3:]) == {"deleted": False}
    assert server.call("rate_reflection", reflection_id=lesson[-8:], helpful=True)
    assert server.call("forget_reflection", reflection_id=lesson[-8:]) == {"deleted": True}
