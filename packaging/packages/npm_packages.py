"""Packs the main npm package, and one for each build. npm installs the one that fits the machine.

Usage: npm_packages.py OUTPUT_FOLDER PORTABLE_BUILD...
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from product import (
    HERE,
    LICENSE,
    NAME,
    REGISTRY_NAME,
    ROOT,
    SUMMARY,
    VERSION,
    WHEEL_TAGS,
    Build,
    copy_into,
    write_json,
)

COMMON = {"version": VERSION, "description": SUMMARY, "license": LICENSE}


def stage_main(folder: Path) -> Path:
    copy_into(folder, [*(HERE / "npm").iterdir(), ROOT / "README.md", ROOT / "LICENSE"])
    manifest = {
        "name": NAME,
        **COMMON,
        "mcpName": REGISTRY_NAME,
        "main": "index.js",
        "types": "index.d.ts",
        "bin": {NAME: "reflect.js", "reflect": "reflect.js", "reflect-mcp": "reflect-mcp.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"{NAME}-{platform}": VERSION for platform in WHEEL_TAGS},
    }
    write_json(folder / "package.json", manifest)
    return folder


def stage_platform(folder: Path, build: Build) -> Path:
    copy_into(folder, [build.extension, *build.licenses])
    copy_into(folder / "bin", build.programs)
    system, processor = build.platform.split("-")
    manifest = {
        "name": f"{NAME}-{build.platform}",
        **COMMON,
        "os": [system],
        "cpu": [processor],
        "preferUnplugged": True,  # Yarn would keep the programs in a zip file
    }
    write_json(folder / "package.json", manifest)
    return folder


def main(output: Path, builds: list[Build]) -> None:
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as stage:
        folders = [stage_platform(Path(stage, build.platform), build) for build in builds]
        folders.append(stage_main(Path(stage, "main")))
        subprocess.run(["npm", "pack", "--loglevel=error", *folders], cwd=output, check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Build(Path(folder)) for folder in sys.argv[2:]])
