"""The reference for reflect_embed (Hugging Face's tokenizer and ONNX Runtime), and its files."""

import functools
import subprocess
from collections.abc import Iterable

import numpy as np
import numpy.typing as npt
import onnxruntime  # type: ignore[import-untyped]
from support import BUILD
from tokenizers import Tokenizer  # type: ignore[import-untyped]

MODEL = BUILD / "model"
REFERENCE = MODEL / "reference"
DRIVER = BUILD / "drivers" / "embed"
WINDOW = 256

Vector = npt.NDArray[np.float32]


@functools.cache
def tokenizer() -> Tokenizer:
    loaded = Tokenizer.from_file(str(REFERENCE / "tokenizer.json"))
    loaded.no_padding()
    loaded.enable_truncation(WINDOW)
    return loaded


@functools.cache
def runtime() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(
        str(REFERENCE / "model.onnx"), options, providers=["CPUExecutionProvider"]
    )


def reference_tokens(text: str) -> list[int]:
    return list(tokenizer().encode(text).ids)


def reference_vector(text: str) -> Vector:
    ids = np.array([reference_tokens(text)], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    mean = runtime().run(None, inputs)[0][0].mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


def as_vector(blob: bytes) -> Vector:
    return np.frombuffer(blob, dtype=np.float32)


def drive(*arguments: str, texts: Iterable[str] = ()) -> list[str]:
    """The lines that tests/drivers/embed.c prints."""
    request = b"".join(b"%d:%s" % (len(data), data) for data in map(str.encode, texts))
    done = subprocess.run(
        [str(DRIVER), str(MODEL), *arguments], input=request, stdout=subprocess.PIPE, check=True
    )
    return done.stdout.decode().splitlines()


def our_tokens(texts: Iterable[str]) -> list[list[int]]:
    return [[int(token) for token in line.split()] for line in drive("tokens", texts=texts)]
