"""Readings that a spelling has in chat, as `h` has है and `bht` has बहुत.

The transliterators learn from words that were written out. `lipisearch train` finds the short
forms in posts, and they are mixed into a word's readings here. The line then chooses as usual.
"""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.decode.lattice import EVERYDAY, READINGS, Entry, entry_of
from lipisearch.derom.translit.modelset import ModelSet
from lipisearch.kernels.batch_cache import unpacked
from lipisearch.kernels.compiler import Array

IN_CAPITALS = 0.002
"""Multiplies the odds of a chat reading for a word in capitals, which is more often an initial."""


class Chat(NamedTuple):
    """A row per pair of a spelling and a native word."""

    romans: Array
    natives: Array
    shares: Array
    """The probability that the pair takes from the spelling's other readings."""
    uses: Array
    """How often the posts have the pair."""

    def without(self, romans: set[str]) -> "Chat":
        """The table without these spellings, for which a user's own pairs are to decide."""
        kept = np.isin(self.romans, list(romans), invert=True)
        return Chat(*(column[kept] for column in self))


def load_chat(folder: Path) -> Chat:
    """A language's table. It is empty if the folder of models has none."""
    if (folder / "chat.npz").exists():
        return modelfiles.load(Chat, folder)
    return Chat(*(np.empty(0, kind) for kind in (str, str, float, int)))


class ChatReadings:
    """Looks spellings up in a language's `Chat` table."""

    def __init__(self, models: ModelSet) -> None:
        self._models = models
        self._rows: dict[str, list[tuple[str, float, float]]] = defaultdict(list)
        columns = (column.tolist() for column in load_chat(models.folder))
        for roman, native, share, uses in zip(*columns, strict=True):
            self._rows[roman].append((native, share, uses))

    def mixed(self, roman: str, entry: Entry, in_capitals: bool) -> Entry:
        """`entry` with the chat readings of `roman`, if it has any.

        A word alone on its line gets them only as far as the posts show them to be common.
        """
        if roman not in self._rows:
            return entry
        added, shares, uses = zip(*self._rows[roman], strict=True)
        (old,) = unpacked([entry[1]], READINGS)
        natives, listed = list(dict.fromkeys([*entry[0], *added])), len(entry[0])
        rows = [natives.index(native) for native in added]
        weights = np.array(shares) * (IN_CAPITALS if in_capitals else 1)
        weights /= weights.sum() + 1 - sum(shares)
        everyday = np.square(uses) / (np.square(uses) + EVERYDAY**2)
        probs = np.zeros((2, len(natives)))
        for i, (name, taken) in enumerate({"scores": weights, "alone": weights * everyday}.items()):
            probs[i, :listed] = (1 - taken.sum()) * np.exp(old[name][:listed])
            probs[i, rows] += taken
        ids, (scores, alone) = self._models.lexicon.word_ids(natives), np.log(probs + 1e-30)
        return entry_of(natives, ids, scores, alone, old["nativeness"])
