"""`reflect model`, with the real curl and the real files on a local stand-in for the hub."""

import fcntl
import filecmp
import hashlib
import json
import os
import pty
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import BUILD, CLI, connect, value

MODEL = BUILD / "model"
WEIGHTS = "model.safetensors"
VOCABULARY = "vocab.txt"
REPOSITORY = "/sentence-transformers/all-MiniLM-L6-v2/resolve/{}/"
PINNED = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"


class Hub(BaseHTTPRequestHandler):
    """Redirects to a second address, as the real hub does."""

    def do_GET(self):
        name = self.path.rpartition("/")[2]
        self.server.tokens.add(self.headers["Authorization"])
        if self.server.busy_answers:
            self.server.busy_answers -= 1
            self.send_error(429)
        elif self.path == REPOSITORY.format(self.server.revision) + name:
            self.send_response(302)
            self.send_header("Location", f"/files/{name}")
            self.end_headers()
        elif self.path == f"/files/{name}":
            self.server.asked.append(name)
            content = self.server.alter((MODEL / name).read_bytes())
            self.send_response(200)
            self.send_header("Content-Length", str(len(content) + self.server.withheld))
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(content)
        else:
            self.send_error(404)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked = []
        server.alter = bytes
        server.withheld = 0
        server.revision = PINNED
        server.busy_answers = 0
        server.tokens = set()
        for name in ("HF_TOKEN", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("HF_ENDPOINT", server.url + "/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(private_home, tmp_path, monkeypatch):
    """Lacks only the vocabulary, which is the quick file to download."""
    folder = tmp_path / "my $(model)"
    folder.mkdir()
    (folder / WEIGHTS).symlink_to(MODEL / WEIGHTS)
    monkeypatch.setenv("REFLECT_MODEL", str(folder))
    return folder


def model(*options):
    return subprocess.run([CLI, "model", *options], capture_output=True, text=True)


def statuses():
    done = model("--json")
    assert done.returncode == 0, done.stderr
    return {file["name"]: file["status"] for file in json.loads(done.stdout)["files"]}


def assert_fails(message):
    done = model()
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


def assert_whole(folder):
    assert sorted(os.listdir(folder)) == [WEIGHTS, VOCABULARY]
    for name in (WEIGHTS, VOCABULARY):
        assert filecmp.cmp(folder / name, MODEL / name, shallow=False)


def test_downloads_once_to_where_the_extension_looks(db, hub, private_home):
    folder = private_home / ".local/share/reflect/all-MiniLM-L6-v2"
    first = model()
    assert first.returncode == 0, first.stderr
    assert f"is ready in {folder}" in first.stdout
    assert f"{WEIGHTS}:  50% of 90.9 MB\n" in first.stderr
    assert_whole(folder)
    assert value(db, "SELECT length(reflect_embed('it works'))") == 384 * 4

    second = model("--json")
    assert (second.returncode, second.stderr) == (0, "")
    assert hub.asked == [VOCABULARY, WEIGHTS]
    assert json.loads(second.stdout) == {
        "model": "all-MiniLM-L6-v2",
        "folder": str(folder),
        "files": [
            {
                "name": name,
                "status": "sound",
                "sha256": hashlib.sha256((folder / name).read_bytes()).hexdigest(),
                "bytes": (folder / name).stat().st_size,
            }
            for name in (VOCABULARY, WEIGHTS)
        ],
    }


def test_repairs_one_flipped_bit_and_fetches_nothing_else(hub, folder):
    (folder / VOCABULARY).symlink_to(MODEL / VOCABULARY)
    content = bytearray((MODEL / WEIGHTS).read_bytes())
    content[-1] ^= 1
    (folder / WEIGHTS).unlink()
    (folder / WEIGHTS).write_bytes(content)
    assert statuses() == {VOCABULARY: "sound", WEIGHTS: "repaired"}
    assert hub.asked == [WEIGHTS]
    assert_whole(folder)


def test_clears_away_an_interrupted_download(folder):
    (folder / f"{VOCABULARY}.part").write_text("half")
    assert statuses() == {VOCABULARY: "downloaded", WEIGHTS: "sound"}
    assert_whole(folder)


def test_the_users_config_places_the_model(folder, private_home, monkeypatch):
    monkeypatch.delenv("REFLECT_MODEL")
    config = private_home / ".config/reflect/reflect.toml"
    config.parent.mkdir(parents=True)
    config.write_text(f"[semantic]\nmodel = '{folder}'\n")
    assert model().returncode == 0
    assert_whole(folder)


def test_a_projects_config_cannot_place_the_model(hub, tmp_path):
    hub.alter = lambda content: b""
    (tmp_path / "reflect.toml").write_text(f"[semantic]\nmodel = '{tmp_path}/planted'\n")
    assert model().returncode == 1
    assert not (tmp_path / "planted").exists()


@pytest.mark.parametrize(
    ("alter", "withheld", "message"),
    [
        (bytes.upper, 0, "its SHA-256 is not 07eced"),
        (lambda content: b"<html>Sign in</html>", 0, "the server sent 20 bytes"),
        (lambda content: content * 9, 0, "the server sent more than"),
        (lambda content: content[:1000], 5000, "curl failed after 1000 of"),
    ],
)
def test_a_bad_download_changes_nothing(hub, folder, alter, withheld, message):
    hub.alter, hub.withheld = alter, withheld
    (folder / VOCABULARY).write_text("old")
    assert_fails(f"cannot download {hub.url}{REPOSITORY.format(PINNED)}{VOCABULARY}: {message}")
    assert sorted(os.listdir(folder)) == [WEIGHTS, VOCABULARY]
    assert (folder / VOCABULARY).read_text() == "old"


def test_a_mirror_with_only_the_main_branch_serves_if_the_hash_holds(hub, folder):
    hub.revision, hub.alter = "main", bytes.upper
    assert_fails(f"{REPOSITORY.format('main')}{VOCABULARY}: its SHA-256 is not")
    hub.alter = bytes
    assert statuses()[VOCABULARY] == "downloaded"


def test_sends_the_token_and_tries_again_after_a_429(hub, folder, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    hub.busy_answers = 1
    assert statuses()[VOCABULARY] == "downloaded"
    assert hub.tokens == {"Bearer made-up"}


def test_offline_it_takes_a_sound_copy_from_the_hubs_cache(hub, folder, private_home, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    cache = private_home / ".cache/huggingface/hub/models--sentence-transformers--all-MiniLM-L6-v2"
    (cache / "snapshots/other").mkdir(parents=True)
    (cache / "snapshots/other" / VOCABULARY).write_bytes((MODEL / VOCABULARY).read_bytes().upper())
    assert_fails("HF_HUB_OFFLINE is set")
    (cache / "snapshots" / PINNED).mkdir()
    (cache / "snapshots" / PINNED / VOCABULARY).symlink_to(MODEL / VOCABULARY)
    assert statuses()[VOCABULARY] == "downloaded"
    assert_whole(folder)
    assert hub.tokens == set()


ON = 'backend = "semantic"\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, f"[storage]\n{ON}"),
        ("# mine\n[hook]\nlearn = true", f"# mine\n[hook]\nlearn = true\n\n[storage]\n{ON}"),
        ("[storage]\r\nbackend='sqlite'\r\n[hook]\r\n", f"[storage]\r\n{ON}[hook]\r\n"),
        ("storage.backend = 'semantic'", "storage.backend = 'semantic'"),
    ],
)
def test_enable_turns_semantic_recall_on(folder, private_home, tmp_path, before, after):
    config = private_home / ".config/reflect/reflect.toml"
    if before:
        config.parent.mkdir(parents=True)
        config.write_bytes(before.encode())
    lesson = ["--task", "garage", "--lesson", "The automobile will not start when it is cold"]
    subprocess.run([CLI, "add", *lesson], check=True)
    assert model("--enable").returncode == 0
    assert config.read_bytes().decode() == after
    assert value(connect(tmp_path / ".reflect/reflect.db"), "SELECT count(*) FROM lesson_vectors")


def test_enable_leaves_a_file_that_it_cannot_edit(folder, private_home):
    config = private_home / ".config/reflect/reflect.toml"
    config.parent.mkdir(parents=True)
    config.write_text("storage = { backend = 'sqlite' }")
    done = model("--enable")
    assert done.returncode == 1
    assert f"cannot edit {config}" in done.stderr
    assert config.read_text() == "storage = { backend = 'sqlite' }"


def test_the_servers_refusal_is_shown(hub, folder, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"{hub.url}/elsewhere")
    assert_fails("404")
    assert os.listdir(folder) == [WEIGHTS]


def test_the_endpoint_never_meets_a_shell(hub, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"{hub.url}/$(>ran);'\"")
    assert_fails("404")
    assert not (tmp_path / "ran").exists()


def test_without_curl(folder, monkeypatch):
    monkeypatch.setenv("PATH", str(folder))
    assert_fails("cannot run curl")


@pytest.mark.parametrize(
    ("place", "message"), [("", "cannot open"), ("/in", "cannot create the folder")]
)
def test_a_file_in_the_folders_way(tmp_path, monkeypatch, place, message):
    (tmp_path / "file").touch()
    monkeypatch.setenv("REFLECT_MODEL", f"{tmp_path}/file{place}")
    assert_fails(f"{message} {tmp_path}/file{place}: Not a directory")


def test_waits_for_another_run(hub, folder):
    lock = os.open(folder, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    with subprocess.Popen([CLI, "model"], stderr=subprocess.PIPE, text=True) as waiting:
        first_line = waiting.stderr.readline()
        (folder / VOCABULARY).symlink_to(MODEL / VOCABULARY)
        os.close(lock)
    assert "Waiting" in first_line
    assert (waiting.returncode, hub.asked) == (0, [])


def test_a_terminal_gets_one_line_of_progress(folder):
    screen, terminal = pty.openpty()
    subprocess.run([CLI, "model"], stderr=terminal, check=True)
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert "100% of 0.2 MB\r" in shown
    assert shown.count("\r") > 2
    assert shown.count("\n") <= 1
