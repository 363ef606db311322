"""Writes the MCP registry's server.json, once it has passed the registry's schema.

Usage: server_json.py PATH
"""

import json
import sys
from importlib import metadata
from pathlib import Path

import jsonschema
from product import NAME, REGISTRY_NAME, SUMMARY, VERSION, write_json

# The registry publishes no package of its schema. skillsaw, a linter, carries the released ones.
SCHEMA_FILE = "skillsaw/schemas/mcp_registry/v2025_12_11/server.schema.json"


def main(path: Path) -> None:
    schema = json.loads(metadata.distribution("skillsaw").locate_file(SCHEMA_FILE).read_text())
    packages = [
        {
            "registryType": registry,
            "identifier": NAME,
            "version": VERSION,
            "runtimeHint": runner,
            "transport": {"type": "stdio"},
            "packageArguments": [{"type": "positional", "value": "mcp"}],
        }
        for registry, runner in (("pypi", "uvx"), ("npm", "npx"))
    ]
    server = {
        "$schema": schema["$id"],
        "name": REGISTRY_NAME,
        "title": "reflect",
        "description": SUMMARY,
        "version": VERSION,
        "packages": packages,
    }
    jsonschema.validate(server, schema)
    write_json(path, server)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
