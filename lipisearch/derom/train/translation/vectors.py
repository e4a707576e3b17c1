"""Words as vectors of a multilingual sentence encoder, and each word's nearest foreign words."""

from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from lipisearch.errors import LipisearchError, needing
from lipisearch.formats import atomic
from lipisearch.formats.messages import log
from lipisearch.kernels.compiler import Array

ENCODER = "sentence-transformers/LaBSE"
NEIGHBOURS = 24
_WORDS_PER_FILE, _WORDS_PER_BATCH, _ROWS_PER_PRODUCT = 5000, 256, 256
_COMPONENTS = 255


def load_encoder(name: str) -> Any:
    with needing("train"):
        from sentence_transformers import SentenceTransformer
    try:
        return SentenceTransformer(name, model_kwargs={"dtype": torch.bfloat16})
    except OSError as error:
        raise LipisearchError(f"cannot load {name}: {str(error).splitlines()[0]}") from error


class WordVectors:
    """Encodes each word once. `folder` keeps the vectors, for all languages and later runs."""

    def __init__(self, folder: Path, encoder: str = ENCODER) -> None:
        self._folder, self._name = folder, encoder

    @cached_property
    def _encoder(self) -> Any:
        return load_encoder(self._name)

    def __call__(self, words: list[str]) -> Array:
        """A unit vector for each word."""
        self._folder.mkdir(parents=True, exist_ok=True)
        known, wanted = dict[str, Array](), set(words)
        for path in (paths := sorted(self._folder.glob("*.npz"))):
            with np.load(path) as file:
                if not wanted.isdisjoint(listed := file["words"].tolist()):
                    known.update(zip(listed, file["vectors"], strict=True))
        missing = [word for word in words if word not in known]
        for n, start in enumerate(range(0, len(missing), _WORDS_PER_FILE), len(paths)):
            log.info("Encoding words: %d are left", len(missing) - start)
            vectors = self._encoded(chunk := missing[start : start + _WORDS_PER_FILE])
            known.update(zip(chunk, vectors, strict=True))
            with atomic.file_draft(self._folder / f"{n:05}.npz") as draft, draft.open("wb") as out:
                np.savez(out, words=chunk, vectors=vectors)
        return np.array([known[word] for word in words])

    def _encoded(self, words: list[str]) -> Array:
        """Words with as many tokens go together, since padding would cost as much as they do."""
        lengths = np.array(list(map(len, self._encoder.tokenizer(words)["input_ids"])))
        groups = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
        options = {"batch_size": _WORDS_PER_BATCH, "normalize_embeddings": True}
        parts = [self._encoder.encode([words[i] for i in x], **options) for x in groups]
        return np.vstack(parts).astype(np.float16)[np.concatenate(groups).argsort()]


class Neighbours(NamedTuple):
    """By word and rank: the nearest words of the other language, and their cosines."""

    words: Array
    cosines: Array


def nearest(sources: Array, targets: Array) -> Neighbours:
    """The search is by the main components in bfloat16, which is fast. The cosines are exact."""
    queries, exact = torch.tensor(sources).float(), torch.tensor(targets).float()
    mean = queries.mean(0)
    centred = exact - exact.mean(0)  # this lowers all of a word's cosines alike
    axes = torch.linalg.eigh(centred[::8].T @ centred[::8]).eigenvectors[:, -_COMPONENTS:]
    # The queries' mean lies mostly outside those axes, so its part is a column of its own.
    rough = torch.column_stack([centred @ axes, centred @ mean]).bfloat16()
    shape = len(sources), min(NEIGHBOURS, len(targets))
    found = Neighbours(np.empty(shape, np.int64), np.empty(shape, np.float32))
    for start in range(0, len(sources), _ROWS_PER_PRODUCT):
        rows = queries[span := slice(start, start + _ROWS_PER_PRODUCT)]
        own = torch.column_stack([(rows - mean) @ axes, torch.ones(len(rows))])
        words = (own.bfloat16() @ rough.T).topk(shape[1]).indices
        found.words[span] = words.numpy()
        found.cosines[span] = (exact[words] @ rows[:, :, None])[..., 0].numpy()
    return found
