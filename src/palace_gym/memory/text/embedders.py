"""Text to unit vectors: MiniLM for meaning, or hashed terms where no model is wanted."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.errors import InputError, unknown
from palace_gym.memory.arithmetic import unit_rows
from palace_gym.memory.notes import digest
from palace_gym.memory.text.words import stems, words

DIMENSIONS = 384

_MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_MODEL_FILES = {  # with the SHA-256 that each has at that revision
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
}
_MOST_TOKENS = 256  # the length that the model is published for
_WAY_OUT = "or choose the embedder 'lexical', which needs no model."


class Embedder(Protocol):
    name: str
    weight: float  # of its match beside BM25's, unless the settings give one
    foreign_weight: float  # the same, for a question that is not in English
    chance_cosine: float  # what unrelated texts reach
    reads_sentences: bool  # rather than bags of words

    @property
    def revision(self) -> str:
        """Vectors of two revisions cannot be mixed."""

    def embed(self, texts: Sequence[str]) -> Floats:
        """A row from `unit_rows` per text, or of zeros for a text that says nothing."""


def make_embedder(name: str, model: Path | None = None, revision: str = "") -> Embedder:
    """Given the `revision` of a store's vectors, the embedder makes none of another."""
    if name == MiniLM.name:
        return MiniLM(model, revision)
    if name != Lexical.name:
        raise unknown("embedder", name, [MiniLM.name, Lexical.name])
    check_revision(name, revision, Lexical.revision)
    return Lexical()


def check_revision(name: str, stored: str, present: str) -> None:
    if stored not in ("", present):
        raise InputError(
            f"the store holds vectors of '{name}' at revision {stored}, which cannot be mixed with those of "
            f"{present}. Use the model that it was built with, or export the store and build a new one."
        )


class PrecomputedEmbedder:
    """An embedder that is told some texts' vectors, as they came out on another machine."""

    def __init__(self, embedder: Embedder, known: Mapping[str, Floats]) -> None:
        self._embedder = embedder
        self._known = known
        self.name = embedder.name
        self.weight = embedder.weight
        self.revision = embedder.revision
        self.chance_cosine = embedder.chance_cosine
        self.reads_sentences = embedder.reads_sentences
        self.foreign_weight = embedder.foreign_weight

    def embed(self, texts: Sequence[str]) -> Floats:
        rows = [
            self._known[text] if text in self._known else self._embedder.embed([text])[0] for text in texts
        ]
        return np.array(rows, np.float32).reshape(-1, DIMENSIONS)


class Lexical:
    """Hashes each stem and its runs of letters, so that near spellings land close together."""

    name = "lexical"
    revision = "1"
    weight = 0.04
    foreign_weight = 0.04
    chance_cosine = 0.3
    reads_sentences = False

    def embed(self, texts: Sequence[str]) -> Floats:
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        for row, text in enumerate(texts):
            counts = Counter(stems(text) or words(text))
            if counts:
                axes, signs = zip(*map(_features, counts), strict=True)
                amounts = np.repeat(np.sqrt(list(counts.values())), [len(part) for part in axes])
                vectors[row] = np.bincount(np.concatenate(axes), amounts * np.concatenate(signs), DIMENSIONS)
        return unit_rows(vectors)


@lru_cache(maxsize=2**16)
def _features(term: str) -> tuple[Ints, Floats]:
    padded = f"<{term[:40]}>"
    pieces = [term, *(padded[at : at + size] for size in (3, 4) for at in range(len(padded) - size + 1))]
    hashes = np.array([zlib.crc32(piece.encode()) for piece in pieces])
    return hashes % DIMENSIONS, np.where(hashes >> 31, 1.0, -1.0)


class MiniLM:
    """all-MiniLM-L6-v2 through ONNX. The model is loaded when the first text needs it."""

    name = "minilm"
    weight = 0.28
    foreign_weight = 0.04
    chance_cosine = 0.1
    reads_sentences = True

    def __init__(self, folder: Path | None = None, revision: str = "") -> None:
        self._folder = folder
        self._stored_revision = revision

    @property
    def revision(self) -> str:
        return self._stored_revision or _revision_in(self._folder)

    def embed(self, texts: Sequence[str]) -> Floats:
        check_revision(self.name, self._stored_revision, _revision_in(self._folder))
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        # One text at a time: no padding to pay for, and a vector never depends on its batch.
        for row, text in enumerate(texts):
            if text.strip():
                tokenizer, session = _load(self._folder)
                ids = np.array([tokenizer.encode(text).ids], np.int64)
                feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
                vectors[row] = session.run(None, feed)[0][0].mean(axis=0)
        return unit_rows(vectors)


@cache
def _revision_in(folder: Path | None) -> str:
    """A folder's files are known by their content."""
    if folder is None:
        return _REVISION
    hashes = []
    for name in _MODEL_FILES:
        with _locate(name, folder).open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return _REVISION if hashes == list(_MODEL_FILES.values()) else f"files-{digest(*hashes)}"


@cache
def _load(folder: Path | None) -> tuple[Any, Any]:
    try:
        import onnxruntime
        import tokenizers

        tokenizer_file, model_file = (_locate(name, folder) for name in _MODEL_FILES)
    except ImportError:
        raise InputError(f"MiniLM needs an extra: pip install 'palace-gym[embed]', {_WAY_OUT}") from None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # short texts gain little from more, and runs stay repeatable
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer_file))
        session = onnxruntime.InferenceSession(str(model_file), options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX's errors share no narrower base
        raise InputError(
            f"{model_file}: cannot load the model ({error}). Fetch it again, {_WAY_OUT}"
        ) from None
    if session.get_outputs()[0].shape[-1] != DIMENSIONS:
        raise InputError(f"{model_file}: this is not all-MiniLM-L6-v2. Name a copy of {_MODEL}, {_WAY_OUT}")
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(max_length=_MOST_TOKENS)
    return tokenizer.compile(), session


def _locate(name: str, folder: Path | None) -> Path:
    if folder is not None:
        for path in (folder / name, folder / Path(name).name):
            if path.is_file():
                return path
        raise InputError(f"{folder}: it has no {name}. Name a folder that holds {_MODEL}, {_WAY_OUT}")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(_MODEL, name, revision=_REVISION)
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(_MODEL, name, revision=_REVISION))
    except Exception as error:  # the hub, its HTTP client and the disk each raise their own
        raise InputError(
            f"cannot download {_MODEL} ({type(error).__name__}). Check the connection, "
            f"name a folder that holds the model with --model, {_WAY_OUT}"
        ) from None
