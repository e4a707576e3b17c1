"""The conditions that a query may put on its hits."""

from collections.abc import Iterable
from typing import NamedTuple


class Phrase(NamedTuple):
    text: str
    in_title: bool = False

    def __str__(self) -> str:
        return "title:" * self.in_title + f'"{self.text}"'


class Value(NamedTuple):
    """What a filter asks of one field. The field's type decides what the text means."""

    field: str
    text: str
    is_quoted: bool = False
    """Whether signs in a name or a code stand for themselves."""
    is_exact: bool = False
    """Whether it means one value in any spelling, and no longer or shorter name."""

    def written(self) -> str:
        if self.is_exact:
            return '="' + self.text.replace('"', '""') + '"'
        return f'"{self.text}"' if self.is_quoted or " " in self.text else self.text


class Filter(NamedTuple):
    """A document passes if it has any of the values."""

    values: tuple[Value, ...]

    @property
    def field(self) -> str | None:
        """The field of all its values, or None if they are of several."""
        first, *others = {value.field for value in self.values}
        return None if others else first

    def __str__(self) -> str:
        if self.field is None:
            return " OR ".join(f"{value.field}:{value.written()}" for value in self.values)
        return f"{self.field}:{'|'.join(value.written() for value in self.values)}"


class Ids(NamedTuple):
    """A document passes if it has one of these ids. No syntax makes this condition."""

    ids: tuple[str, ...]

    def __str__(self) -> str:
        return f"one of {len(self.ids):,} ids"


Condition = Phrase | Filter | Ids


def exact_filter(field: str, labels: Iterable[str]) -> str:
    """The filter that selects precisely these values, such as `singer:="Lata"|="Rafi"`."""
    return str(Filter(tuple(Value(field, label, True, True) for label in labels)))
