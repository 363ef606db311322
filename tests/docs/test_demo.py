import subprocess
import sys

from support import FIXTURES


def test_the_demo_closes_the_loop():
    command = [sys.executable, FIXTURES / "demo/demo.py"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert printed.count("`PYTHONPATH=. python3 scripts/payday.py` passed") == 2
    assert "dates.py:3: ValueError" in printed
    assert printed.count("known lesson: Check that user input") == 1
    assert "converting it (confidence 0.67)" in printed
    assert "seen 2 times" in printed
