import json
import os
import subprocess

from support import BUILD


def find(folder, *arguments, **environment):
    """The place and the config that a program started in `folder` would use."""
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    command = [BUILD / "drivers/place", *arguments]
    result = subprocess.run(command, cwd=folder, env=variables, capture_output=True, timeout=60)
    assert result.stderr == b""
    return json.loads(result.stdout)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def git(folder, *arguments):
    settings = ["user.name=test", "user.email=test@example.invalid", "protocol.file.allow=always"]
    options = [word for setting in settings for word in ("-c", setting)]
    command = ["git", *options, *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def make_repository(folder):
    folder.mkdir()
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def fake_repository(folder):
    """The least that git and reflect take for a repository, made without starting git."""
    for name in ("objects", "refs"):
        (folder / ".git" / name).mkdir(parents=True, exist_ok=True)
    write(folder / ".git" / "HEAD", "ref: refs/heads/main\n")
    return folder
