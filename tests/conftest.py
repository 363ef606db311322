import os

import pytest
from mcp_client import Server
from support import connect


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keeps every test away from the user's own config, store and agent settings."""
    real_home = os.path.expanduser("~")
    for name, folder in (("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")):
        monkeypatch.setenv(name, os.environ.get(name, os.path.join(real_home, folder)))
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    agents = ("CLAUDE_", "CODEX_", "COPILOT_", "CURSOR_", "GEMINI_")
    for name in list(os.environ):
        if name.startswith(("REFLECT_", "XDG_", "GIT_", *agents)):
            monkeypatch.delenv(name)
    # Neither git nor reflect then looks for a project in the folders above the tests' own.
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))
    return home


@pytest.fixture
def db():
    """An empty in-memory database with the extension loaded."""
    connection = connect()
    yield connection
    connection.close()


@pytest.fixture
def store(db):
    """The same, with the schema."""
    db.execute("SELECT reflect_init()")
    return db


@pytest.fixture
def server(tmp_path):
    """A server started in an empty project."""
    with Server(tmp_path) as running:
        yield running
