"""The shape that docs/architecture.md describes."""

import re

import pytest
from support import ROOT

pytestmark = pytest.mark.plain_build

PUBLIC = re.compile(r"base/\w+\.h|reflect\.h|parse/parse\.h|config/(config|toml)\.h")


def sources(folder):
    return sorted((ROOT / folder).rglob("*.[ch]"))


def includes(folder):
    for path in sources(folder):
        for header in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE):
            yield str(path.relative_to(ROOT)), header


@pytest.mark.parametrize("program", ["host", "mcp", "cli"])
def test_programs_include_only_the_extensions_public_headers(program):
    used = [(path, name) for path, name in includes(program) if (ROOT / "ext" / name).exists()]
    assert used and [(path, name) for path, name in used if not PUBLIC.fullmatch(name)] == []


def test_the_extension_includes_nothing_of_the_programs():
    used = [(path, name) for path, name in includes("ext") if not name.endswith(".inc")]
    strays = [
        (path, name)
        for path, name in used
        if not (ROOT / "ext" / name).exists()
        and not (ROOT / path).with_name(name.split("/")[-1]).exists()
    ]
    assert used and strays == []


@pytest.mark.parametrize(
    "call, home",
    [(r"posix_spawnp?|execv[pe]?|popen|system", "host/process.c"), ("mkdir", "host/files.c")],
)
def test_plumbing_has_one_home(call, home):
    callers = [
        str(path.relative_to(ROOT))
        for folder in ("ext", "host", "mcp", "cli")
        for path in sources(folder)
        if re.search(rf"\b({call})\(", path.read_text())
    ]
    assert callers == [home]


def test_the_server_is_minimal():
    assert 0 < sum(len(path.read_text().splitlines()) for path in sources("mcp")) < 1800
