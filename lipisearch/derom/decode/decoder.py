"""The decoder, which reads every Roman word of a text as a word of one language."""

from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.decode.chat import ChatReadings
from lipisearch.derom.decode.lattice import MARGIN, READINGS, Entry, Lattice, list_readings
from lipisearch.derom.decode.marked_spellings import rerank_by_marks
from lipisearch.derom.decode.register import register_shifts
from lipisearch.derom.decode.viterbi import decode
from lipisearch.derom.ngrams import LOG_UNIT
from lipisearch.derom.translit.modelset import ModelSet, load_models
from lipisearch.derom.translit.transliterator import MAX_NBEST, Discriminative, Transliterator
from lipisearch.kernels.batch_cache import BatchCache, packed
from lipisearch.kernels.batching import batches
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.threads import spread
from lipisearch.text.normalization import plain_native, plain_roman
from lipisearch.text.schemes import in_iso, marks_lengths
from lipisearch.text.scripts import script_of


class Tuning(NamedTuple):
    """What `lipisearch train` tunes for whole lines."""

    context: Array
    """The weight of the word n-gram model's scores, against 1 for those of the readings."""


class Decoder:
    """Gets each word's readings from a transliterator, caches them, and chooses among them."""

    heeds_capitals = True
    """Whether capitals inside a word may be marks of ITRANS."""
    margin = MARGIN
    """By how many nats a word's context may overrule its likeliest reading."""

    def __init__(
        self, models: ModelSet, method: type[Transliterator] = Discriminative, chat: bool = False
    ) -> None:
        """With `chat`, a spelling also has the readings that it has in chat."""
        self.models, self.transliterator = models, method(models)
        self._chat = ChatReadings(models) if chat else None
        self._transliterations = BatchCache(self.transliterate)
        self._entries = BatchCache(self._look_up)

    @cached_property
    def tuning(self) -> Tuning:
        return modelfiles.load(Tuning, self.models.folder)

    def lattice(self, words: list[str]) -> Lattice:
        return Lattice.of(self._entries(words))

    def choose(self, lattice: Lattice, ids: Array, context: float | None = None) -> Array:
        """For each token of `ids`, the index of its best reading in `lattice.natives`."""
        weight = self.tuning.context.item() if context is None else context
        shifts = self.shifts(lattice, ids)
        return decode(ids, lattice.readings, shifts, self.models.words, weight, self.margin)

    def shifts(self, lattice: Lattice, ids: Array) -> Array:
        """By token and reading: the change in score for the register of the line."""
        return register_shifts(ids, lattice.readings, self.models.register)

    def rarities(self, ids: Array) -> Array:
        """The negative log frequency of the language model's words. Unknown ones are infinite."""
        return np.where(ids > 0, -LOG_UNIT * self.models.words.ngrams.marginals[ids], np.inf)

    def _look_up(self, words: list[str]) -> list[Entry]:
        """Spellings that differ only in case, accents or stretching share one entry."""
        romans = [plain_roman(word) for word in words]
        others = [word for word, roman in zip(words, romans, strict=True) if not roman]
        read = iter(self._transliterations([roman for roman in romans if roman]))
        kept = iter(self._keep(others) if others else ())
        return [
            self._as_typed(word, roman, next(read)) if roman else next(kept)
            for word, roman in zip(words, romans, strict=True)
        ]

    def _as_typed(self, word: str, roman: str, entry: Entry) -> Entry:
        """The entry of `roman`, changed for the marks of `word` or else for its use in chat."""
        if iso := in_iso(word, self.heeds_capitals):
            return rerank_by_marks(entry, iso, marks_lengths(word), self.models.lexicon)
        return self._chat.mixed(roman, entry, word.isupper()) if self._chat else entry

    def _keep(self, words: list[str]) -> list[Entry]:
        """Entries for words that are not Roman, and so are their own only reading."""
        readings = np.zeros(len(words), READINGS)
        readings["count"] = readings["listed"] = 1
        if any(map(script_of, words)):  # the lexicon takes a while to load
            readings["ids"][:, 0] = self.models.lexicon.word_ids(list(map(plain_native, words)))
        return list(zip(zip(words), packed(readings), strict=True))

    def transliterate(self, romans: list[str]) -> list[Entry]:
        """The entries of distinct words in `plain_roman` form."""
        ordered = sorted(romans, key=len)  # words of similar length need the least padding
        parts = list(batches(ordered, max_items=self.transliterator.words_per_batch))
        found = chain.from_iterable(spread(self._read, parts))
        return list(map(dict(zip(ordered, found, strict=True)).__getitem__, romans))

    def _read(self, romans: list[str]) -> list[Entry]:
        lexicon, ranked = self.models.lexicon, self.transliterator.rank(romans)
        readings = np.zeros(len(romans), READINGS)
        chosen = list_readings(ranked, lexicon.model_ids, readings)
        listed = np.arange(MAX_NBEST) < readings["listed"][:, None]
        words = listed.nonzero()[0]
        natives = iter(ranked.candidates.spelled(lexicon.alphabet, words, chosen[listed]))
        rows = zip(romans, readings["listed"].tolist(), packed(readings), strict=True)
        return [(tuple(islice(natives, count)) or (roman,), row) for roman, count, row in rows]


_decoder = cache(Decoder)


def load_decoder(folder: Path, method: type[Transliterator] = Discriminative) -> Decoder:
    """The process's one decoder for these models, so that its cache serves every caller.

    A method that is a single model stays one, and so reads no chat.
    """
    return _decoder(load_models(folder), method, issubclass(method, Discriminative))
