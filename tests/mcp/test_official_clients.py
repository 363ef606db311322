import asyncio
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import BUILD, SERVER, failure

from mcp import Client, StdioServerParameters

LESSON = {"task": "parse user date input", "critique": "c", "outcome": "failure"}
CALLS = [
    ("evaluate_output", {"output": "a.ts(1,1): error TS2304: Cannot find name 'b'."}),
    ("reflect_on_output", {**LESSON, "lesson": "Check it", "signals": failure("assert 1 == 2")}),
    ("store_reflection", {**LESSON, "lesson": "Allow for leap years"}),
    ("recall_reflections", {"task": "implement date parser"}),
    ("get_error_patterns", {"category": "assertion"}),
    ("get_reflection_stats", {}),
    ("rate_reflection", {"reflection_id": "$id", "helpful": True}),
    ("forget_reflection", {"reflection_id": "$id"}),
]


def check(names, results):
    assert sorted(names) == sorted(name for name, _ in CALLS)
    evaluated, reflected, stored, recalled, patterns, stats, rated, forgotten = results
    assert evaluated["signals"][0]["passed"] is False
    assert reflected["pattern_id"] == patterns["patterns"][0]["id"] == "python-assertion-error"
    assert stored["is_duplicate"] is False
    assert len(recalled["reflections"]) == stats["total_reflections"] == 2
    assert (rated["validation_count"], forgotten["deleted"]) == (1, True)


@pytest.mark.parametrize("kind", ["sdk", "legacy", "modern"])
def test_a_typescript_client_calls_every_tool(tmp_path, kind):
    script = shutil.copy(Path(__file__).with_name("official_client.mjs"), tmp_path)
    (tmp_path / "node_modules").symlink_to(BUILD / "node/node_modules")
    command = ["node", script, kind, SERVER, tmp_path, json.dumps(CALLS)]
    check(**json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["default", "legacy"])
def test_the_python_client_calls_every_tool(tmp_path, options):
    async def converse():
        server = StdioServerParameters(command=str(SERVER), cwd=tmp_path, env=dict(os.environ))
        results = []
        async with Client(server, **options) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            for name, given in CALLS:
                known = (
                    {"reflection_id": results[1]["reflection_id"]}
                    if "reflection_id" in given
                    else {}
                )
                result = await client.call_tool(name, {**given, **known})
                results.append(json.loads(result.content[0].text))
        return names, results

    check(*asyncio.run(converse()))
