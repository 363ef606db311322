"""Where the model is looked for, and what becomes of a missing or damaged one."""

import json
import os
import random
import sqlite3
import struct

import pytest
from model_reference import MODEL
from support import connect, value

WEIGHTS = "model.safetensors"
VOCABULARY = "vocab.txt"
TENSOR = "encoder.layer.5.output.LayerNorm.weight"


def embed(db):
    return value(db, "SELECT reflect_embed('Close the pool')")


def assert_refused(db, fault):
    with pytest.raises(sqlite3.OperationalError, match=f"{fault}.*run `reflect model`"):
        embed(db)


def link_model(folder):
    folder.mkdir(parents=True)
    for name in (WEIGHTS, VOCABULARY):
        (folder / name).symlink_to(MODEL / name)


def replace(path, content):
    path.unlink()  # never write through the link
    path.write_bytes(content)


def real_header():
    with open(MODEL / WEIGHTS, "rb") as file:
        return file.read(struct.unpack("<Q", file.read(8))[0])


def write_hollow_weights(folder, header):
    """A file of the real size with this header, and zeros that take no room for data."""
    header += b" " * (-len(header) % 8)
    replace(folder / WEIGHTS, struct.pack("<Q", len(header)) + header)
    os.truncate(folder / WEIGHTS, (MODEL / WEIGHTS).stat().st_size + 4096)


@pytest.fixture
def folder(private_home, tmp_path, monkeypatch):
    link_model(tmp_path / "my model")
    monkeypatch.setenv("REFLECT_MODEL", str(tmp_path / "my model"))
    return tmp_path / "my model"


@pytest.mark.parametrize(
    ("environment", "configured", "place"),
    [
        ({}, None, ".local/share/reflect/all-MiniLM-L6-v2"),
        ({"XDG_DATA_HOME": "{home}/data"}, None, "data/reflect/all-MiniLM-L6-v2"),
        ({"XDG_DATA_HOME": "relative"}, None, ".local/share/reflect/all-MiniLM-L6-v2"),
        ({"REFLECT_MODEL": ""}, "~/configured", "configured"),
        ({"REFLECT_MODEL": "~/chosen"}, "~/configured", "chosen"),
    ],
)
def test_the_folder(db, private_home, monkeypatch, environment, configured, place):
    for name, setting in environment.items():
        monkeypatch.setenv(name, setting.format(home=private_home))
    if configured:
        value(db, "SELECT reflect_configure(?)", f'[semantic]\nmodel = "{configured}"')
    assert_refused(db, f"is missing .*/{place}/{WEIGHTS}")
    link_model(private_home / place)
    assert len(embed(db)) == 384 * 4


def test_no_home_is_an_error_that_names_the_way_out(db, monkeypatch):
    monkeypatch.delenv("HOME")
    with pytest.raises(sqlite3.OperationalError, match="set HOME or REFLECT_MODEL"):
        embed(db)


@pytest.mark.parametrize("name", [WEIGHTS, VOCABULARY])
@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda path: None, "is missing"),
        (lambda path: path.touch(), "it is empty"),
        (os.mkdir, "it is not a file"),
        (os.mkfifo, "it is not a file"),
        (lambda path: path.symlink_to(path), "cannot be read"),
    ],
)
def test_something_else_in_a_files_place(db, folder, name, make, fault):
    (folder / name).unlink()
    make(folder / name)
    assert_refused(db, fault)


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"\x01", "cut short"),
        (b"\xff" * 64, "not a safetensors file"),
        (b"version https://git-lfs.github.com/spec/v1\n", "not a safetensors file"),
        (bytes(64), "header is not JSON"),
        (struct.pack("<Q", 4) + b'{"a"', "header is not JSON"),
        (struct.pack("<Q", 2) + b"[]", "word_embeddings.weight is missing"),
    ],
)
def test_weights_that_are_another_file(db, folder, content, fault):
    replace(folder / WEIGHTS, content)
    assert_refused(db, fault)


@pytest.mark.parametrize(
    ("size", "fault"),
    [(5000, "cut short"), (50_000_000, "past the end"), (90_000_000, "past the end")],
)
def test_truncated_weights(db, folder, size, fault):
    write_hollow_weights(folder, real_header())
    os.truncate(folder / WEIGHTS, size)
    assert_refused(db, fault)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"dtype": "F16"}, "is not float32"),
        ({"dtype": None}, "is not float32"),
        ({"shape": [768]}, "has the wrong shape"),
        ({"shape": [384, 1]}, "has the wrong shape"),
        ({"shape": {"rows": 384}}, "has the wrong shape"),
        ({"data_offsets": [0, 4]}, "has wrong offsets"),
        ({"data_offsets": [1536, 0]}, "has wrong offsets"),
        ({"data_offsets": [-1536, 0]}, "has wrong offsets"),
        ({"data_offsets": [2**64 - 1536, 2**64]}, "has wrong offsets"),
        ({"data_offsets": []}, "has wrong offsets"),
        ({"data_offsets": [10**9, 10**9 + 1536]}, "lies past the end"),
        ({"data_offsets": [1, 1537]}, "is not aligned"),
    ],
)
def test_a_wrong_tensor_is_named(db, folder, change, fault):
    header = json.loads(real_header())
    header[TENSOR].update(change)
    write_hollow_weights(folder, json.dumps(header, separators=(",", ":")).encode())
    assert_refused(db, f"{TENSOR} {fault}")


def test_random_damage_to_the_header_is_refused(db, folder):
    rng = random.Random(5)
    for _ in range(50):
        header = bytearray(real_header())
        for _ in range(3):
            header[rng.randrange(len(header))] = rng.choice(b'0123456789-e[]{},:"\x00\xff')
        write_hollow_weights(folder, bytes(header))
        assert_refused(db, "is damaged")


def test_weights_that_are_all_zeros(db, folder):
    write_hollow_weights(folder, real_header())
    assert_refused(db, "no usable vector")


@pytest.mark.parametrize("number", ["nan", "inf"])
def test_one_weight_that_is_no_number_and_then_a_repair(db, folder, number):
    header = real_header()
    start, _ = json.loads(header)["encoder.layer.0.attention.self.key.weight"]["data_offsets"]
    content = bytearray((MODEL / WEIGHTS).read_bytes())
    struct.pack_into("<f", content, 8 + len(header) + start, float(number))
    replace(folder / WEIGHTS, content)
    assert_refused(db, "no usable vector")

    (folder / WEIGHTS).unlink()
    (folder / WEIGHTS).symlink_to(MODEL / WEIGHTS)
    assert embed(db) == embed(connect())


@pytest.mark.parametrize("name", [WEIGHTS, VOCABULARY])
def test_a_file_that_shrinks_while_in_use(db, folder, name):
    replace(folder / name, (MODEL / name).read_bytes())
    vector = embed(db)
    os.truncate(folder / name, 20_000)
    assert_refused(db, "is damaged")
    assert_refused(db, "is damaged")
    (folder / name).write_bytes((MODEL / name).read_bytes())
    assert embed(db) == vector


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda text: text[:100_000], r"has \d+ of 30522 lines"),
        (lambda text: text.replace(b"\npool\n", b"\npooI\n"), "not the model's"),
        (lambda text: text.replace(b"\nthe\nof\n", b"\nof\nthe\n"), "not the model's"),
        (lambda text: text + b"extra\n", "not the model's"),
        (lambda text: b"same\n" * 30522, "line 2 is repeated"),
        (lambda text: b"x" * 300 + text, "line 1 is repeated or too long"),
        (lambda text: text * 5, "too large"),
    ],
)
def test_a_bad_vocabulary(db, folder, damage, fault):
    replace(folder / VOCABULARY, damage((MODEL / VOCABULARY).read_bytes()))
    assert_refused(db, fault)


def test_a_vocabulary_checked_out_on_windows(db, folder):
    vector = embed(db)
    text = (MODEL / VOCABULARY).read_bytes()
    replace(folder / VOCABULARY, b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    assert embed(connect()) == vector
