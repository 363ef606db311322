"""Runs the redactor over every command of ../shared/trajectories: with a secret planted in each,
which must go, and as recorded, which should stay as it is. No command is run."""

import gzip
import json
import random
import string
import sys

from support import SHARED, connect, value

PLANTS = [
    "DB_PASSWORD={secret} {command}",
    "export NPM_TOKEN={secret} && {command}",
    "{command} --password {secret}",
    "{command} \\\n  --api-key \\\n  {secret}",
    "{command} --otp {secret}",
    "{command} --otp={secret}",
    "{command} postgres://al:{secret}@db/app",
    "{command} && curl -s \\\n  -u al:{secret} https://example.com",
    "{command}; mysql -uroot \\\n  -p{secret} app",
    "{command} -H 'Authorization: Bearer {secret}'",
    "{command}\nCalledProcessError: Command '['mysql', '-uroot', '-p{secret}']'",
    '{command}\nrunning: "deploy" "--password" "{secret}"',
]


def recorded_commands() -> list[str]:
    commands = set()
    for path in SHARED.glob("trajectories/*.jsonl.gz"):
        with gzip.open(path, "rt") as lines:
            steps = map(json.loads, lines)
            commands |= {step["command"] for step in steps if step["kind"] == "command"}
    return sorted(commands)


def main() -> int:
    db = connect()
    generator = random.Random(1)
    commands = recorded_commands()
    missed, changed = 0, 0
    changed_lines: set[str] = set()
    for command in commands:
        for plant in PLANTS:
            secret = "".join(generator.choices(string.ascii_letters, k=9)) + "42"
            text = plant.format(command=command, secret=secret)
            if secret in value(db, "SELECT reflect_redact(?)", text):
                missed += 1
                print("missed: ", repr(text[-120:]))
        clean = value(db, "SELECT reflect_redact(?)", command)
        changed += clean != command
        changed_lines |= set(command.splitlines()) - set(clean.splitlines())
    for line in sorted({line.strip()[:150] for line in changed_lines}):
        print("changed:", line)
    print(f"{missed} of {len(commands) * len(PLANTS)} planted secrets missed")
    print(f"{changed} of {len(commands)} distinct commands changed")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
