"""A server that an editor starts in the home folder still finds the project."""

import json

import pytest
from mcp_client import Server
from stores import column, store_in


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my project #1"
    folder.mkdir()
    return folder


def greet_with_roots(server):
    client = {"name": "test", "version": "1"}
    server.request(
        "initialize", protocolVersion="2025-11-25", capabilities={"roots": {}}, clientInfo=client
    )
    server.notify("notifications/initialized")


def answer_roots(server, *folders):
    question = server.receive()
    assert question["method"] == "roots/list"
    result = {"roots": [{"uri": folder.as_uri()} for folder in folders]}
    server.send_line(
        json.dumps({"jsonrpc": "2.0", "id": question["id"], "result": result}).encode()
    )


def test_the_folder_may_be_given(private_home, project):
    with Server(private_home, arguments=["--project", project]) as server:
        server.store("Pin the compiler")
    assert column(store_in(project), "SELECT project FROM lessons") == [str(project)]


def test_a_variable_that_was_not_filled_in_is_ignored(project):
    with Server(project, arguments=["--project", "${workspaceFolder}"]) as server:
        server.store("Pin the compiler")
    assert store_in(project).exists()


def test_in_the_home_folder_it_follows_the_clients_roots(private_home, project, tmp_path):
    with Server(private_home, version=None) as server:
        greet_with_roots(server)
        answer_roots(server, project, tmp_path)
        server.store("Pin the compiler")
        server.notify("notifications/roots/list_changed")
        answer_roots(server, tmp_path)
        server.store("Close the pool")
    assert column(store_in(project), "SELECT lesson FROM lessons") == ["Pin the compiler"]
    assert column(store_in(tmp_path), "SELECT lesson FROM lessons") == ["Close the pool"]


def test_in_a_project_it_does_not_ask(project):
    with Server(project, version=None) as server:
        greet_with_roots(server)
        assert server.request("ping")["result"] == {}
