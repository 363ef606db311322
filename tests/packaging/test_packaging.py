"""Installs reflect in each supported way, removes the sources, and uses it as an ordinary user."""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest
from mcp_client import Server
from support import ROOT

pytestmark = [
    pytest.mark.plain_build,
    pytest.mark.skipif(sys.platform != "linux", reason="only tried on Linux"),
    pytest.mark.xdist_group("packaging"),
]

IS_ROOT = os.geteuid() == 0
AS_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if IS_ROOT else []
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
QUICK_BUILD = ["-j2", "CFLAGS=-O0"]
LESSON = "Check that the date parses before using it"
FAILING_TEST = """
import unittest

class Dates(unittest.TestCase):
    def test_year(self):
        int("x")
"""
INSTALLED = {
    "bin/reflect",
    "bin/reflect-mcp",
    "bin/reflect-postgres",
    "include/reflect.h",
    "lib/libreflect.so",
    "lib/reflect.so",
    "share/bash-completion/completions/reflect",
    "share/man/man1/reflect.1",
    "share/man/man1/reflect-mcp.1",
    "share/zsh/site-functions/_reflect",
}


def run(*command, **options):
    """Runs with none of the settings of the make that runs the tests."""
    options.setdefault("env", {"PATH": SYSTEM_PATH})
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def unpack(tarball, folder):
    run("tar", "-xf", tarball, "-C", folder)
    return folder / tarball.name.removesuffix(".tar.gz")


@pytest.fixture(scope="module")
def public():
    """A folder that another user may enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def tarball(public):
    run("make", "formula", f"BUILD={public}/release", cwd=ROOT)
    (path,) = public.glob("release/*.tar.gz")
    return path


@pytest.fixture(scope="module")
def from_tarball(tarball, public):
    """A prefix and a .deb, both made from the tarball, whose sources are then gone."""
    sources = unpack(tarball, public)
    prefix = public / "my tools"
    run("make", *QUICK_BUILD, "install", f"PREFIX={prefix}", "LDCONFIG=", cwd=sources, umask=0o077)
    if shutil.which("dpkg"):
        run("make", *QUICK_BUILD, "deb", cwd=sources)
        shutil.move(*sources.glob("build/*.deb"), public / "reflect.deb")
    shutil.rmtree(sources)
    return prefix


@pytest.fixture
def deb(from_tarball, public):
    if not shutil.which("dpkg"):
        pytest.skip("needs dpkg")
    return public / "reflect.deb"


@pytest.fixture
def system(tmp_path):
    """The words that run a command on a private copy of this system."""
    words = [
        "unshare",
        "--mount",
        "sh",
        ROOT / "tests/packaging/private_system.sh",
        tmp_path / "system",
    ]
    if not IS_ROOT or subprocess.run([*words, "true"], capture_output=True).returncode != 0:
        pytest.skip("a system-wide install needs root and overlay mounts")
    return words


def check_the_loop(public, system=(), prefix=None):
    home = Path(tempfile.mkdtemp(dir=public))
    project = home / "project"
    project.mkdir()
    (project / "test_dates.py").write_text(FAILING_TEST)
    (project / "reflect.toml").write_text('[eval.unit]\ncommand = "python3 -m unittest"\n')
    if IS_ROOT:
        run("chown", "-R", "65534:65534", home)
    user = [*system, *AS_USER, "env", "-i", f"HOME={home}", f"PATH={SYSTEM_PATH}"]
    if prefix:
        user += [f"PATH={prefix}/bin:{SYSTEM_PATH}", f"LD_LIBRARY_PATH={prefix}/lib"]
    assert run(*user, "id", "-u") != "0\n"

    launcher = home / "server"
    launcher.write_text(f"#!/bin/sh\nexec {shlex.join(map(str, user))} reflect-mcp\n")
    launcher.chmod(0o755)
    with Server(project, program=launcher) as server:
        signals = server.call("evaluate_output", evaluators=["unit"])["signals"]
        assert signals[0]["errors"][0]["file"].endswith("test_dates.py")
        lesson = {"critique": "It assumed digits", "lesson": LESSON, "outcome": "failure"}
        server.call("reflect_on_output", task="parse dates", signals=signals, **lesson)
    with Server(project, program=launcher) as server:
        assert [found["lesson"] for found in server.recall("write a date parser")] == [LESSON]

    store = project / ".reflect/reflect.db"
    query = "SELECT lesson FROM reflect_recall('parse dates', NULL, 1)"
    assert run(*user, "sqlite3", store, ".load reflect", query, cwd="/") == f"{LESSON}\n"
    assert run(*user, "reflect", "--version").startswith("reflect ")
    assert "SYNOPSIS" in run(*user, "man", "reflect-mcp", cwd=project)


def test_from_the_tarball_under_a_prefix(from_tarball, public):
    assert files_under(from_tarball) == INSTALLED
    check_the_loop(public, prefix=from_tarball)


def test_from_a_clone_under_the_default_prefix(tarball, public, system, tmp_path):
    origin, clone = unpack(tarball, tmp_path), tmp_path / "clone"
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--message", "Import")
    run("git", "clone", origin.as_uri(), clone)
    run(*system, "make", *QUICK_BUILD, "install", cwd=clone)
    shutil.rmtree(clone)
    shutil.rmtree(origin)
    check_the_loop(public, system)

    run(*system, "make", "uninstall", cwd=ROOT)
    run(*system, "test", "!", "-e", "/usr/local/bin/reflect")
    assert "/usr/local/lib/reflect.so" not in run(*system, "ldconfig", "-p")


def test_from_the_deb_installed(deb, public, system):
    run(*system, "dpkg", "--install", deb)
    assert run(*system, "dpkg", "--verify", "reflect") == ""
    check_the_loop(public, system)


def test_the_deb_depends_on_its_libraries(deb):
    depends = run("dpkg-deb", "--field", deb, "Depends")
    for library in (
        "libsqlite3-0 (>= 3.40",
        "libpcre2-8-0",
        "libexpat1",
        "libutf8proc",
        "libuuid1",
    ):
        assert library in depends


def test_the_header_and_library_serve_a_c_program(from_tarball, tmp_path):
    (tmp_path / "main.c").write_text("""
        #include <reflect.h>
        int main(void) {
            sqlite3 *db;
            return sqlite3_auto_extension((void (*)(void))sqlite3_reflect_init) ||
                   sqlite3_open(":memory:", &db) ||
                   sqlite3_exec(db, "SELECT reflect_init()", 0, 0, 0);
        }
    """)
    paths = [f"-I{from_tarball}/include", f"-L{from_tarball}/lib", f"-Wl,-rpath,{from_tarball}/lib"]
    run("cc", "main.c", *paths, "-lreflect", "-lsqlite3", cwd=tmp_path)
    run(tmp_path / "a.out")


def test_a_staged_install_is_undone_by_uninstall(tmp_path):
    build = os.environ.get("TEST_BUILD", "build")
    staged = [f"BUILD={build}", f"DESTDIR={tmp_path}", "PREFIX=/opt/x"]
    assert "ldconfig" not in run("make", "--assume-old=all", "install", *staged, cwd=ROOT)
    assert files_under(tmp_path) == {f"opt/x/{name}" for name in INSTALLED}
    run("make", "uninstall", *staged, cwd=ROOT)
    assert files_under(tmp_path) == set()


def test_the_tarball_holds_only_sources(tarball):
    with tarfile.open(tarball) as archive:
        paths = [Path(name).parts for name in archive.getnames()]
    assert {parts[0] for parts in paths} == {tarball.name.removesuffix(".tar.gz")}
    assert [parts for parts in paths if {".git", "__pycache__"} & set(parts)] == []
    assert [parts for parts in paths if parts[1:2] == ("build",)] == []


def test_the_formula_names_the_tarball_and_its_sum(tarball):
    formula = tarball.with_name("reflect.rb").read_text()
    assert f'url "{tarball.as_uri()}"' in formula
    assert f'sha256 "{hashlib.sha256(tarball.read_bytes()).hexdigest()}"' in formula
