import time

import pytest
from command_support import Project
from mcp_client import Server
from support import BUILD, connect, learn, recalled, rows, value

SEMANTIC = "[storage]\nbackend = 'semantic'\n"
LESSON = "Release database connections when a test finishes"
TASK = "clean up after integration tests"
OTHER_WORDS = "postgres pool exhausted, sessions leaking in specs"


@pytest.fixture(autouse=True)
def model(private_home, monkeypatch):
    monkeypatch.setenv("REFLECT_MODEL", str(BUILD / "model"))


def configure(store, text=SEMANTIC):
    store.execute("SELECT reflect_configure(?)", (text,))


@pytest.mark.parametrize("fusion", ["weighted", "rrf"])
def test_meaning_finds_what_words_cannot(store, fusion):
    configure(store, f"{SEMANTIC}[semantic]\nfusion = '{fusion}'")
    learn(store, LESSON, TASK)
    learn(store, "Centre the logo with flexbox", "style the header")
    (found,) = rows(store, "SELECT lesson, score FROM reflect_recall(?)", OTHER_WORDS)
    assert found["lesson"] == LESSON
    assert 0 < found["score"] <= 1
    assert recalled(store, "how long do I boil an egg") == []
    configure(store, "[storage]\nbackend = 'sqlite'")
    assert recalled(store, OTHER_WORDS) == []


def test_vectors_come_later_and_leave_with_their_lesson(store):
    learn(store, LESSON, TASK)
    configure(store)
    assert (recalled(store, OTHER_WORDS), recalled(store, TASK)) == ([], [LESSON])
    assert [value(store, "SELECT reflect_backfill()") for _ in range(2)] == [1, 0]
    assert value(store, "SELECT model FROM lesson_vectors") == "all-MiniLM-L6-v2"
    assert recalled(store, OTHER_WORDS) == [LESSON]
    store.execute("DELETE FROM lessons")
    assert value(store, "SELECT count(*) FROM lesson_vectors") == 0
    assert recalled(store, OTHER_WORDS) == []


def test_a_rolled_back_vector_does_not_hide_the_next(store):
    configure(store)
    learn(store, "Quote shell variables")
    store.execute("BEGIN")
    learn(store, "Centre the logo")
    assert recalled(store, "logo") == ["Centre the logo"]
    store.execute("ROLLBACK")
    learn(store, LESSON, TASK)
    assert recalled(store, OTHER_WORDS) == [LESSON]


def test_the_nearest_of_many_vectors_is_found(store):
    store.execute(
        "INSERT INTO lessons (task, critique, lesson, outcome) WITH n(i) AS"
        " (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)"
        " SELECT '', '', i, 'failure' FROM n"
    )
    store.execute(
        "INSERT INTO lesson_vectors (lesson_seq, model, vector)"
        " SELECT seq, 'all-MiniLM-L6-v2', randomblob(384) FROM reflections"
    )
    configure(store)
    learn(store, "Repair the broken automobile")
    assert recalled(store, "fix a damaged car") == ["Repair the broken automobile"]


def test_an_idle_server_embeds_what_a_shell_stored(tmp_path):
    (tmp_path / "reflect.toml").write_text("[storage]\nbackend = 'ctxgraph'\npath = 'store.db'")
    shell = connect(tmp_path / "store.db")
    shell.execute("SELECT reflect_init()")
    learn(shell, LESSON, TASK)
    with Server(tmp_path) as server:
        server.request("tools/list")
        deadline = time.monotonic() + 60
        while not value(shell, "SELECT count(*) FROM lesson_vectors"):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert [found["lesson"] for found in server.recall(OTHER_WORDS)] == [LESSON]


def test_imported_rules_are_found_by_meaning_at_once(tmp_path):
    (tmp_path / "reflect.toml").write_text(SEMANTIC)
    (tmp_path / "AGENTS.md").write_text(f"# {TASK}\n\n- {LESSON}\n")
    project = Project(tmp_path)
    project.run("import", "AGENTS.md")
    assert LESSON in project.run("recall", OTHER_WORDS).stdout


def test_without_the_model_recall_uses_keywords_and_says_so(tmp_path):
    (tmp_path / "reflect.toml").write_text(SEMANTIC)
    with Server(tmp_path, {"REFLECT_MODEL": tmp_path / "model"}) as server:
        server.store(LESSON, TASK)
        result = server.call("recall_reflections", task=TASK)
        assert len(result["reflections"]) == 1
        assert "keyword" in result["note"]
        assert "reflect model" in result["note"]
        (tmp_path / "model").symlink_to(BUILD / "model")
        assert server.call("recall_reflections", task=TASK)["note"] is None
