"""Draws docs/report.png: the top of `reflect report` for a made-up project."""

import base64
import random
import tempfile
from pathlib import Path

from browser import Browser
from command_support import Project, ago, fill
from support import ROOT

# The command that fails, what it prints, and the commands that follow.
MISTAKES = [
    ("pytest -q", "ModuleNotFoundError: No module named 'shop'", ["uv run pytest -q"]),
    ("npm run lint", "sh: 1: eslint: not found", ["npm ci", "npm run lint"]),
    (
        "cargo test",
        "error: could not find `Cargo.toml` in `/shop` or any parent directory",
        ["cargo test --manifest-path engine/Cargo.toml"],
    ),
]


def converse(db):
    chance = random.Random(1)
    for conversation in range(70):
        for command, error, fixes in chance.choices(MISTAKES, weights=(4, 3, 1)):
            steps = [(command, error, 1), *((fix, "", 0) for fix in fixes)]
            for minute, step in enumerate(steps):
                db.execute(
                    "INSERT INTO runs (command, output, exit_code, conversation, created_at)"
                    " VALUES (?, ?, ?, ?, ?)",
                    (*step, str(conversation), ago(175 - 2.5 * conversation, minute)),
                )


with tempfile.TemporaryDirectory() as scratch:
    project = Project(Path(scratch) / "shop")
    project.folder.mkdir()
    with project.connect() as db:
        converse(db)
        fill(db)
    project.run("report")
    browser = Browser(Path(scratch) / "profile")
    browser.open(project.folder / "reflect-report.html", width=1100)
    top = {"x": 0, "y": 0, "width": 1100, "height": 950, "scale": 1}
    picture = browser.call("Page.captureScreenshot", clip=top, captureBeyondViewport=True)
    browser.close()
(ROOT / "docs/report.png").write_bytes(base64.b64decode(picture["data"]))
