"""Which of a record's fields are its id, title and text."""

from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from lipisearch.errors import LipisearchError
from lipisearch.formats.tables import column_key

USUAL_NAMES = {
    "id": ("id", "docid", "docno", "documentid", "pid", "songid"),
    "title": ("title", "headline", "songtitle"),
    "text": ("text", "contents", "content", "body", "lyrics", "passage"),
}
"""The field names that fill each role, best first, as `column_key`s (so `_id` is among them)."""


class Layout(NamedTuple):
    """How to read files. Whatever is not given is detected from their names and contents."""

    id: str | None = None
    title: str | None = None
    text: Sequence[str] = ()
    """Several fields are joined, a line each."""
    columns: Sequence[str] = ()
    """The names of a table's columns, if it has no header."""
    format: str | None = None

    def named(self, role: str) -> tuple[str, ...]:
        """The fields that the user named for a role: `id`, `title` or `text`."""
        given: str | Sequence[str] | None = getattr(self, role)
        return (given,) if isinstance(given, str) else tuple(given or ())

    def sources(self, names: Iterable[str]) -> dict[str, list[str]]:
        """For each role, which of the fields `names` fill it."""
        text = self.text if isinstance(self.text, str) else tuple(self.text or ())
        return _sources(self.id, self.title, text, tuple(names))

    def is_header(self, cells: list[str]) -> bool:
        """Whether these names, of columns or of an object's members, include an id and a text."""
        sources = self.sources(cells)
        return bool(sources["id"] and sources["text"])

    def missing(self, names: Sequence[str]) -> str:
        """What to tell the user, if `names` lack the id or the text."""
        role = "text" if self.sources(names)["id"] else "id"
        wanted, listed = " or ".join(self.named(role)), [name[:30] for name in names[:12]]
        advice = "" if wanted else f"; name it with --{role}-field"
        return f'no "{wanted or role}" field among {listed}{advice}'

    def applied(self, record: object, origin: str) -> object:
        """The record with `id`, `title` and `text` under these names."""
        if not isinstance(record, dict):
            return record
        if isinstance(record.get("metadata"), dict):  # BEIR's, and that of `search --json`
            record = _hoisted(record)
        sources = self.sources(record)
        if not (sources["id"] and sources["text"]):
            raise LipisearchError(f"{origin}: {self.missing(list(record))}")
        ours, rest = {}, dict(record)
        for role, names in sources.items():
            if names:
                ours[role] = _value(record, names)
            for name in names:
                rest.pop(name, None)
        if not rest.keys().isdisjoint(sources):
            rest = {free_name(x, record) if x in sources else x: y for x, y in rest.items()}
        return ours | rest


def free_name(name: str, taken: Container[str]) -> str:
    """A new name for a field whose name is taken: `original_text` for `text`."""
    name = f"original_{name}"
    return free_name(name, taken) if name in taken else name


@lru_cache(256)
def _sources(
    id: str | None, title: str | None, text: Sequence[str], names: tuple[str, ...]
) -> dict[str, list[str]]:
    """An exact name is preferred to one that differs in case or punctuation."""
    by_key = {column_key(name): name for name in reversed(names)} | {name: name for name in names}
    sources, layout = {}, Layout(id, title, text)
    for role, usual in USUAL_NAMES.items():
        given = layout.named(role)
        found = [by_key.get(name) or by_key.get(column_key(name)) for name in given or usual]
        sources[role] = list(filter(None, found))[: len(given) or 1]
    return sources


def absent(names: list[str], record: Any) -> list[str]:
    """Which of `names` a valid record has neither as a field nor in its `metadata`."""
    inner = record.get("metadata")
    keys = set(map(column_key, [*record, *(inner if isinstance(inner, dict) else ())]))
    return [name for name in names if column_key(name) not in keys]


def _hoisted(record: dict[str, Any]) -> dict[str, Any]:
    """The record with the members of `metadata` moved to its top level, unless names collide."""
    outer, inner = dict(record), record["metadata"]
    del outer["metadata"]
    taken = {*map(column_key, outer), *(name for names in USUAL_NAMES.values() for name in names)}
    return record if taken & set(map(column_key, inner)) else outer | inner


def _value(record: dict[str, Any], names: list[str]) -> Any:
    """Several fields or a list of lines are joined, and pandas's `7.0` is `7`."""
    if len(names) == 1 and type(record[names[0]]) is str:
        return record[names[0]]
    values = [record[name] for name in names]
    parts = [part for value in values for part in (value if isinstance(value, list) else [value])]
    parts = [
        int(x) if isinstance(x, float) and x.is_integer() else x for x in parts if x is not None
    ]
    if len(parts) > 1 and all(isinstance(part, str | int) for part in parts):
        return "\n".join(map(str, parts))
    return parts[0] if len(parts) == 1 else parts or None
