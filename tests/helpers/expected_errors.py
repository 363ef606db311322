"""Compares reported errors with the entries of a fixture's JSON file."""

import json


def meets(error, entry):
    """A null in the entry is not judged."""
    checks = {
        "file": lambda wanted: f"/{error['file']}".endswith(f"/{wanted}"),
        "line": lambda wanted: error["line"] == wanted,
        "code": lambda wanted: error["code"] == wanted,
        "test": lambda wanted: wanted in (error["test"] or ""),
        "severity": lambda wanted: error["severity"] == wanted,
        "message_has": lambda wanted: wanted in error["message"],
    }
    return all(checks[field](wanted) for field, wanted in entry.items() if wanted is not None)


def assert_errors(errors, entries):
    extra, missing = list(errors), []
    # The most exact entries choose first, so that a loose one cannot take another's error.
    for entry in sorted(entries, key=lambda entry: list(entry.values()).count(None)):
        match = next((error for error in extra if meets(error, entry)), None)
        if match:
            extra.remove(match)
        else:
            missing.append(entry)
    assert not missing and not extra, json.dumps({"missing": missing, "extra": extra}, indent=1)
