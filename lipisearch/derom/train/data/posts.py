"""Social media posts with a label for each token, converted to the label set of FIRE 2015."""

import zlib
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import regex

from lipisearch.derom.annotations import standard_label
from lipisearch.derom.langid.fire_labels import FIRE_LABELS, MIXED, OTHER
from lipisearch.derom.langid.word_features import core
from lipisearch.derom.train.data.corpus import TUNING_INTERVAL, read_blocks
from lipisearch.text.languages import ENGLISH

Utterance = list[tuple[str, str]]
"""Tokens, each with its label. An empty label is not learned from."""

ACRONYM = "acro"
"""A label that some files have, and FIRE 2015 lacks."""
COPIED = 5.0
"""A word comes from a sentence's English original if it is this many times as likely in the
translations of the sentences that have it as in those of the others."""

_WORDLIKE = regex.compile(r"\p{L}{2,}\W*")
_KEY_WORDS = 3


def read_posts(data: Path, names: Iterable[str]) -> tuple[list[Utterance], list[Utterance]]:
    """The distinct posts of the files: those to train on, and those to tune on."""
    blocks = (block for name in names for block in read_blocks(data / name))
    return _split([(row[0], _label(*row[:2])) for row in block] for block in blocks)


def read_translated(
    data: Path, names: Iterable[str], code: str
) -> tuple[list[Utterance], list[Utterance]]:
    """Like `read_posts`, for files of English sentences and their code-mixed Roman translations.

    A word that the original lacks is in the language `code`. One that it has is English, unless
    translators write it about as often without it, as they do with the Hindi `do` and `me`.
    """
    rows = [row for name in names for block in read_blocks(data / name) for row in block]
    pairs = [([core(w) for w in row[0].split()], row[1].split()) for row in rows]
    offered = Counter(word for english, _ in pairs for word in set(english))
    used = Counter((w, w in english) for english, mixed in pairs for w in set(map(core, mixed)))

    def labelled(english: list[str], mixed: list[str]) -> Utterance:
        words, quoted = [core(word) for word in mixed], set(pairwise(english))

        def label(i: int, word: str) -> str:
            elsewhere = used[word, False] / (len(pairs) - offered[word] + 1)
            is_copied = used[word, True] > COPIED * elsewhere * offered[word]
            if word not in english:  # translators also add English words of their own
                return "" if used[word, True] > used[word, False] else code
            in_quotation = quoted.intersection(pairwise(words[max(0, i - 1) : i + 2]))
            return ENGLISH if in_quotation or is_copied else ""

        return [(mixed[i], label(i, word) if word else OTHER) for i, word in enumerate(words)]

    return _split(labelled(english, mixed) for english, mixed in pairs)


def _split(posts: Iterable[Utterance]) -> tuple[list[Utterance], list[Utterance]]:
    """The split goes by the consonants of a post's first words. So a post is on the same side in
    every file, and so are most copies of one sentence that different people typed.
    """
    sides: tuple[dict[str, Utterance], ...] = ({}, {})
    for post in posts:
        words = [word for token, _ in post if (word := core(token))]
        key = regex.sub("[aeiouhyw]", "", "".join(words[:_KEY_WORDS]))[:5]
        sides[zlib.crc32(key.encode()) % TUNING_INTERVAL == 0].setdefault(" ".join(words), post)
    return list(sides[0].values()), list(sides[1].values())


def cut(utterances: list[Utterance], words: int) -> list[Utterance]:
    """The utterances in pieces of at most this many words, which are more like queries."""
    return [rows[i : i + words] for rows in utterances for i in range(0, len(rows), words)]


def _label(token: str, label: str) -> str:
    """The files label many ordinary words as symbols, so such labels are not learned from."""
    label = MIXED if label.startswith("en+") else OTHER if label == "O" else standard_label(label)
    doubtful = label == OTHER and _WORDLIKE.fullmatch(token)
    return label if label in (*FIRE_LABELS, ACRONYM) and not doubtful else ""
