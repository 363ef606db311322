import os
import warnings

import pytest

# Only `make test-agents` has the programs, and the namespace to run them in.
collect_ignore_glob = [] if "TEST_AGENTS" in os.environ else ["test_*.py"]

MOST_TRIES = 3


def hook_was_starved(folder):
    log = folder / "home/.local/state/reflect/hook.log"
    return log.exists() and "ran out of time" in log.read_text()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """On a starved machine the hook gives up its answer after a second, as it should. A test that
    failed after that starts again in a new folder. Any other failure stands."""
    arguments = pyfuncitem.callspec.params if hasattr(pyfuncitem, "callspec") else {}
    for attempt in range(1, MOST_TRIES + 1):
        folder = pyfuncitem.funcargs["tmp_path"] / str(attempt)
        folder.mkdir()
        try:
            pyfuncitem.function(**arguments, tmp_path=folder)
            break
        except Exception:
            if attempt == MOST_TRIES or not hook_was_starved(folder):
                raise
            warnings.warn("the hook ran out of time, so the test starts again", stacklevel=1)
    return True
