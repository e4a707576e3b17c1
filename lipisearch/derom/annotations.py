"""Files of words with labels or native spellings: FIRE's two formats, and plain lines."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import regex

from lipisearch.derom.langid.fire_labels import FIRE_LABELS, MIXED, OTHER
from lipisearch.errors import LipisearchError
from lipisearch.formats import sgml
from lipisearch.formats.textfile import Lines
from lipisearch.limits import MAX_LINE
from lipisearch.text.languages import ENGLISH, LANGUAGES

PLAIN, FIRE_2013, FIRE_2015 = "plain", "fire2013", "fire2015"

_LETTERS = {ENGLISH: "E", "hi": "H", "bn": "B", "gu": "G"}
_NAMES = {
    **{label.lower(): label for label in (*FIRE_LABELS, *LANGUAGES)},
    **{letter.lower(): label for label, letter in _LETTERS.items()},
    "univ": OTHER,
    "mixed": MIXED,
}
_LABELLED = regex.compile(r"(?P<word>.+?)\\(?P<label>[A-Za-z][A-Za-z_-]*)(?:=(?P<native>.*))?")
_MARKUP = regex.compile(r"<(?:\?xml|data|utterance)\b", regex.I)


class Utterance(NamedTuple):
    id: str
    place: str
    """The file and line."""
    words: list[str]
    labels: list[str] | None = None
    natives: list[str] | None = None
    """An empty string where none is given."""


def standard_label(label: str) -> str:
    """A label in FIRE 2015's spelling, without its subtype. An unknown one stays as it is."""
    return _NAMES.get(label.partition("_")[0].lower(), label)


def is_label(text: str) -> bool:
    """Whether this is a language's code or one of FIRE's labels, in any of its spellings."""
    return standard_label(text) in (*FIRE_LABELS, *LANGUAGES, "O")


def read_utterances(lines: Lines, name: str) -> tuple[str, Iterator[Utterance]]:
    """Detect a text's format from its first line. Returns the format and the utterances."""
    lines, head = iter(lines), []
    for number, line in lines:
        head.append((number, line))
        if line.strip():
            break
    first = head[-1][1].strip() if head else ""
    if _MARKUP.match(first):
        return FIRE_2015, _elements(chain(head, lines), name)
    plain = (Utterance(str(n), f"{name}:{n}", line.split()) for n, line in chain(head, lines))
    if first and all(_is_labelled(word) for word in first.split()):
        return FIRE_2013, map(_unpacked, plain)
    return PLAIN, plain


def _is_labelled(word: str) -> bool:
    match = _LABELLED.fullmatch(word)
    return bool(match) and is_label(match["label"])


def _unpacked(utterance: Utterance) -> Utterance:
    """FIRE 2013 writes `word\\E` or `word\\H=देवनागरी`. A native word may hold a space."""
    rows: list[list[str]] = []
    for word in utterance.words:
        if match := _LABELLED.fullmatch(word):
            rows.append([match["word"], standard_label(match["label"]), match["native"] or ""])
        elif rows and rows[-1][2] and not word.isascii():
            rows[-1][2] += f" {word}"
        else:
            raise LipisearchError(f"{utterance.place}: {word[:40]!r} has no label, as in word\\E")
    words, labels, natives = ([row[i] for row in rows] for i in range(3))
    return utterance._replace(words=words, labels=labels, natives=natives)


def _elements(lines: Lines, name: str) -> Iterator[Utterance]:
    """FIRE 2015's files are not XML: they have bare `&` and `<`. An entity never splits a token."""
    for count, (number, attributes, body) in enumerate(sgml.elements(lines, "utterance", name), 1):
        if len(body) > MAX_LINE:
            raise LipisearchError(f"{name}:{number}: longer than {MAX_LINE:,} characters")
        words = ["".join(sgml.unescape(word).split()) or word for word in body.split()]
        yield Utterance(sgml.attribute(attributes, "id") or str(count), f"{name}:{number}", words)


def write_utterances(utterances: Iterable[Utterance], form: str) -> Iterator[str]:
    """The labels in one of the formats, line by line. An unlabelled utterance gives its words."""
    if form == FIRE_2015:
        yield "<data>\n"
    for utterance in utterances:
        line = " ".join(utterance.labels or utterance.words)
        if form == FIRE_2015:
            opening = f"<utterance id={quoteattr(utterance.id)}>"
            yield f"\t{opening}\n\t\t{escape(line)} \n\t</utterance>\n"
        elif form == FIRE_2013 and utterance.labels:
            natives = utterance.natives or [""] * len(utterance.words)
            rows = zip(utterance.words, utterance.labels, natives, strict=True)
            yield " ".join(f"{w}\\{_LETTERS.get(x, x)}{n and '='}{n}" for w, x, n in rows) + "\n"
        else:
            yield line + "\n"
    if form == FIRE_2015:
        yield "</data>\n"
