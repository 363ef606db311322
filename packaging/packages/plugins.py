"""Makes a Claude Code plugin and a Gemini CLI extension for each build.

Each is for one platform, so that no launcher has to choose a program before every hook. The
entries for the server and the hooks are written by REFLECT, a program that runs on this machine.

Usage: plugins.py REFLECT OUTPUT_FOLDER PORTABLE_BUILD...
"""

import shutil
import subprocess
import sys
from pathlib import Path

from product import AUTHOR, LICENSE, NAME, SUMMARY, VERSION, Build, copy_into, write_json

ABOUT = {"name": "reflect", "version": VERSION, "description": SUMMARY}
MANIFESTS: dict[str, dict[str, object]] = {
    "claude-code": {
        ".claude-plugin/plugin.json": {**ABOUT, "author": {"name": AUTHOR}, "license": LICENSE},
        ".claude-plugin/marketplace.json": {
            "name": NAME,
            "owner": {"name": AUTHOR},
            "metadata": {"description": SUMMARY},
            "plugins": [{**ABOUT, "source": "./"}],
        },
    },
    "gemini": {"gemini-extension.json": ABOUT},
}


def write_plugin(reflect: str, folder: Path, agent: str, build: Build) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    copy_into(folder, build.licenses)
    copy_into(folder / "bin", build.programs)
    for name, manifest in MANIFESTS[agent].items():
        write_json(folder / name, manifest)
    subprocess.check_output([reflect, "install", "--agent", agent, "--plugin", folder])
    print(folder)


if __name__ == "__main__":
    for build in (Build(Path(folder)) for folder in sys.argv[3:]):
        for agent in MANIFESTS:
            write_plugin(sys.argv[1], Path(sys.argv[2], f"{agent}-{build.platform}"), agent, build)
