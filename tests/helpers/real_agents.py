"""Drives the real agent programs of `make test-agents`, each against a scripted model.

    agent = ClaudeCode(folder)            # a new git project, and a new home, in that folder
    agent.reflect("install", "--agent", agent.name)
    heard = agent.converse("a prompt", agent.shell("make"))

`heard[0]` is all the text of the model's first request, and `heard[n]` that of the request after
its nth reply.
"""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

from places import write
from scripted_model import Call, ScriptedModel, strings
from support import CLI

MADE_UP_KEY = "made-up-key"
PATIENCE_SECONDS = 240


def package_file(pattern):
    """A program of the project's own install."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run `make test-agents`"
    return str(min(Path(os.environ["TEST_AGENTS"]).glob(pattern), key=lambda path: len(str(path))))


class RealAgent:
    name = ""
    program = ""  # a pattern, under node_modules

    def __init__(self, folder):
        self.project, self.home, temporary = (folder / name for name in ("project", "home", "tmp"))
        for each in (self.project, self.home, temporary, folder / "bin"):
            each.mkdir()
        # Node's own folder may hold other agent programs, so it stays off the PATH.
        (folder / "bin/node").symlink_to(shutil.which("node"))
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(temporary),
            "PATH": f"{folder}/bin:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "DO_NOT_TRACK": "1",
        }
        self.requests = []
        self.run("git", "init", "-q")

    def run(self, *words, folder=None):
        folder = folder or self.project
        done = subprocess.run(
            words,
            cwd=folder,
            env=self.environment | {"PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def reflect(self, *words):
        return self.run(CLI, *words)

    def command(self, *words, folder=None):
        """Runs the agent's own program."""
        return self.run(package_file(self.program), *words, folder=folder)

    def converse(self, prompt, *replies, options=(), folder=None):
        with ScriptedModel(replies) as model:
            printed = self.command(*self.prepare(model.url, prompt, options), folder=folder)
        assert not model.replies, printed
        self.requests = model.requests
        return [strings(request) for request in model.requests]


class ClaudeCode(RealAgent):
    name = "claude-code"
    program = "@anthropic-ai/claude-code-*/claude"

    def __init__(self, folder):
        super().__init__(folder)
        self.environment["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"

    def prepare(self, url, prompt, options):
        self.environment |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": MADE_UP_KEY}
        allowed = "--allowedTools=Bash,mcp__reflect,mcp__plugin_reflect_reflect"
        return ["-p", prompt, "--permission-mode", "acceptEdits", allowed, *options]

    def shell(self, command, **more):
        return Call("Bash", {"command": command, **more})

    def create(self, name, text):
        return Call("Write", {"file_path": str(self.project / name), "content": text})

    def tool(self, name, **arguments):
        return Call(f"mcp__reflect__{name}", arguments)


class Codex(RealAgent):
    name = "codex"
    program = "@openai/codex/bin/codex.js"
    model = "gpt-5.5"
    trusts_hooks = True

    def prepare(self, url, prompt, options):
        profile = f"""
            model = "{self.model}"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            env_key = "SCRIPTED_KEY"
        """
        write(self.home / ".codex/scripted.config.toml", profile)
        self.environment["SCRIPTED_KEY"] = MADE_UP_KEY
        trust = ["--trust", *["--dangerously-bypass-hook-trust"] * self.trusts_hooks]
        # Codex's own sandbox would leave an empty .git in /tmp.
        sandbox = ["--sandbox", "danger-full-access"]
        return ["exec", "--profile", "scripted", *trust, *sandbox, *options, prompt]

    def shell(self, command, **more):
        return Call("exec_command", {"cmd": command, "login": False, **more})

    def create(self, name, text):
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{text}\n*** End Patch")

    def tool(self, name, **arguments):
        return Call(name, arguments, "mcp__reflect")


class CodexInCodeMode(Codex):
    """Every model but the one above sends JavaScript that calls the tools."""

    model = "gpt-6.1-sol"

    def script(self, *calls):
        """Makes the calls at the same time."""
        each = (f"tools.{call.tool}({json.dumps(call.arguments)})" for call in calls)
        return Call("exec", f"text(await Promise.all([{', '.join(each)}]))")


class Gemini(RealAgent):
    name = "gemini"
    program = "@google/gemini-cli/bundle/gemini.js"

    def __init__(self, folder):
        super().__init__(folder)
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        write(self.home / ".gemini/settings.json", json.dumps(settings))
        write(self.home / ".gemini/trustedFolders.json", json.dumps({str(folder): "TRUST_FOLDER"}))
        self.environment |= {"GEMINI_API_KEY": MADE_UP_KEY, "GEMINI_CLI_NO_RELAUNCH": "true"}

    def prepare(self, url, prompt, options):
        self.environment["GOOGLE_GEMINI_BASE_URL"] = url
        return ["--model", "gemini-2.5-pro", "--yolo", *options, "--prompt", prompt]

    def shell(self, command, **more):
        return Call("run_shell_command", {"command": command, **more})

    def create(self, name, text):
        return Call("write_file", {"file_path": name, "content": text})

    def tool(self, name, **arguments):
        return Call(f"mcp_reflect_{name}", arguments)


class Copilot(RealAgent):
    name = "copilot"
    program = "@github/copilot-*/copilot"

    def prepare(self, url, prompt, options):
        self.environment |= {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": MADE_UP_KEY,
            "COPILOT_MODEL": "scripted",
            "COPILOT_OFFLINE": "true",
        }
        trust = [] if "--continue" in options else ["--trust-folder"]  # it refuses the two together
        return [*trust, "--allow-all-tools", *options, "--prompt", prompt]

    def shell(self, command, **more):
        return Call("bash", {"command": command, "description": "Run it", **more})

    def create(self, name, text):
        return Call("create", {"path": str(self.project / name), "file_text": text})

    def tool(self, name, **arguments):
        return Call(f"reflect-{name}", arguments)


class OpenCode(RealAgent):
    name = "opencode"
    program = "opencode-*-*/bin/opencode"

    def prepare(self, url, prompt, options):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": MADE_UP_KEY},
            "models": {"m": {}},
        }
        config = {"model": "scripted/m", "provider": {"scripted": provider}, "autoupdate": False}
        self.environment |= {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",
        }
        return ["run", *options, prompt]

    def shell(self, command, **more):
        return Call("bash", {"command": command, "description": "Run it", **more})

    def create(self, name, text):
        return Call("write", {"filePath": str(self.project / name), "content": text})

    def tool(self, name, **arguments):
        return Call(f"reflect_{name}", arguments)


REAL_AGENTS = (ClaudeCode, Codex, Gemini, Copilot, OpenCode)
