"""The files in the packages: on every platform, and with nothing else installed."""

import hashlib
import json
import os
import shutil
import struct
import subprocess

import pytest
from hook_payloads import Agent
from installed_packages import (
    DIST,
    FAILURE,
    HERE,
    PLATFORMS,
    RELEASE_TOOLS,
    check_a_lesson_is_recalled,
    new_project,
    run,
    unpack,
    wheel,
)
from support import CLI, FIXTURES, ROOT

MACH_O_PROCESSORS = {"darwin-x64": 0x01000007, "darwin-arm64": 0x0100000C}


def test_the_main_job_on_arm64(tmp_path):
    """Emulated on a busy machine, a hook misses its time limit. `--late` and `run` have time."""
    package = unpack("linux-arm64", tmp_path)
    for name in ("reflect", "reflect-mcp"):
        (tmp_path / name).write_text(f'#!/bin/sh\nexec qemu-aarch64 {package}/bin/{name} "$@"\n')
        (tmp_path / name).chmod(0o755)
    reflect, project = tmp_path / "reflect", new_project(tmp_path)
    check_a_lesson_is_recalled(tmp_path, project)

    agent, fix = Agent(project), "uv run python3 report.py"
    for key, ran in enumerate([("python3 report.py", FAILURE, 1), (fix, "3 rows written\n", 0)]):
        payload = json.dumps(agent.command_payload(*ran))
        run(reflect, "hook", "--agent", agent.name, "--late", str(key), input=payload, cwd=project)
    (project / "report.py").write_text("import yaml\n")
    again = [reflect, "run", "--", "python3", "-S", "report.py"]
    assert fix in subprocess.run(again, cwd=project, capture_output=True, text=True).stderr


def run_alone(package, *words, **options):
    """Runs where the package's files are the only ones."""
    words = ["unshare", "--map-root-user", f"--root={package}", *words]
    return subprocess.run(words, capture_output=True, text=True, **options)


def test_the_programs_need_no_other_file(tmp_path):
    done = run_alone(unpack(HERE, tmp_path), "/bin/reflect", "--version")
    assert done.stdout == run(CLI, "--version"), done.stderr


def test_every_captured_log_reads_as_in_the_ordinary_build(tmp_path):
    packaged = unpack(HERE, tmp_path) / "bin/reflect"
    logs = sorted((FIXTURES / "logs").rglob("*.log"))
    assert logs
    for log in logs:
        results = [
            subprocess.run([program, "parse", "--json", log], capture_output=True, cwd=tmp_path)
            for program in (packaged, CLI)
        ]
        assert json.loads(results[0].stdout) == json.loads(results[1].stdout), log


def test_the_extension_exports_only_its_entry_points(tmp_path):
    symbols = run("nm", "--dynamic", "--defined-only", unpack(HERE, tmp_path) / "reflect.so")
    exported = {line.split()[-1] for line in symbols.splitlines()}
    assert exported == {"sqlite3_reflect_init", "sqlite3_extension_init"}


@pytest.mark.parametrize(
    "name", [name for name in PLATFORMS if name.startswith("darwin")] or [None]
)
def test_macos_files_are_for_their_processor(name, tmp_path):
    if not name:
        pytest.skip("only `make test-release` builds for macOS")
    package = unpack(name, tmp_path)
    for path in ("bin/reflect", "bin/reflect-mcp", "bin/reflect-postgres", "reflect.dylib"):
        header = struct.unpack_from("<II", (package / path).read_bytes())
        assert header == (0xFEEDFACF, MACH_O_PROCESSORS[name])


@pytest.mark.parametrize("name", PLATFORMS)
def test_every_package_has_the_licences(name, tmp_path):
    shutil.unpack_archive(wheel(name), tmp_path / "wheel", "zip")
    folders = [unpack(name, tmp_path), *tmp_path.glob("wheel/*/licenses")]
    folders += [DIST / f"plugins/{agent}-{name}" for agent in ("claude-code", "gemini")]
    for folder in folders:
        assert (folder / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
        others = (folder / "THIRD-PARTY-LICENSES").read_text()
        for library in ("pcre2", "sljit", "expat", "utf8proc", "libuuid", "libmd", "jsmn", "musl"):
            assert f"{library}/" in others


def test_the_checksums_cover_every_file():
    files = [path for path in DIST.rglob("*") if path.is_file() and path.name != "SHA256SUMS"]
    sums = {
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(DIST)}"
        for path in files
    }
    assert set((DIST / "SHA256SUMS").read_text().splitlines()) == sums


def test_server_json_names_the_packages_that_name_it():
    server = json.loads((DIST / "server.json").read_text())
    (main,) = DIST.glob("sqlite-reflect-[0-9]*.tgz")
    manifest = json.loads(run("tar", "-xOf", main, "package/package.json"))
    assert manifest["mcpName"] == server["name"]
    listed = {(each["identifier"], each["version"]) for each in server["packages"]}
    assert listed == {(manifest["name"], manifest["version"])}


def test_a_server_json_that_breaks_the_schema_is_not_written(tmp_path):
    words = [
        RELEASE_TOOLS / "python",
        "-B",
        ROOT / "packaging/packages/server_json.py",
        tmp_path / "s",
    ]
    environment = os.environ | {"MCP_REGISTRY_NAME": "no slash"}
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert "'no slash' does not match" in done.stderr
    assert not (tmp_path / "s").exists()
