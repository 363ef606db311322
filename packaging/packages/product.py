"""What every package says about reflect, and the files that it carries."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

NAME = "sqlite-reflect"
VERSION = re.findall(r'REFLECT_VERSION "(.*)"', (ROOT / "ext/base/version.h").read_text())[0]
SUMMARY = "A memory that stops AI coding agents from repeating their mistakes"
AUTHOR = "The reflect authors"
LICENSE = "MIT"
# The MCP registry wants a name under the publisher's domain, and the same name in each package.
REGISTRY_NAME = os.environ.get("MCP_REGISTRY_NAME", f"invalid.reflect/{NAME}")

# Platforms are named as in Node.js.
WHEEL_TAGS = {
    "linux-x64": "manylinux_2_17_x86_64.manylinux2014_x86_64",
    "linux-arm64": "manylinux_2_17_aarch64.manylinux2014_aarch64",
    "darwin-arm64": "macosx_11_0_arm64",
    "darwin-x64": "macosx_11_0_x86_64",
}


class Build:
    """A folder of built files. That of a portable build is named after its platform."""

    def __init__(self, folder: Path):
        self.platform = folder.name
        self.programs = [folder / "reflect", *sorted(folder.glob("reflect-*"))]
        (self.extension,) = folder.glob("reflect.*")
        self.licenses = [ROOT / "LICENSE", *folder.glob("THIRD-PARTY-LICENSES")]


def copy_into(folder: Path, files: Iterable[Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2) + "\n")
