"""reflect's SQLite extension."""

import sqlite3
from pathlib import Path

__all__ = ["load", "loadable_path"]


def loadable_path() -> str:
    """The path of the extension, for `load_extension` or the shell's `.load`."""
    return str(next(Path(__file__).resolve().parent.glob("reflect.*")))


def load(connection: sqlite3.Connection) -> None:
    """Loads the extension, and leaves the loading of further extensions turned off."""
    if not hasattr(connection, "enable_load_extension"):
        raise sqlite3.NotSupportedError(
            "this Python was built without SQLite extensions; use Debian's, Homebrew's or uv's"
        )
    connection.enable_load_extension(True)
    try:
        connection.load_extension(loadable_path())
    finally:
        connection.enable_load_extension(False)
