"""An encoder: a sentence-transformers model, which turns a text into a vector."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, cached_property, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from lipisearch.errors import LipisearchError, needing
from lipisearch.formats.messages import log
from lipisearch.formats.textfile import StrPath
from lipisearch.indexer.vectors import model_files
from lipisearch.indexer.vectors.model_files import EncoderId
from lipisearch.kernels.compiler import Array
from lipisearch.text.normalization import plain_roman
from lipisearch.text.tokens import WORD

_BATCH_TOKENS = 1024
_MOST_TOKENS = 512
"""Some models take far more, or name no limit, but the time grows with the square."""
_PROMPTS = {"query": ("query",), "document": ("document", "passage", "corpus")}


@cache
def _deromanizer(lang: str) -> Callable[[list[str]], list[str]]:
    from lipisearch.derom.deromanizer import Deromanizer  # only an index with vectors needs it

    return Deromanizer(lang).deromanize


def deromanized(texts: Sequence[str], lang: str | None) -> list[str]:
    """The texts as an encoder gets them. Models cannot read Roman Hindi, but they know English.

    `lang` is None for plain English.
    """
    if lang is None:
        return list(texts)
    roman = [text for text in texts if any(map(plain_roman, WORD.findall(text)))]
    native = dict(zip(roman, _deromanizer(lang)(roman), strict=True)) if roman else {}
    return [native.get(text, text) for text in texts]


class Encoder:
    """A model, which is loaded when it is first needed. Threads take turns at it.

    A text's vector does not depend on which others are encoded with it: a batch has only texts of
    one length, so none is padded.
    """

    def __init__(self, id: EncoderId) -> None:
        self.id, self._lock = id, threading.RLock()
        self.query = lru_cache(1024)(self._query)

    @cached_property
    def _model(self) -> Any:
        return _loaded(self.id.name, str(model_files.verified_folder(self.id)))

    def _prompt(self, role: str) -> str:
        """A model that has no prompt for a role is listed with an empty one."""
        names = (*_PROMPTS[role], self._model.default_prompt_name)
        return str(next(filter(None, map(self._model.prompts.get, names)), ""))

    def _encoded(self, texts: list[str], role: str) -> Array:
        with self._lock:
            encode = getattr(self._model, f"encode_{role}")
            options = {"batch_size": len(texts), "show_progress_bar": False}
            return np.asarray(encode(texts, prompt=self._prompt(role), **options), np.float32)

    def _query(self, text: str) -> Array:
        return np.asarray(self._encoded([text], "query")[0])

    def lengths(self, texts: list[str], role: str) -> list[int | None]:
        """The tokens of each query or document with its prompt, or None if they are too many."""
        with self._lock:
            prompted = [self._prompt(role) + text for text in texts]
            tokens = self._model.tokenizer(prompted, verbose=False)["input_ids"] if texts else []
            most = min(self._model.max_seq_length or _MOST_TOKENS, _MOST_TOKENS)
        return [size if size <= most else None for size in map(len, tokens)]

    def documents(self, lengths: dict[str, int]) -> Iterator[tuple[list[str], Array]]:
        """Given texts with their `lengths`, yield batches of them with their vectors."""
        by_length = defaultdict(list)
        for text, length in lengths.items():
            by_length[length].append(text)
        for length, texts in by_length.items():
            size = max(_BATCH_TOKENS // length, 1)
            for start in range(0, len(texts), size):
                batch = texts[start : start + size]
                yield batch, self._encoded(batch, "document")

    def try_out(self) -> None:
        """Load the model, and see that it encodes text."""
        with _reported(self.id.name):
            self.lengths(["lipi"], "document")
            self.query("lipi")


_shared = lru_cache(4)(Encoder)


def encoder_of(id: EncoderId) -> Encoder:
    """The encoder that an index names, if its files are there and right. Nothing is downloaded."""
    model_files.verified_folder(id)
    return _shared(id)


def choose_encoder(given: StrPath) -> EncoderId:
    """The encoder that a user names. It is downloaded if this machine does not have it."""
    model_files.check_extra()
    name = model_files.full_name(given)
    if not Path(name).is_absolute():
        with suppress(LipisearchError):  # it is not here, or its download was cut short
            return _tried(name)
        log.info(f"Downloading {name} from the Hugging Face Hub.")
        _loaded(name, name, download=True)
    return _tried(name)


def _tried(name: str) -> EncoderId:
    if not (folder := model_files.folder_of(name)):
        raise LipisearchError(f"cannot load the encoder {name!r}: it has no config.json")
    encoder_of(id := EncoderId.of(name, folder)).try_out()
    return id


def _loaded(name: str, source: str, download: bool = False) -> Any:
    """A model's own code is never run, be it from the hub or from a folder."""
    with needing("dense"):
        import torch
        from sentence_transformers import SentenceTransformer
    # Where the processor has this type, it is over twice as fast, and as exact as int8 needs.
    is_fast = torch.cpu.get_capabilities().get("avx512_bf16") and not torch.cuda.is_available()
    with _reported(name), nullcontext() if download else _quiet():
        return SentenceTransformer(
            source,
            trust_remote_code=False,
            local_files_only=not download,
            model_kwargs={"dtype": torch.bfloat16 if is_fast else torch.float32},
        )


@contextmanager
def _reported(name: str) -> Iterator[None]:
    """The libraries raise errors of any class for a model that is not what they expect."""
    try:
        yield
    except LipisearchError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:300] or type(error).__name__
        if "trust_remote_code" in str(error):
            reason = "it comes with code of its own, which lipisearch never runs"
        raise LipisearchError(f"cannot load the encoder {name[:200]!r}: {reason}") from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep a bar for loading the weights out of every search's output."""
    logging: Any = import_module("transformers.utils.logging")
    was_shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if was_shown:
            logging.enable_progress_bar()
