"""Search by meaning. This module owns fastembed, and is imported only when a search asks for it."""

import os
import sqlite3
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from numpy.typing import NDArray

from orgos.features.knowledge.search.candidates import Similar
from orgos.features.knowledge.search.passages import passages

Progress = Callable[[list[str]], Iterable[str]]

_RELATED_COSINE = 0.2  # unrelated English sentences stay below it
# The mean is taken as if there were this many more vectors of zero: that of a few passages says nothing
# about what a collection has in common.
_PRIOR_PASSAGES = 30
_UNKNOWN_TOKENS = ("[UNK]", "<unk>")
_MOST_UNKNOWN = 0.2  # the share of a text's tokens


@cache
def load_model(name: str) -> TextEmbedding:
    """A model that fastembed lists, else a hub repository or a folder with `onnx/model.onnx`, mean-pooled."""
    if name.lower() not in {model["model"].lower() for model in TextEmbedding.list_supported_models()}:
        TextEmbedding.add_custom_model(
            name, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=name), dim=0
        )
    # fastembed's own default is the temporary folder, which a restart empties.
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "orgos", "models")
    folder = name if Path(name).is_absolute() else None
    return TextEmbedding(name, os.environ.get("FASTEMBED_CACHE_PATH", str(home)), specific_model_path=folder)


def embed_missing(db: sqlite3.Connection, name: str, progress: Progress) -> None:
    """Embed the parts whose text is new. Each is saved as it is done, so an interrupted run resumes."""
    sql = "SELECT digest, id FROM parts WHERE digest NOT IN (SELECT digest FROM vectors WHERE model = ?)"
    missing = dict(db.execute(sql, (name,)))
    if not missing:
        return
    for digest in progress(list(missing)):
        # Another search may have replaced the part meanwhile, and then there is no row.
        row = db.execute("SELECT text FROM parts WHERE id = ? AND digest = ?", (missing[digest], digest))
        for (text,) in row.fetchall():
            vectors = np.array(list(load_model(name).passage_embed(passages(text))), dtype=np.float16)
            with db:
                db.execute("REPLACE INTO vectors VALUES (?, ?, ?)", (name, digest, vectors.tobytes()))
    with db:
        db.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM parts)")


def can_read(name: str, text: str) -> bool:
    """False if the model lacks the script: to an English model, all Chinese sentences look alike."""
    tokenizer = getattr(load_model(name).model, "tokenizer", None)
    tokens = tokenizer.encode(text, add_special_tokens=False).tokens if tokenizer else []
    return sum(token in _UNKNOWN_TOKENS for token in tokens) <= _MOST_UNKNOWN * len(tokens)


def similar_parts(db: sqlite3.Connection, name: str, text: str) -> dict[int, Similar]:
    """For each part, its passage nearest to the text.

    The collection's mean is taken from every vector first. What all its passages share, such as the
    company's name and trade, then counts for nothing.
    """
    sql = "SELECT id, passages FROM parts JOIN vectors USING (digest) WHERE model = ?"
    rows = db.execute(sql, (name,)).fetchall()
    if not rows:
        return {}
    query = np.asarray(next(iter(load_model(name).query_embed(text))), dtype=np.float32)
    stored = np.frombuffer(b"".join(blob for _, blob in rows), np.float16)
    vectors = stored.reshape((-1, len(query))).astype(np.float32)
    plain = _cosines(vectors, query)
    mean = vectors.sum(axis=0) / (len(vectors) + _PRIOR_PASSAGES)
    vectors -= mean
    centred = _cosines(vectors, query - mean)
    similar = {}
    start = 0
    for part, blob in rows:
        # A part's blob is its passages' vectors, end to end.
        end = start + len(blob) // (stored.itemsize * len(query))
        best = int(centred[start:end].argmax())
        similar[part] = Similar(
            similarity=float(centred[start + best]),
            # By the plain cosine: the centred one moves with the collection, so no fixed limit fits it.
            related=bool(plain[start:end].max() >= _RELATED_COSINE),
            passage=best,
        )
        start = end
    return similar


def _cosines(vectors: NDArray[np.float32], query: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors @ query / (np.linalg.norm(vectors, axis=1) * np.linalg.norm(query)))
