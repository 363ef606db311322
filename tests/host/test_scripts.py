"""The SQL of tools and commands is plain: it runs in the sqlite3 shell."""

import json
import re
import sqlite3
import subprocess

import pytest
from mcp_client import Server
from stores import shell, store_in
from support import BUILD, EXTENSION, ROOT


def in_shell(project, script, **parameters):
    settings = [f".parameter set :{name} \"'{text}'\"" for name, text in parameters.items()]
    setup = [f".load {EXTENSION}", "PRAGMA trusted_schema = ON"]
    return json.loads(shell(store_in(project), *setup, *settings, f".read {ROOT / script}"))


def test_the_shell_stores_and_recalls_as_the_tools_do(tmp_path):
    with Server(tmp_path) as server:
        server.store("Close the pool")
        lesson = {"task": "t", "critique": "c", "lesson": "Pin the compiler", "outcome": "failure"}
        stored = in_shell(tmp_path, "sql/tools/store_reflection.sql", **lesson)
        found = in_shell(tmp_path, "sql/tools/recall_reflections.sql", task="pin the compiler")
        assert found == server.call("recall_reflections", task="pin the compiler")
    assert [each["reflection"]["id"] for each in found["reflections"]] == [stored["reflection_id"]]


def test_a_parameter_that_was_never_set_is_an_error():
    script = "sql/store/has_runs.sql"
    run = [BUILD / "drivers/script", script]
    assert subprocess.run([*run, "project"]).returncode == 0
    refused = subprocess.run([*run, "projcet"], capture_output=True, text=True)
    assert refused.stderr == f"{script}: unknown parameter :project\n"


@pytest.mark.plain_build
def test_a_tools_script_has_each_of_its_required_arguments(server):
    for tool in server.request("tools/list")["result"]["tools"]:
        used = re.findall(r":(\w+)", (ROOT / f"sql/tools/{tool['name']}.sql").read_text())
        assert set(tool["inputSchema"]["required"]) <= set(used)


def test_reflect_fail_raises_its_message(db):
    with pytest.raises(sqlite3.OperationalError, match=r"^100% wrong$"):
        db.execute("SELECT reflect_fail('100% wrong')")
