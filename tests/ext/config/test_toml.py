"""The TOML reader against Python's tomllib: both accept the same documents, with equal values."""

import datetime
import json
import random
import re
import subprocess
import tomllib

import pytest
from support import BUILD

WORDS = r"""
0 +0 -0 00 01 1_000 1__0 _1 1_ 9223372036854775807 -9223372036854775808 0xDEAD_beef 0x 0x_1 -0x1
0X1 0o17 0o8 0b101 0b2 0x00 1.0 1. .5 -0.0 1e5 1E-05 1e 1e+ 1e_1 1e1_0 1.e1 1_0.0_1 1._0 03.1 0e0
0.1 2.2250738585072011e-308 1.7976931348623159e308 1e999999999999999999999 1e-999999999999999999999
123456789012345678901234567890.5 inf +inf -inf nan -nan Inf infinity true false True truex tru
2024-02-29 2023-02-29 1900-02-29 2000-02-29 2024-13-01 2024-00-01 2024-04-31 2024-01-00 2024-1-01
07:32:00 07:32 24:00:00 07:60:00 07:32:00.123456789 07:32:00. 07:32:00Z 2024-01-01T07:32:00
2024-01-01t07:32:00z 2024-01-01T07:32:00-07:00 2024-01-01T07:32:00+24:00 2024-01-01T07:32:00+07
2024-01-01T 2024-01-0107:32:00 "" '' "a\tb\"\\" "\u00e9\U0001F600" "\u0000" "\ud800" "\U00110000"
"\u12" "\x41" "\e" "\/" 'C:\new' "é日本" "a 'a "a"b [] [,] [1,] [1,,] [[1],["a",{b=2}]] [1 {} {a=1,}
{a=1,a=2} {a.b=1,a.c=2} {a={},a.b=1} {a=1,a.b=2} {,} {a} {a=} {a=1
"""
VALUES = [
    *WORDS.split(),
    "2024-01-01 07:32:00",
    "2024-01-01 # a date",
    "2024-01-01  07:32:00",
    '"""\na\r\nb"""',
    '"""a \\  \n\n  b"""',
    '"""a\\ b"""',
    '"""a\rb"""',
    *('"""a' + '"' * count for count in range(8)),
    *("'" * count for count in range(1, 11)),
    "'''\r\n\\n'''",
    '"a\nb"',
    '"a\\\nb"',
    '"\x7f"',
    "'\x01'",
    '"\ufffd\t\x80"',
    "[\n1, # one\n\r\n2 # two\n,\n]",
    "[1 2]",
    "{a=1\n}",
    "{ a = [\n1] }",
    "1 # \x7f",
    "1 #\r",
    "1\r",
    "1 b = 2",
    "",
]
NAMES = ["a", "b", "a.b", "b.a", "a.a", "a.b.a", '"a"', "'b' . a", '""', '"a.b"', "1.2", "-_"]
DOCUMENTS = [f"x = {value}" for value in VALUES] + [
    "",
    "\n\r\n \t# only a comment",
    "[a]\n[a]",
    "[a.b]\n[a]\n[a]",
    "[a.b.c]\n[a]\nb.d = 1",
    "[a.b.c]\n[a]\nb.d = 1\n[a.b]",
    "[a.b.c]\n[a]\nb.c.d = 1",
    "a.b = 1\n[a]",
    "a.b = 1\n[a.c]",
    "a = []\n[[a]]",
    "a = [{}]\n[a.b]",
    "[[a]]\n[a.b]\n[[a]]\n[a.b]",
    "[[a.b]]\n[a]\nb.c = 1",
    "[[a.b]]\n[[a]]",
    "[ a . 'b' ] # c\n[[ c ]]",
    "[ [a]]",
    "[[a] ]",
    "[]",
    "[a.]",
    "[a] b = 1",
    '"""a""" = 1',
    '"a\\u0000" = 1\na = 2',
    "é = 1",
    "= 1",
    "a\n= 1",
    "a = 1\0",
]


def read_all(documents):
    framed = b"".join(b"%d:%s" % (len(document), document) for document in documents)
    output = subprocess.run(BUILD / "drivers/toml", input=framed, capture_output=True, check=True)
    return [json.loads(line) for line in output.stdout.splitlines()]


def as_python(node):
    [(kind, content)] = node.items()
    if kind == "table":
        return {bytes.fromhex(key).decode(): as_python(value) for key, value in content}
    if kind == "array":
        return [as_python(value) for _, value in content]
    if kind == "datetime":
        [moment] = tomllib.loads(f"x = {content}").values()
        assert isinstance(moment, datetime.date | datetime.time)
        return moment
    readers = {"string": lambda text: bytes.fromhex(text).decode(), "float": float.fromhex}
    return {**readers, "integer": int, "boolean": bool}[kind](content)


def reference(document):
    try:
        return tomllib.loads(document.decode())
    except ValueError:
        return None


def count_accepted_alike(documents):
    """tomllib takes integers of any size, and has no leap second or year 0. The standard does."""
    accepted = 0
    for document, result in zip(documents, read_all(documents), strict=True):
        if re.search(rb":\d\d:60|0000-", document) or "64 bits" in result:
            continue
        ours = None if isinstance(result, str) else as_python(result)
        assert repr(ours) == repr(reference(document)), (document, result)
        accepted += ours is not None
    return accepted


def generate(chance, values):
    forms = ["[{0}]", "[[{0}]]", "{0} = {2}", "{0}={2} # c", "{0} = {{{1} = {2}}}", "{0} = [{2}]"]
    lines = (
        chance.choice(forms).format(*chance.choices(NAMES, k=2), chance.choice(values))
        for _ in range(chance.randint(1, 6))
    )
    return chance.choice(["\n", "\r\n"]).join(lines).encode()


def mutate(chance, document):
    at = chance.randrange(len(document))
    piece = bytes(chance.choices(b"[]{}=.,#\"'\\ \t\r\n_+-:0169eExTZu\0\x7f\xc3\xa9", k=2))
    return document[:at] + piece[: chance.randint(0, 2)] + document[at + chance.randint(0, 2) :]


def test_corner_cases():
    assert count_accepted_alike([document.encode() for document in DOCUMENTS]) > 60


def test_generated_and_mutated_documents():
    chance = random.Random(1)
    values = [value for value in VALUES if reference(f"x = {value}".encode())]
    generated = [generate(chance, values) for _ in range(10_000)]
    mutated = [mutate(chance, document) for document in generated for _ in range(2)]
    assert 2_000 < count_accepted_alike(generated) < 9_000
    assert 2_000 < count_accepted_alike(mutated) < 18_000


def test_follows_the_standard_where_tomllib_does_not():
    leap, large, hexadecimal = read_all(
        [b"x = 23:59:60", b"x = 9223372036854775808", b"x = 0x8000000000000000"]
    )
    assert leap == {"table": [["78", {"datetime": "23:59:60"}]]}
    assert large == hexadecimal == "doc:1: the integer does not fit in 64 bits"


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (b"a = '''\n\n'''\r\na = 2", "doc:4: 'a' is already defined"),
        (b'\na = """\nnever closed\n', "doc:2: the string has no closing quote"),
        (b'a = "C:\\Users"', "doc:1: unknown escape in a string: double the backslash"),
        (b"\n# caf\xe9\n", "doc:2: not valid UTF-8"),
        ("a =\u00a01".encode(), "doc:1: a no-break space"),
        (b"```toml\n", "doc:1: a Markdown fence"),
        (b"a = " + b"[" * 500_000, "doc:1: nested deeper than 100 levels"),
        (b"a = " + b"{a=" * 200_000, "doc:1: nested deeper than 100 levels"),
        (b"a." * 400_000 + b"a = 1", "doc:1: nested deeper than 100 levels"),
        (b"#" * (2**20 + 1), "doc: larger than the limit of 1 MB"),
    ],
    ids=range(10),
)
def test_a_fault_names_its_line_and_cause(document, message):
    assert read_all([document])[0].startswith(message)


def test_a_table_may_fill_the_whole_size_limit():
    document = "".join(f"k{number}=1\n" for number in range(110_000)).encode()
    assert len(read_all([document])[0]["table"]) == 110_000
