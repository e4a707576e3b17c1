"""Users' lists of Roman spellings and native words, typed or saved from a spreadsheet."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

import regex

from lipisearch.errors import LipisearchError
from lipisearch.formats.delimited import split
from lipisearch.formats.messages import log
from lipisearch.formats.tables import HEADER_ROWS, is_total, report_left_out
from lipisearch.formats.textfile import Lines, StrPath, name_of, read_lines
from lipisearch.text.languages import ENGLISH, Language
from lipisearch.text.normalization import plain_roman, plain_word
from lipisearch.text.tokens import PROSE_TOKEN

_SEPARATORS = "\t;,|=:\N{ARABIC SEMICOLON}\N{ARABIC COMMA}"
_DIRECTION_MARKS = regex.compile(r"\p{Bidi_Control}")
"""Editors put these between a Roman word and an Urdu one, where they cannot be seen."""
_ROMAN = regex.compile(r"\p{Latin}")
_NUMBER = regex.compile(r"(\d{1,3}(?:[,\s]\d{2,3}){0,2}[,\s]\d{3}|\d{1,9})(?:[.,]0*)?")
_EXPONENT = regex.compile(r"[0-9](?:\.[0-9]{1,20})?[Ee]\+0?[0-8]")
_AMBIGUOUS = regex.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
"""A count such as `1.200`, whose point may be a decimal point or a thousands separator."""
_ROMAN_NAMES = {"roman", "romanized", "romanised", "latin", "english", "hinglish", "spelling"}


class Row(NamedTuple):
    place: str
    """The file and line."""
    roman: str
    native: str
    """Equal to `roman` for a word that is to stay as it is."""
    times: int


def parse_rows(lines: Lines, name: str, language: Language, counts: bool = True) -> Iterator[Row]:
    """Parse lines that have a Roman field and a native one, in any order, and perhaps a count.

    Lines before the first such line are a title or a header. Without `counts`, every count is 1.
    """
    is_native = regex.compile(f"[{language.characters}]").search
    lines = ((n, _DIRECTION_MARKS.sub("", x)) for n, x in lines)
    lines = ((n, x) for n, x in lines if x.lstrip()[:1] != "#" and any(map(str.isalnum, x)))
    head = list(islice(lines, HEADER_ROWS))
    separators = sorted(_SEPARATORS, key=lambda s: -sum(s in line for _, line in head))
    entries, serials, title, has_header = 0, {0, 1}, "", False
    for number, line in chain(head, lines):
        place, splits = f"{name}:{number}", list(_splits(line, separators))
        found = ((fields, pair) for fields in splits if (pair := _pair(fields, is_native)))
        fields, pair = next(found, ([], None))
        if pair and (entries or has_header or not _is_header(fields, language)):
            if title and not entries:
                log.info("%s: taken for a title or a header", title)
            # A first column that numbers the rows, from 0 or from 1, is no count.
            serials = {first for first in serials if fields[0] == str(first + entries)}
            entries += 1
            yield Row(place, *pair, _count(fields[bool(serials) :], place) if counts else 1)
        elif any(map(is_total, splits)):
            report_left_out(place, "this row of totals")
        elif not pair and (entries or (is_native(line) and _ROMAN.search(line))):
            raise LipisearchError(
                f"{place}: expected a Roman spelling and its {language.name} word"
            )
        else:
            has_header = has_header or bool(pair)
            title = place
    if not entries:
        raise LipisearchError(f"{name}: no Roman spelling with a word in {language.name} script")


def _splits(line: str, separators: list[str]) -> Iterator[list[str]]:
    """The ways in which a line may be cut into fields, the likeliest first."""
    for separator in separators:
        if separator in line:
            yield list(filter(None, split(line, separator)))
    if sum(not _NUMBER.fullmatch(field) for field in line.split()) == 2:
        yield line.split()


def _pair(fields: list[str], is_native: Callable[[str], object]) -> tuple[str, str] | None:
    """Fields are told apart by their script. Of several Roman ones, the first is the spelling."""
    natives = [field for field in fields if is_native(field)]
    romans = [
        x for x in fields if _ROMAN.search(x) and not (is_native(x) or _EXPONENT.fullmatch(x))
    ]
    first_two = [roman.lower() for roman in romans[:2]]
    if not natives and len(romans) > 1 and (ENGLISH in first_two or len(set(first_two)) == 1):
        natives = romans = [romans[first_two[0] == ENGLISH]]
    return (romans[0], natives[0]) if romans and len(natives) == 1 else None


def _is_header(fields: list[str], language: Language) -> bool:
    """Whether a line that reads as an entry names the columns, as `Roman, हिंदी` and `en, hi` do."""
    names = {plain_word(field) for field in fields}
    return {ENGLISH, language.code} <= names or bool(
        names & _ROMAN_NAMES and names & set(map(plain_word, language.header_words))
    )


def _count(fields: list[str], place: str) -> int:
    """The last whole number, as a spreadsheet may write it: `1,200`, `1200.0` or `1.2E+03`."""
    for field in reversed(fields):
        if _AMBIGUOUS.fullmatch(field):
            raise LipisearchError(
                f"{place}: the count {field} is ambiguous; write its digits alone"
            )
        if _EXPONENT.fullmatch(field):
            return round(float(field))
        if whole := _NUMBER.fullmatch(field):
            return int("".join(filter(str.isdecimal, whole[1])))
    return 1


def word_key(word: str) -> str:
    """The form in which a word list is matched: case, accents and stretched letters are ignored."""
    return plain_roman(word) or word.lower()


def overrides(words: StrPath | Mapping[str, str], language: Language) -> dict[str, str]:
    """A word list by `word_key`. A word that is to stay English has the empty string."""
    if isinstance(words, Mapping):
        rows = iter([Row("words", roman, native, 1) for roman, native in words.items()])
    else:
        rows = parse_rows(read_lines(words), name_of(words), language, counts=False)
    found: dict[str, str] = {}
    for place, roman, native, _ in rows:
        if not PROSE_TOKEN.fullmatch(roman):
            raise LipisearchError(f"{place}: {roman!r} is not one word; list its words one by one")
        written = "" if native.lower() in (roman.lower(), ENGLISH) else native
        if written and (
            _ROMAN.search(written) or not regex.search(f"[{language.characters}]", written)
        ):
            raise LipisearchError(f"{place}: {native!r} is not in {language.name} script")
        if found.setdefault(word_key(roman), written) != written:
            raise LipisearchError(f"{place}: {roman!r} is already listed with another reading")
    return found
