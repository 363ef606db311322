"""The portable programs' memchr and memcmp, at every alignment, against Python's answers."""

import ctypes
import random
import subprocess

import pytest
from support import ROOT

pytestmark = pytest.mark.plain_build


def test_they_agree_with_python(tmp_path):
    source = ROOT / "packaging/portable/fast_memory.c"
    flags = ["-O2", "-fno-builtin", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "-o", tmp_path / "fast.so", source], check=True)
    library = ctypes.CDLL(tmp_path / "fast.so")
    library.memchr.restype = ctypes.c_void_p
    chance = random.Random(1)
    alphabet = [0, 1, 0x7F, 0x80, 0xFF, *[0x61] * 20]
    for _ in range(5000):
        one, other = (bytes(chance.choices(alphabet, k=48)) for _ in range(2))
        start, size, wanted = (
            chance.randrange(16),
            chance.randrange(32),
            chance.choice(alphabet[:6]),
        )
        buffer = ctypes.create_string_buffer(one)
        at, count = ctypes.byref(buffer, start), ctypes.c_size_t(size)

        found = library.memchr(at, wanted, count)
        index = found - ctypes.addressof(buffer) if found else -1
        assert index == one.find(wanted, start, start + size)

        left, right = one[start : start + size], other[:size]
        order = library.memcmp(at, right, count)
        assert (order < 0, order > 0) == (left < right, left > right)
