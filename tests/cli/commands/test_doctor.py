"""`reflect doctor`."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from hook_payloads import Agent, call_hook
from mcp_client import Server
from support import CLI


def reflect(folder, *words):
    return subprocess.run([CLI, *words], cwd=folder, capture_output=True, text=True)


def doctor(folder):
    """The report, whose text form must say the same."""
    done, text = reflect(folder, "doctor", "--json"), reflect(folder, "doctor")
    report = json.loads(done.stdout)
    assert done.returncode == text.returncode == (not report["ok"])
    for check in report["checks"]:
        assert bool(check["fix"]) == (check["status"] != "ok")
        assert check["detail"] in text.stdout
    return report


def troubles(folder):
    checks = doctor(folder)["checks"]
    return {c["name"]: c for c in checks if c["status"] != "ok" and c["name"] != "agents"}


def change(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


@pytest.fixture
def store_file(tmp_path):
    with Server(tmp_path) as server:
        server.store("Close what you open")
    return tmp_path / ".reflect/reflect.db"


def test_a_new_project_is_healthy_and_stays_empty(tmp_path, private_home):
    report = doctor(tmp_path)
    assert (report["ok"], report["project"]) == (True, str(tmp_path))
    assert report["store"] == str(tmp_path / ".reflect/reflect.db")
    assert [*tmp_path.iterdir(), *private_home.iterdir()] == []


def test_a_sound_store_is_described_and_left_alone(tmp_path, store_file):
    before = {path: path.read_bytes() for path in store_file.parent.iterdir()}
    assert troubles(tmp_path) == {}
    assert "1 lesson" in reflect(tmp_path, "doctor").stdout
    assert {path: path.read_bytes() for path in store_file.parent.iterdir()} == before


@pytest.mark.parametrize(
    ("config", "name", "status", "detail"),
    [
        ("[recall]\n[broken", "config", "fault", "reflect.toml:2"),
        ("[recall]\ncolour = 1", "config", "warning", "colour"),
        ("[storage]\nbackend = 'semantic'", "model", "fault", "model"),
        ("[storage]\npath = 'reflect.toml/a.db'", "store", "fault", "cannot be created"),
    ],
)
def test_faults_of_the_config(tmp_path, config, name, status, detail):
    (tmp_path / "reflect.toml").write_text(config)
    found = troubles(tmp_path)[name]
    assert found["status"] == status
    assert detail in found["detail"]


@pytest.mark.parametrize(("offset", "detail"), [(0, "not a database"), (8192, "damaged")])
def test_a_damaged_store(tmp_path, store_file, offset, detail):
    with store_file.open("r+b") as file:
        file.seek(offset)
        file.write(b"rubbish!" * 512)
    assert detail in troubles(tmp_path)["store"]["detail"]


def test_a_newer_store(tmp_path, store_file):
    change(store_file, "UPDATE reflect_schema SET version = 99")
    assert troubles(tmp_path)["store"]["fix"] == "upgrade reflect"


def test_the_fix_for_a_stale_index_works(tmp_path, store_file):
    change(store_file, "INSERT INTO reflections_fts (reflections_fts) VALUES ('delete-all')")
    change(store_file, troubles(tmp_path)["integrity"]["fix"].split(", ", 1)[1])
    assert troubles(tmp_path) == {}


def test_the_fix_for_a_registration_works(tmp_path):
    reflect(tmp_path, "install", "--agent", "claude-code")
    settings = tmp_path / ".claude/settings.json"
    registered = json.loads(settings.read_text())
    del registered["hooks"]["PostToolUseFailure"]
    settings.write_text(json.dumps(registered))
    reflect(tmp_path, *troubles(tmp_path)["hooks"]["fix"].split()[1:])
    Agent(tmp_path).start()
    checks = doctor(tmp_path)["checks"]
    assert {"server", "hooks"} <= {check["name"] for check in checks}
    assert {check["status"] for check in checks} == {"ok"}


def test_the_hooks_faults_are_shown(tmp_path):
    call_hook(b"{", "--agent", "gemini")
    assert "not JSON" in troubles(tmp_path)["hook log"]["detail"]


def test_a_fault_of_many_hooks_in_a_row_is_shown_once(tmp_path):
    for payload in (b"{", b"{", b"{", b"[1"):
        call_hook(payload, "--agent", "gemini")
    assert reflect(tmp_path, "doctor").stdout.count("not JSON") == 2
