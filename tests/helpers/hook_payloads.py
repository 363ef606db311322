"""Plays a coding agent: sends its payloads to `reflect hook`, and checks the shape of answers."""

import itertools
import json
import os
import subprocess
from contextlib import closing
from pathlib import Path

from support import CLI, FIXTURES, connect, rows

AGENTS = ("claude-code", "codex", "gemini", "cursor")
START = {"cursor": "sessionStart"}
PROMPT = {"gemini": "BeforeAgent", "cursor": "beforeSubmitPrompt"}
calls = itertools.count()


def log(name):
    return (FIXTURES / "logs" / f"{name}.log").read_text()


def faults():
    path = Path(os.environ["HOME"], ".local/state/reflect/hook.log")
    return path.read_text() if path.exists() else ""


def claude_result(output, status):
    if status:
        return {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {status}\n{output}"}
    response = {"stdout": output, "stderr": "", "interrupted": False}
    return {"hook_event_name": "PostToolUse", "tool_response": response}


def codex_result(output, _status):
    return {"hook_event_name": "PostToolUse", "tool_response": output}


def gemini_result(output, status):
    lines = [
        "<untrusted_context>",
        f"Output: {output.strip() or '(empty)'}",
        *([f"Exit Code: {status}"] if status else []),
        "Process Group PGID: 4242",
        "</untrusted_context>",
    ]
    return {
        "hook_event_name": "AfterTool",
        "tool_name": "run_shell_command",
        "tool_response": {"llmContent": "\n".join(lines), "returnDisplay": output},
    }


def cursor_result(output, status):
    if status:
        return {
            "hook_event_name": "postToolUseFailure",
            "tool_name": "Shell",
            "error_message": output.strip() or f"Command failed with exit code {status}",
            "failure_type": "error",
        }
    result = json.dumps({"output": output, "exitCode": 0})
    return {"hook_event_name": "postToolUse", "tool_name": "Shell", "tool_output": result}


RESULTS = dict(
    zip(AGENTS, (claude_result, codex_result, gemini_result, cursor_result), strict=True)
)


def call_hook(data, *arguments):
    """The hook's stdout. It starts in the home folder, as Cursor's hooks do."""
    done = subprocess.run(
        [CLI, "hook", *arguments], input=data, capture_output=True, cwd=os.environ["HOME"]
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


class Agent:
    def __init__(self, project, name="claude-code", conversation="first"):
        self.project = project
        self.name = name
        self.conversation = conversation

    def anew(self):
        return Agent(self.project, self.name, f"conversation-{next(calls)}")

    def payload(self, **members):
        if self.name == "cursor":
            common = {
                "conversation_id": self.conversation,
                "cursor_version": "2.0",
                "workspace_roots": [str(self.project)],
            }
        else:
            common = {"session_id": self.conversation, "cwd": str(self.project)}
        return common | members

    def command_payload(self, command, output, status):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if self.name != "gemini":
            call["tool_use_id"] = f"toolu_{next(calls)}"
        return self.payload(**call | RESULTS[self.name](output, status))

    def send(self, payload, flag=None):
        """The text added to the context."""
        before = faults()
        printed = call_hook(json.dumps(payload).encode(), "--agent", flag or self.name)
        assert faults() == before
        if not printed:
            return ""
        answer = json.loads(printed)
        if self.name == "cursor":
            text = answer["additional_context"]
            assert answer == {"additional_context": text}
        else:
            text = answer["hookSpecificOutput"]["additionalContext"]
            inner = {"hookEventName": payload["hook_event_name"], "additionalContext": text}
            assert answer == {"hookSpecificOutput": inner}
        assert 0 < len(text) < 1500
        return text

    def ran(self, command, output, status):
        return self.send(self.command_payload(command, output, status))

    def start(self):
        return self.send(self.payload(hook_event_name=START.get(self.name, "SessionStart")))

    def prompt(self, text):
        name = PROMPT.get(self.name, "UserPromptSubmit")
        return self.send(self.payload(hook_event_name=name, prompt=text))

    def query(self, sql, *parameters):
        with closing(connect(self.project / ".reflect" / "reflect.db")) as db:
            return rows(db, sql, *parameters)

    def value(self, sql, *parameters):
        return next(iter(self.query(sql, *parameters)[0].values()))
