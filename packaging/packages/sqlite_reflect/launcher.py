"""What `uvx sqlite-reflect` runs: `reflect`, or the server when the first word is mcp."""

import os
import sys
from pathlib import Path


def main() -> None:
    name, words = (
        ("reflect-mcp", sys.argv[2:]) if sys.argv[1:2] == ["mcp"] else ("reflect", sys.argv[1:])
    )
    program = Path(sys.argv[0]).resolve().with_name(name)
    os.execv(program, [str(program), *words])
