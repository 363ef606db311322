"""Packs a wheel for each build. The programs are its scripts, so no Python runs before them.

Usage: wheels.py OUTPUT_FOLDER PORTABLE_BUILD...
"""

import base64
import hashlib
import sys
import zipfile
from pathlib import Path

from product import HERE, LICENSE, NAME, REGISTRY_NAME, ROOT, SUMMARY, VERSION, WHEEL_TAGS, Build

MODULE = NAME.replace("-", "_")
INFO = f"{MODULE}-{VERSION}.dist-info"
SCRIPTS = f"{MODULE}-{VERSION}.data/scripts"


def metadata(build: Build) -> str:
    fields = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {VERSION}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {LICENSE}",
        *(f"License-File: {file.name}" for file in build.licenses),
        "Requires-Python: >=3.9",
        "Description-Content-Type: text/markdown",
    ]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    return "\n".join([*fields, "", readme, f"<!-- mcp-name: {REGISTRY_NAME} -->", ""])


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def write_wheel(output: Path, build: Build, platform_tags: str) -> Path:
    module = [*sorted((HERE / MODULE).glob("*.py")), HERE / MODULE / "py.typed", build.extension]
    folders = {MODULE: module, SCRIPTS: build.programs, f"{INFO}/licenses": build.licenses}
    contents = {
        f"{folder}/{file.name}": file.read_bytes()
        for folder, files in folders.items()
        for file in files
    }
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in platform_tags.split("."))
    texts = {
        "METADATA": metadata(build),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\n{tags}",
        "entry_points.txt": f"[console_scripts]\n{NAME} = {MODULE}.launcher:main\n",
    }
    contents |= {f"{INFO}/{name}": text.encode() for name, text in texts.items()}
    record = "".join(record_line(*entry) for entry in contents.items())
    contents[f"{INFO}/RECORD"] = f"{record}{INFO}/RECORD,,\n".encode()

    output.mkdir(parents=True, exist_ok=True)
    path = output / f"{MODULE}-{VERSION}-py3-none-{platform_tags}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name.startswith(SCRIPTS) else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


if __name__ == "__main__":
    for folder in map(Path, sys.argv[2:]):
        print(write_wheel(Path(sys.argv[1]), Build(folder), WHEEL_TAGS[folder.name]))
