"""One language's romanizer for single words: by their sounds, or in English if they are loans."""

from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.roman.choosing import likely_spellings
from lipisearch.derom.roman.conventions import Convention, convention_of
from lipisearch.derom.roman.english import EnglishList, EnglishWords
from lipisearch.derom.roman.evidence import Evidence
from lipisearch.derom.roman.loans import LoanFinder, Loans
from lipisearch.derom.translit.modelset import load_models
from lipisearch.derom.translit.spellings import TYPED_WEIGHT
from lipisearch.kernels.batch_cache import BatchCache
from lipisearch.kernels.batching import batches
from lipisearch.kernels.compiler import Array
from lipisearch.text.normalization import MAX_WORD_LETTERS, normalized

CHOICES_FILE, LOANS_FILE, ENGLISH_FILE = "roman-choices", "roman-loans", "roman-english"
MAX_REVERSE_COST = 0.75
"""The reverse model knows no convention, so it counts against a spelling by at most this much."""
SILENCE_WEIGHT = 0.3
"""It also writes silent vowels. So a letter costs this much of the convention's log odds."""
WORDS_PER_BATCH = 192
_IZAFAT = ("\u0650", "\u06c2", "\u06c1\u0654")
"""The marks that end an Urdu word which is linked to the next, as in `dil-e nadan`."""


class ChoiceWeights(NamedTuple):
    weights: Array


def by_sound(
    convention: Convention, weights: Array, natives: list[str], evidence: Evidence | None = None
) -> list[str]:
    """Each word's likeliest spelling within the convention."""
    found = likely_spellings(convention.choices(natives), weights)
    romans, scores = found.strings(), found.scores
    firsts = np.flatnonzero(np.diff(found.words, prepend=-1))
    if evidence:
        letters = np.diff(found.letters.starts) * np.log(convention.odds.get("", 1))
        reverse = evidence.spelled(found.words, romans) - SILENCE_WEIGHT * letters
        reverse -= np.maximum.reduceat(reverse, firsts)[found.words]
        uses = np.log(evidence.typed(found.words, romans).sum(1).clip(1))
        scores = scores + reverse.clip(-MAX_REVERSE_COST) + TYPED_WEIGHT * uses
    return [romans[i] for i in np.lexsort((-scores, found.words))[firsts].tolist()]


class Speller:
    """Spells the words of one script. Without models, it takes the convention's usual choices."""

    def __init__(self, root: Path, script: str, lang: str | None, english: bool) -> None:
        """A file that the folder `root` lacks comes from the bundled models."""
        self._root, self._convention = root, convention_of(script, lang)
        self._weights, self._models, self._loans = np.zeros(1, np.int8), None, None
        if lang and (folder := self._folder(lang, CHOICES_FILE)):
            self._weights = modelfiles.load(ChoiceWeights, folder, CHOICES_FILE).weights
            self._models = load_models(root / lang if (root / lang).is_dir() else folder)
            self._loans = modelfiles.load(Loans, folder, LOANS_FILE) if english else None
        self.spell = BatchCache(self._spell)
        """Each word's spelling. A word that has no sounds stays as it is."""

    def _folder(self, inside: str, name: str) -> Path | None:
        folders = (self._root / inside, modelfiles.BUNDLED / inside)
        return next((x for x in folders if (x / f"{name}.npz").exists()), None)

    @cached_property
    def _finder(self) -> LoanFinder | None:
        if not (self._loans and self._models):
            return None
        words = _english_words(self._folder("", ENGLISH_FILE) or self._root)
        listed = EnglishList(words, self._models.lexicon)
        return LoanFinder(self._loans, self._convention, self._models, listed)

    def _spell(self, words: list[str]) -> list[str]:
        natives = [x.translate(self._convention.stand_ins) for x in normalized("NFC", words)]
        spelled: dict[str, str] = {}
        for batch in batches(dict.fromkeys(natives), max_items=WORDS_PER_BATCH):
            usual = [x for x in batch if self._models and 0 < len(x) <= MAX_WORD_LETTERS]
            if self._models and usual:
                evidence = Evidence(self._models, usual)
                romans = by_sound(self._convention, self._weights, usual, evidence)
                romans = self._finder.spellings(evidence, romans) if self._finder else romans
                spelled.update(zip(usual, romans, strict=True))
            if rest := [x for x in batch if x not in spelled]:
                romans = by_sound(self._convention, self._weights, rest)
                spelled.update(zip(rest, romans, strict=True))
        return [
            (spelled[native] or word) + "-e" * word.endswith(_IZAFAT)
            for native, word in zip(natives, words, strict=True)
        ]


@cache
def _english_words(folder: Path) -> EnglishWords:
    return modelfiles.load(EnglishWords, folder, ENGLISH_FILE)
