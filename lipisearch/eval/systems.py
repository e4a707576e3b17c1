"""The systems that an experiment compares, and how the command line names them."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from decimal import Decimal
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from lipisearch.errors import LipisearchError
from lipisearch.eval.provenance import Record
from lipisearch.eval.trec import Run
from lipisearch.formats.textfile import expanded
from lipisearch.formats.wording import counted
from lipisearch.indexer.analysis.presets import DEFAULT, PRESETS
from lipisearch.queries.synonyms import Synonyms
from lipisearch.retrieval.feedback import MODELS, Feedback, choose_feedback
from lipisearch.retrieval.lexical.scorers import SCORERS, Scorer, choose_scorer, default_scorer
from lipisearch.settings import Settings

MAX_POINTS = 1000
"""The most systems that a sweep on the command line may stand for."""

_WORDS: dict[str, tuple[str, Any]] = {
    **{name: ("scorer", name) for name in SCORERS},
    **{name: ("feedback", name) for name in MODELS},
    "no-feedback": ("feedback", None),
    "align": ("align", True),
    "no-align": ("align", False),
    "translate": ("translate", True),
    "no-translate": ("translate", False),
    "encoder": ("encoder", True),
    "no-encoder": ("encoder", False),
}
"""The options that have no value, each with what it chooses."""
_FEEDBACK = {"feedback_docs": "docs", "feedback_terms": "terms", "query_weight": "query_weight"}
_RANGE = re.compile(r"({0})\.\.({0})(?::({0}))?".format(r"\d{1,9}(?:\.\d{1,9})?"))


class System(NamedTuple):
    """A way to index and search. A `scorer` or `align` that is None has the preset's default."""

    preset: str = DEFAULT
    scorer: Scorer | None = None
    align: bool | None = None
    settings: Settings | None = None
    feedback: Feedback | None = None
    translate: bool = True
    synonyms: Synonyms | None = None
    encoder: bool = True
    """Whether the vectors are used, if the index has any."""

    @property
    def is_aligned(self) -> bool:
        return PRESETS[self.preset].aligns if self.align is None else self.align

    def options(self) -> dict[str, Any]:
        """The arguments for `Index.search_many`."""
        return {name: value for name, value in self._asdict().items() if name != "preset"}

    def record(self) -> Record:
        """All that its run depends on, with every default spelled out."""
        return {
            "preset": self.preset,
            "scorer": _parameters(self.scorer or default_scorer(self.preset)),
            "align": self.is_aligned,
            "feedback": self.feedback and _parameters(self.feedback),
            "translate": self.translate,
            "encoder": self.encoder,
            "synonyms": self.synonyms and self.synonyms.digest,
            "settings": (self.settings or Settings())._asdict(),
        }


class Sweep(NamedTuple):
    """Systems of one preset, by name. Cross-validation chooses among these *points*."""

    points: Mapping[str, System]

    @property
    def preset(self) -> str:
        if len(presets := {system.preset for system in self.points.values()}) != 1:
            raise LipisearchError("a sweep needs points, and all must have the same preset")
        return presets.pop()


def _parameters(model: Scorer | Feedback) -> Record:
    return {"name": type(model).__name__, **asdict(model)}


def parse_systems(specs: Iterable[str]) -> dict[str, System | Sweep | Path]:
    """Each spec is a run file, or a preset with options: `fire-run3,bm25,k1=0.9,align`.

    `NAME=` in front of it names the system. Options such as `k1=0.6|0.9` make it a sweep.
    """
    systems: dict[str, System | Sweep | Path] = {}
    for given in specs:
        name, spec = name_and_spec(given)
        if name in systems:
            raise LipisearchError(f"the system {name!r} is given twice")
        if not _is_spec(spec):
            raise LipisearchError(f"{given}: neither a run file nor one of {', '.join(PRESETS)}")
        systems[name] = _system_or_sweep(spec) if _is_preset(spec) else expanded(spec)
    return systems


def name_and_spec(given: str) -> tuple[str, str]:
    """A spec without a name is its own name."""
    name, _, spec = given.partition("=")
    return (name.strip(), spec) if name and spec and not _is_spec(given) else (given, given)


def _is_preset(spec: str) -> bool:
    return spec.split(",")[0].strip() in PRESETS


def _is_spec(spec: str) -> bool:
    return _is_preset(spec) or os.path.exists(expanded(spec))  # noqa: PTH110  it may be too long


def describe(system: System | Sweep | Run | Path, k: int, lang: str | None) -> str:
    """What a system's run depends on, as a phrase."""
    if isinstance(system, Sweep):
        return f"a sweep of {counted(len(system.points), 'point')}, with the preset {system.preset}"
    if not isinstance(system, System):
        return f"the run in {system}" if isinstance(system, Path) else "a run given in Python"
    parts = [
        f"preset {system.preset}",
        repr(system.scorer or default_scorer(system.preset)),
        "with alignment" if system.is_aligned else "without alignment",
        repr(system.feedback) if system.feedback else "",
        "" if system.translate else "without translation",
        "" if system.encoder else "without the encoder",
        "with synonyms" if system.synonyms else "",
        *(f"{name}={value:g}" for name, value in (system.settings or Settings()).changes().items()),
        f"documents read as {lang}" if lang else "",
        f"up to {counted(k, 'hit')} a topic",
    ]
    return ", ".join(filter(None, parts))


def _system_or_sweep(spec: str) -> System | Sweep:
    preset, *options = (part.strip() for part in spec.split(","))
    try:
        grid = list(map(_alternatives, options))
        if (size := math.prod(map(len, grid))) > MAX_POINTS:
            raise LipisearchError(f"a sweep has at most {MAX_POINTS:,} points, not {size:,}")
        points = {
            ",".join(x for x, all_of in zip(chosen, grid, strict=True) if all_of[1:]): chosen
            for chosen in product(*grid)
        }
        systems = {name: _system(preset, chosen) for name, chosen in points.items()}
    except LipisearchError as error:
        raise LipisearchError(f"{spec}: {error}") from None
    return systems[""] if size == 1 else Sweep(systems)


def _alternatives(option: str) -> list[str]:
    """The options that `bm25|dfr`, `k1=0.6|0.9` or `b=0.2..0.8:0.2` stands for."""
    key, equals, values = option.partition("=") if "=" in option else ("", "", option)
    found = []
    for value in map(str.strip, values.split("|")):
        if not (ends := _RANGE.fullmatch(value)):
            found.append(value)
            continue
        low, high, step = (Decimal(number or 1) for number in ends.groups())
        if not (0 < step <= high - low < MAX_POINTS * step):
            raise LipisearchError(
                f"give {value} as LOW..HIGH:STEP, with 2 to {MAX_POINTS:,} values"
            )
        found += [str(low + i * step) for i in range(int((high - low) / step) + 1)]
    return [f"{key.strip()}{equals}{value}" for value in dict.fromkeys(found)]


def _system(preset: str, options: Iterable[str]) -> System:
    chosen: dict[str, Any] = {}
    changes, numbers = [], {}
    for option in options:
        key, _, value = option.partition("=")
        if (word := value if key in ("scorer", "feedback") else option) in _WORDS:
            chosen.update([_WORDS[word]])
        elif key == "synonyms":
            chosen[key] = Synonyms.read(value)
        elif key in Settings._fields:
            changes.append(option)
        else:
            numbers[key] = _number(option, value)
    for_feedback = {name: numbers.pop(key, None) for key, name in _FEEDBACK.items()}
    chosen["feedback"] = choose_feedback(chosen.get("feedback"), for_feedback)
    chosen["scorer"] = choose_scorer(default_scorer(preset), chosen.get("scorer"), numbers)
    return System(preset, settings=Settings.parse(changes) if changes else None, **chosen)


def _number(option: str, value: str) -> float:
    try:
        return float(value)
    except ValueError:
        numbers = (f"{name}=N" for name in ("k1", "b", "mu", *_FEEDBACK, "SETTING"))
        known = ", ".join([*_WORDS, "synonyms=FILE", *numbers])
        raise LipisearchError(f"{option!r} is none of {known}") from None
