"""Showing hits, facets and explanations. Control characters in users' text are never printed."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from lipisearch.formats.columns import direction_mark, isolated, padded, width_of
from lipisearch.formats.escaping import inert
from lipisearch.formats.wording import counted

if TYPE_CHECKING:
    from rich.text import Text

    from lipisearch.queries.explanation import Explanation
    from lipisearch.retrieval.browse.results import Results
    from lipisearch.retrieval.hit import Hit

_LONGEST_VALUE = 120
_TRANSLATIONS = 5
_LIGHT = 0.9
"""A word's weight is shown if it is lower than this."""


def print_explanation(explanation: "Explanation") -> None:
    """A line per word with its label, readings and translations, then the conditions."""
    width = max((width_of(word.text) for word in explanation.words), default=0)
    for word in explanation.words:
        shown = ", ".join(f"{isolated(x)} {p:.0%}" for x, p in word.readings.items() if p >= 0.01)
        if word.translations:
            shown += f"; means {', '.join(map(isolated, list(word.translations)[:_TRANSLATIONS]))}"
        if word.weight < _LIGHT:
            shown += f"; weight {word.weight:.2f}"
        print(inert(f"{padded(word.text, width)}  {word.label:5}  {shown.removeprefix('; ')}"))
    for name in ("required", "excluded"):
        if conditions := getattr(explanation, name):
            print(inert(f"{name}: {' '.join(map(isolated, conditions))}"))
    print()


def print_hits(
    hits: Iterable["Hit"], explain: bool = False, first: int = 1, fields: Iterable[str] = ()
) -> None:
    """A hit's title, its matching line, and the metadata that matched or is among the `fields`.

    Where there is no colour, matched words stand between asterisks.
    """
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    mark = "" if console.color_system else "*"

    def name(hit: "Hit") -> "Text":
        title = _highlighted(hit.title, hit.title_highlights, mark)
        label = f"[{hit.id}]  {hit.score:.3f}" if hit.score else f"[{hit.id}]"
        return Text.assemble(title, "  " * bool(hit.title), (label, "dim"))

    for rank, hit in enumerate(hits, first):
        console.print(Text.assemble(f"{rank:2}. ", name(hit)))
        if hit.snippet:
            console.print(Text.assemble("    ", _highlighted(hit.snippet, hit.highlights, mark)))
        if values := _values(hit, fields, mark):
            console.print(Text.assemble("    ", Text(" · ", "dim").join(values)))
        for line in _explained(hit) if explain else ():
            console.print(Text(f"    {inert(line)}", "dim"))
        for copy in hit.copies:
            console.print(Text.assemble((f"    copy, {copy.script}: ", "dim"), name(copy)))


def _values(hit: "Hit", fields: Iterable[str], mark: str) -> list["Text"]:
    from rich.text import Text

    from lipisearch.indexer.schema import fields_of

    matched, shown = hit.metadata_highlights, dict[str, list[Text]]()
    for key, held in hit.metadata.items() if matched or fields else ():
        names = sorted(matched.get(key, ()), key=len, reverse=True)
        for field, text, _ in reversed(list(fields_of({key: held}))):
            if names or field in fields:
                found = re.finditer("|".join(map(re.escape, names)), text) if names else ()
                spans = [match.span() for match in found]
                text = text if spans or len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"
                shown.setdefault(field, []).append(_highlighted(text, spans, mark))
    return [
        Text.assemble((f"{isolated(inert(x))}: ", "dim"), Text(", ").join(y))
        for x, y in shown.items()
    ]


def _explained(hit: "Hit") -> Iterable[str]:
    """The parts of the query, and those of the score."""
    if hit.query_parts:
        yield " | ".join(
            " ".join(map(isolated, filter(None, (x.text, "→", x.field or "nothing", x.value))))
            for x in hit.query_parts
        )
    if parts := " + ".join(f"{name} {x:.3f}" for name, x in hit.parts.items() if x > 5e-4):
        yield f"= {parts}" + f"  (similarity {hit.similarity:.2f})" * (hit.similarity > 0)


def _highlighted(text: str, spans: list[tuple[int, int]], mark: str) -> "Text":
    from rich.text import Text

    def gap(piece: str) -> str:
        return re.sub(" +", " ", inert(re.sub(r"\n\s*", " / ", piece)))

    shown, done = Text(), 0
    for start, end in spans:
        word = inert(text[start:end])
        shown.append(gap(text[done:start])).append(f"{mark}{word}{mark}", "bold yellow")
        done = end
    return shown.append(gap(text[done:]) + direction_mark(text))


def print_facets(results: "Results") -> None:
    """A line for each value: its count, and the filter that selects it."""
    for name, values in results.facets.items():
        print(f"\n{inert(name)}")
        counts = [f"{value.count:,}" for value in values]
        count_width, width = (
            max(map(width_of, x), default=0) for x in (counts, [y.value for y in values])
        )
        for count, (label, _, filter, selected) in zip(counts, values, strict=True):
            print(
                inert(f"{' *'[selected]} {count:>{count_width}}  {padded(label, width)}  {filter}")
            )


def total_of(results: "Results") -> str:
    """A sentence on the total, and on the listed hits that it does not count."""
    total = counted(results.total, "document")
    verb = "matches" if results.total == 1 else "match"
    sentence = f"{total} {verb}." if results.total_is_exact else f"At least {total} {verb}."
    if partial := sum(not results.is_match(hit) for hit in results):
        has = "has" if partial == 1 else "have"
        return f"{sentence} {partial} of these hits {has} only a part of the query."
    return sentence
