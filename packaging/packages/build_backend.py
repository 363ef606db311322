"""What pip and uv call to install from a checkout or a git URL (PEP 517).

With a compiler and the libraries on the system, this is the ordinary build. Without them it is a
portable build, which takes some minutes but needs no root.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from product import ROOT, WHEEL_TAGS, Build
from wheels import write_wheel


class UnsupportedOperation(Exception):
    pass


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("`make dist` packs the sources")


def make(goal: str, folder: Path) -> None:
    # pip's PYTHONPATH would hide the packages of the environments that make creates.
    environment = {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}
    settings = [
        f"--jobs={os.cpu_count() or 1}",
        f"BUILD={folder}",
        f"SYSTEM_PYTHON={sys.executable}",
    ]
    subprocess.run(["make", *settings, goal], cwd=ROOT, env=environment, check=True)


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    if not shutil.which("make"):
        sys.exit("installing reflect from its sources needs make: install that, or use a wheel")
    missing = subprocess.check_output(
        ["sh", "packaging/setup.sh", "--dry-run"], cwd=ROOT, text=True
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not missing:
            make("all", folder)
            tags = re.sub("[-.]", "_", sysconfig.get_platform())
        elif Path("/etc/debian_version").exists():
            here = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
            make(f"portable-{here}", folder)
            folder, tags = folder / "portable" / here, WHEEL_TAGS[here]
        else:
            sys.exit(f"reflect needs a C compiler and libraries: run `make setup`. {missing}")
        return write_wheel(Path(wheel_directory), Build(folder), tags).name
