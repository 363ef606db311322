"""Plays a coding agent: sends its payloads to `reflect hook`, and checks the shape of answers."""

import itertools
import json
import os
import subprocess
from contextlib import closing
from pathlib import Path

from support import CLI, FIXTURES, connect, rows

START = {"cursor": "sessionStart"}
PROMPT = {"gemini": "BeforeAgent", "cursor": "beforeSubmitPrompt"}
FLAT_ANSWERS = {"cursor": "additional_context", "copilot": "additionalContext"}
calls = itertools.count()


def log(name):
    return (FIXTURES / "logs" / f"{name}.log").read_text()


def captured(agent, name, project):
    """The text of a file in fixtures/agents, as if it had been captured in this project."""
    text = (FIXTURES / "agents" / agent / name).read_text()
    return text.replace("/home/dev/project", str(project))


def special(agent, line, project):
    return json.loads(captured(agent, "special.jsonl", project).splitlines()[line - 1])


def faults():
    path = Path(os.environ["HOME"], ".local/state/reflect/hook.log")
    return path.read_text() if path.exists() else ""


def claude_result(output, status):
    if status:
        return {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {status}\n{output}"}
    response = {"stdout": output, "stderr": "", "interrupted": False}
    return {"hook_event_name": "PostToolUse", "tool_response": response}


def codex_result(output, status):
    """Codex's payload has no exit code, but its transcript has."""
    key = f"call_{next(calls)}"
    item = {"type": "CommandExecution", "id": key, "aggregated_output": output, "exit_code": status}
    path = Path(os.environ["HOME"] + ".jsonl")
    with path.open("a") as transcript:
        print(json.dumps({"payload": {"type": "item_completed", "item": item}}), file=transcript)
    call = {"tool_use_id": key, "transcript_path": str(path)}
    return call | {"hook_event_name": "PostToolUse", "tool_response": output}


def copilot_result(output, status):
    text = f"{output}\n<shellId: 0 completed with exit code {status}>"
    return {"hook_event_name": "PostToolUse", "tool_result": {"text_result_for_llm": text}}


def opencode_result(output, status):
    output = output or "(no output)"
    response = {"output": output, "metadata": {"output": output, "exit": status}}
    return {"hook_event_name": "PostToolUse", "tool_name": "bash", "tool_response": response}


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


RESULTS = {
    "claude-code": claude_result,
    "codex": codex_result,
    "gemini": gemini_result,
    "copilot": copilot_result,
    "opencode": opencode_result,
    "cursor": cursor_result,
}
AGENTS = tuple(RESULTS)


def reflect_in(folder, *words, program=CLI, status=0):
    """All that a command prints."""
    done = subprocess.run([program, *words], cwd=folder, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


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
        if self.name in ("gemini", "copilot"):
            common["timestamp"] = f"2026-12-25T16:49:52.{next(calls)}Z"
        return common | members

    def command_payload(self, command, output, status):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if self.name not in ("gemini", "copilot"):
            call["tool_use_id"] = f"toolu_{next(calls)}"
        return self.payload(**call | RESULTS[self.name](output, status))

    def answer(self, payload, *arguments):
        before = faults()
        printed = call_hook(json.dumps(payload).encode(), *arguments)
        assert faults() == before
        return json.loads(printed or "null")

    def send(self, payload, flag=None, *options):
        """The text added to the context."""
        answer = self.answer(payload, "--agent", flag or self.name, *options)
        if not answer:
            return ""
        if key := FLAT_ANSWERS.get(self.name):
            text = answer[key]
            assert answer == {key: text}
        else:
            text = answer["hookSpecificOutput"]["additionalContext"]
            inner = {"hookEventName": payload["hook_event_name"], "additionalContext": text}
            assert answer == {"hookSpecificOutput": inner}
        assert 0 < len(text) < 1500
        return text

    def tries(self, command):
        """The reason for refusing the command, if any. The answer may hold nothing else."""
        is_gemini = self.name == "gemini"
        payload = self.payload(
            hook_event_name="BeforeTool" if is_gemini else "PreToolUse",
            tool_name="run_shell_command" if is_gemini else "Bash",
            tool_input={"command": command},
        )
        answer = self.answer(payload, "--agent", self.name)
        if not answer:
            return ""
        if is_gemini:
            assert answer == {"decision": "deny", "reason": answer["reason"]}
            return answer["reason"]
        reason = answer["hookSpecificOutput"].pop("permissionDecisionReason")
        rest = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
        assert answer == {"hookSpecificOutput": rest}
        return reason

    def edited(self, name):
        tool, arguments = {
            "codex": ("apply_patch", {"command": f"*** Begin Patch\n*** Update File: {name}\n"}),
            "gemini": ("replace", {"file_path": name}),
            "copilot": ("Edit", {"path": str(self.project / name)}),
            "opencode": ("edit", {"filePath": str(self.project / name)}),
        }.get(self.name, ("Edit", {"file_path": str(self.project / name)}))
        event = "AfterTool" if self.name == "gemini" else "PostToolUse"
        return self.send(self.payload(hook_event_name=event, tool_name=tool, tool_input=arguments))

    def ran(self, command, output, status):
        return self.send(self.command_payload(command, output, status))

    def start(self, **members):
        name = START.get(self.name, "SessionStart")
        return self.send(self.payload(hook_event_name=name, **members))

    def prompt(self, text):
        name = PROMPT.get(self.name, "UserPromptSubmit")
        return self.send(self.payload(hook_event_name=name, prompt=text))

    def query(self, sql, *parameters):
        with closing(connect(self.project / ".reflect" / "reflect.db")) as db:
            return rows(db, sql, *parameters)

    def value(self, sql, *parameters):
        return next(iter(self.query(sql, *parameters)[0].values()))
