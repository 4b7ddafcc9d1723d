"""Search by meaning. This module owns fastembed, and is imported only when a search asks for it."""

import os
import sqlite3
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

from orgos.features.knowledge.search.passages import passages
from orgos.features.knowledge.search.rank import Similar

Progress = Callable[[list[str]], Iterable[str]]

_RELATED = 0.2  # cosine; unrelated English sentences stay below it
_SHRINK = 30  # passages; the mean of a few says nothing about what a collection has in common


@cache
def load_model(name: str) -> TextEmbedding:
    """A model that fastembed lists, else a hub repository or a folder with `onnx/model.onnx`, mean-pooled."""
    if name.lower() not in {model["model"].lower() for model in TextEmbedding.list_supported_models()}:
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=0)
    # fastembed's own default is the temporary folder, which a restart empties.
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "orgos", "models")
    folder = name if os.path.isabs(name) else None
    return TextEmbedding(name, os.environ.get("FASTEMBED_CACHE_PATH", str(home)), specific_model_path=folder)


def embed_missing(db: sqlite3.Connection, name: str, progress: Progress) -> None:
    """Embed the parts whose text is new. Each is saved as it is done, so an interrupted run resumes."""
    sql = "SELECT digest, id FROM parts WHERE digest NOT IN (SELECT digest FROM vectors WHERE model = ?)"
    missing = dict(db.execute(sql, (name,)))
    if not missing:
        return
    for digest in progress(list(missing)):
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
    return sum(token in ("[UNK]", "<unk>") for token in tokens) * 5 <= len(tokens)


def similar_parts(db: sqlite3.Connection, name: str, text: str) -> dict[int, Similar]:
    """For each part, its passage nearest to the text.

    The collection's mean is taken from every vector first. What all its passages share, such as the
    company's name and trade, then counts for nothing.
    """
    sql = "SELECT id, passages FROM parts JOIN vectors USING (digest) WHERE model = ?"
    rows = db.execute(sql, (name,)).fetchall()
    if not rows:
        return {}
    asked = np.asarray(next(iter(load_model(name).query_embed(text))), dtype=np.float32)
    stored = np.frombuffer(b"".join(blob for _, blob in rows), np.float16)
    vectors = stored.reshape(-1, len(asked)).astype(np.float32)
    plain = vectors @ asked / (np.linalg.norm(vectors, axis=1) * np.linalg.norm(asked))
    mean = vectors.sum(axis=0) / (len(vectors) + _SHRINK)
    vectors -= mean
    centred = vectors @ (asked - mean) / (np.linalg.norm(vectors, axis=1) * np.linalg.norm(asked - mean))
    found, start = {}, 0
    for part, blob in rows:
        end = start + len(blob) // (2 * len(asked))
        best = int(centred[start:end].argmax())
        found[part] = Similar(float(centred[start + best]), bool(plain[start:end].max() >= _RELATED), best)
        start = end
    return found
