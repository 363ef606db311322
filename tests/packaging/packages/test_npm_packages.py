"""The npm packages, installed outside the checkout."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from installed_packages import (
    DIST,
    HERE,
    check_the_hook_needs_no_launcher,
    check_the_main_job,
    new_project,
    run,
)
from support import BUILD, CLI

NPM_FLAGS = ["--offline", "--no-audit", "--no-fund", "--no-update-notifier"]
QUERY = 'console.log("reflect " + db.prepare("SELECT reflect_version() AS v").get().v);'
BETTER_SQLITE = f"""
const Database = require({json.dumps(str(BUILD / "node/node_modules/better-sqlite3"))});
const db = new Database(":memory:");
require("sqlite-reflect").load(db);
"""
NODE_SQLITE = """
import { DatabaseSync } from "node:sqlite";
import { getLoadablePath, load } from "sqlite-reflect";
const db = new DatabaseSync(":memory:", { allowExtension: true });
load(db);
db.loadExtension(getLoadablePath());
"""


def tarballs():
    return [*DIST.glob("sqlite-reflect-[0-9]*.tgz"), *DIST.glob(f"sqlite-reflect-{HERE}-*.tgz")]


def install_locally(packages, folder):
    (folder / "package.json").write_text("{}")
    run("npm", "install", *NPM_FLAGS, *packages, cwd=folder)


def test_a_global_install_does_the_job(tmp_path):
    run("npm", "install", "--global", "--prefix", tmp_path, *NPM_FLAGS, *tarballs())
    check_the_main_job(tmp_path / "bin", new_project(tmp_path))
    assert (
        subprocess.run([tmp_path / "bin/reflect", "--wrong"], capture_output=True).returncode == 2
    )


def test_the_launcher_on_the_path_is_not_registered(tmp_path, monkeypatch):
    run("npm", "install", "--global", "--prefix", tmp_path, *NPM_FLAGS, *tarballs())
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    project = new_project(tmp_path)
    run("reflect", "install", "--agent", "claude-code", cwd=project)
    check_the_hook_needs_no_launcher(project)


def test_an_install_through_npx_outlasts_the_cache(tmp_path):
    project = new_project(tmp_path)
    npx = ["npx", "--yes", *NPM_FLAGS, *(f"--package={path}" for path in tarballs())]
    run(*npx, "sqlite-reflect", "install", "--agent", "claude-code", cwd=project)
    shutil.rmtree(Path.home() / ".npm/_npx")
    check_the_hook_needs_no_launcher(project)


@pytest.mark.parametrize(
    ("node", "name", "script"),
    [("node", "use.cjs", BETTER_SQLITE), (BUILD / "pinned-node/bin/node", "use.mjs", NODE_SQLITE)],
    ids=["better-sqlite3", "node:sqlite"],
)
def test_load(node, name, script, tmp_path):
    install_locally(tarballs(), tmp_path)
    (tmp_path / name).write_text(script + QUERY)
    assert run(node, name, cwd=tmp_path) == run(CLI, "--version")


def test_without_its_platform_package_it_names_that(tmp_path):
    install_locally(tarballs()[:1], tmp_path)
    done = subprocess.run([tmp_path / "node_modules/.bin/reflect"], capture_output=True, text=True)
    assert done.returncode == 1
    assert (
        done.stderr == f"sqlite-reflect needs the package sqlite-reflect-{HERE}: install it too\n"
    )


def test_no_package_has_a_script():
    for path in tarballs():
        assert "scripts" not in json.loads(run("tar", "-xOf", path, "package/package.json"))
