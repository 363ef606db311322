"""Sharing through a real PostgreSQL server."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp_client import Server
from postgres import Postgres
from support import CLI
from teammates import SAMPLE, Teammate, lesson, wait_until

POOL = "Close the connection pool before the test ends"


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as running:
        yield running


class Runner(Teammate):
    def __init__(self, folder, url, name):
        super().__init__(folder)
        (folder / "reflect.toml").write_text(f'[share]\nname = "{name}"\n')
        self.use(url)

    def use(self, url):
        self.environment = [f"REFLECT_REMOTE={url}"]

    def exchange(self):
        return self.sync("server")


@pytest.fixture
def fleet(postgres, tmp_path):
    """Three runners of a project that no other test has."""
    return [Runner(tmp_path / name, postgres.url(), tmp_path.name) for name in "xyz"]


def test_only_what_changed_moves(fleet):
    one, two, other = fleet
    one.sql("SELECT reflect_import(?)", SAMPLE.read_text())
    assert one.exchange() == (9, {})
    assert two.say("sync").startswith("Server: sent 0 facts, and received 3 new lessons")
    assert two.column("SELECT sent = (SELECT max(change) FROM outbox) FROM peers") == [1]
    two.vote(two.live()[0])
    assert two.exchange() == (1, {})
    assert one.exchange() == (0, {"votes": 1})
    assert one.exchange() == (0, {})
    assert one.export() == two.export()
    (other.folder / "reflect.toml").write_text('[share]\nname = "it\'s another"\n')
    assert other.exchange() == (0, {})


def test_a_lessons_facts_come_together_and_the_position_is_the_logs_end(postgres, fleet, tmp_path):
    one = fleet[0]
    one.take(lesson("a") + lesson("b", "Pin the compiler"))
    one.exchange()
    one.vote("a")
    one.exchange()
    command = [CLI.with_name("reflect-postgres"), tmp_path.name]
    answer = subprocess.check_output(command, env={"REFLECT_REMOTE": postgres.url()}, input=b"")
    position, *lines = answer.splitlines()
    assert position.startswith(b"3:")
    assert [json.loads(line)["id"] for line in lines] == ["a", "a", "b"]


def test_writers_at_once_miss_nothing(postgres, tmp_path):
    postgres.sql("CREATE DATABASE race")
    runners = [Runner(tmp_path / str(n), postgres.url(database="race"), "p") for n in range(4)]

    def work(runner):
        for number in range(4):
            runner.sql("SELECT reflect_import(?)", lesson(f"{runner.folder.name}-{number}"))
            runner.exchange()

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, runners))
    for runner in runners:
        runner.exchange()
        assert len(runner.live()) == 16


def test_the_name_comes_from_the_git_remote(postgres, fleet):
    remotes = ["git@example.com:acme/shop.git", "https://al:token@example.com:8443/acme/shop/"]
    for runner, remote in zip(fleet, remotes, strict=False):
        (runner.folder / "reflect.toml").unlink()
        subprocess.run(["git", "init"], cwd=runner.folder, check=True)
        assert "[share] name" in runner.refusal("sync")
        subprocess.run(["git", "remote", "add", "origin", remote], cwd=runner.folder, check=True)
        runner.write(runner.folder.name, POOL)
        runner.exchange()
    assert postgres.sql("SELECT count(*) FROM reflect_facts WHERE project = 'acme/shop'") == "2"
    assert b"as acme/shop" in fleet[0].run("doctor").stdout


def test_the_mcp_server_syncs_at_its_start_and_after_a_write(postgres, fleet):
    one, two, _ = fleet
    one.write("a", POOL)
    one.exchange()
    with Server(two.folder, {"REFLECT_REMOTE": postgres.url()}) as server:
        wait_until(lambda: server.recall("close the connection pool"))
        server.store("Pin the compiler")
        wait_until(lambda: one.exchange() and len(one.live()) == 2)


def test_a_runner_that_may_only_read(postgres, fleet):
    one, two, _ = fleet
    one.write("a", POOL)
    one.exchange()
    postgres.sql(
        "CREATE ROLE runner LOGIN PASSWORD 'sesame'; GRANT SELECT ON reflect_facts TO runner"
    )
    two.use(postgres.url("runner:sesame"))
    assert two.exchange() == (0, {"lessons": 1})
    two.vote("a")
    done = two.run("sync")
    assert (done.returncode, b"only read" in done.stderr) == (0, True)
    assert not any(b"sesame" in path.read_bytes() for path in two.store.parent.iterdir())
    two.use(postgres.url())
    assert two.exchange() == (1, {})


@pytest.mark.parametrize("password", ["sesame", "ses%zzame", "open@sesame", "sesame/x"])
def test_no_message_holds_the_password(postgres, fleet, password):
    fleet[0].use(postgres.url(f"nobody:{password}"))
    message = fleet[0].refusal("sync")
    assert "password" in message
    assert "ame" not in message.replace("name", "")


def test_with_the_server_down_the_outbox_waits(postgres, fleet, tmp_path):
    one = fleet[0]
    one.use(f"postgresql:///postgres?host={tmp_path}")
    one.write("a", POOL)
    assert "cannot sync with the server" in one.refusal("sync")
    assert b"the last sync failed" in one.run("doctor").stdout
    one.use(postgres.url())
    assert one.exchange() == (1, {})
    assert b"the last sync failed" not in one.run("doctor").stdout


def test_sync_names_both_causes_when_both_routes_fail(fleet, tmp_path):
    one = fleet[0]
    one.use(f"postgresql:///postgres?host={tmp_path}")
    one.write("a", POOL)
    one.say("share")
    (one.folder / "lessons.jsonl").write_text("hello\n")
    message = one.refusal("sync")
    assert "cannot sync with the server" in message
    assert "cannot sync with lessons.jsonl" in message


def test_a_projects_file_cannot_name_the_server(postgres, fleet):
    one = fleet[0]
    one.environment = []
    (one.folder / "reflect.toml").write_text(f'[share]\nname = "x"\nremote = "{postgres.url()}"\n')
    assert "nothing to sync with" in one.refusal("sync")


def test_what_a_failover_lost_is_sent_again(postgres, fleet):
    one, two, three = fleet
    one.write("a", POOL)
    one.exchange()
    with Postgres(postgres) as replica:
        replica.promote()
        one.write("b", "Pin the compiler")
        one.exchange()
        two.write("c", "Quote the path")
        for runner in (two, one, two, three):
            runner.use(replica.url())
            runner.exchange()
    assert one.live() == two.live() == three.live() == ["a", "b", "c"]


def test_forgetting_everywhere_reaches_the_server_and_each_store(postgres, fleet):
    one, two, three = fleet
    one.write("lesson-a", "The password is hunter2")
    one.exchange()
    two.exchange()
    one.say("forget", "--everywhere", "lesson-a")
    two.sql("UPDATE lessons SET task = 'hunter2'")
    assert two.exchange() == (0, {"erased": 1})
    assert postgres.sql("SELECT count(*) FROM reflect_facts WHERE line LIKE '%hunter2%'") == "0"
    three.exchange()
    assert two.export() == three.export() == one.export()


def test_a_fact_of_a_later_format_is_only_passed_on(fleet):
    one, two, _ = fleet
    one.sql("SELECT reflect_import(?)", lesson("a") + '{"reflect":3,"id":"a","kind":"erased"}')
    one.exchange()
    assert two.exchange() == (0, {"lessons": 1, "unknown": 1})


def test_without_its_program_sync_names_what_to_install(postgres, fleet, tmp_path):
    alone = shutil.copy(CLI, tmp_path)
    environment = {"REFLECT_REMOTE": postgres.url(), "HOME": str(tmp_path), "PATH": str(tmp_path)}
    done = subprocess.run(
        [alone, "sync"], cwd=fleet[0].folder, env=environment, capture_output=True
    )
    assert (done.returncode, b"install libpq" in done.stderr) == (1, True)
