"""Choosing the lexicon's words: a language's own, and those that a related one may lend it."""

import unicodedata
from collections import defaultdict
from functools import cache

from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.translit.lexicon_builder import MIN_FREQUENCY
from lipisearch.text.languages import LANGUAGES

_SIGNS = {"SIGN NUKTA": "", "SIGN CANDRABINDU": "SIGN ANUSVARA"}
"""Hindi's neighbours seldom write these signs."""


def letter_name(letter: str) -> str:
    """Unicode's name without the script, which the Brahmic scripts share: `LETTER KA`."""
    return unicodedata.name(letter, "").partition(" ")[2]


def lexicon_frequencies(corpus: Corpus) -> dict[str, float]:
    """The commonest words that fit in the lexicon's trie."""
    frequencies = defaultdict(float, corpus.frequencies)
    for name, weight in corpus.sources.get("borrowed", {}).items():
        for word, frequency in _borrowed(corpus, name).items():
            frequencies[word] += weight * frequency
    kept, prefixes = {}, set[str]()
    for word in sorted(frequencies, key=frequencies.__getitem__, reverse=True):
        if frequencies[word] < MIN_FREQUENCY or len(prefixes) >= corpus.size.trie_nodes:
            break
        kept[word] = frequencies[word]
        prefixes.update(word[:end] for end in range(1, len(word) + 1))
    return kept


def _borrowed(corpus: Corpus, name: str) -> dict[str, float]:
    """The words of `text/CODE/FILE`, letter for letter in the corpus's script.

    Languages share their names and learned words, and not their commonest ones. So the
    frequencies are flattened by a square root.
    """
    counts = Corpus(corpus.data, LANGUAGES[name.split("/")[1]]).mixture({name: 1})
    letters = {letter_name(x): x for x in corpus.alphabet} | {"": ""}

    @cache
    def own(letter: str) -> str:
        sound = letter_name(letter) or "?"
        return letters.get(_SIGNS.get(sound, sound), "?")

    total, found = sum(p**0.5 for p in counts.values()), defaultdict[str, float](float)
    for word, p in counts.items():
        if "?" not in (spelled := "".join(map(own, word))):
            found[spelled] += p**0.5 / total
    return found
