"""Reading the names of measures: those of ir-measures in any letter case, and trec_eval's.

ir-measures has its own `parse_measure`, but up to 0.4.3 that uses `ast.Num`, which Python 3.14
removed. Each function here that takes the `library` takes the ir-measures module.
"""

import ast
import io
import re
from collections.abc import Iterable
from contextlib import redirect_stdout
from difflib import get_close_matches
from typing import Any

from lipisearch.errors import LipisearchError, many
from lipisearch.eval.trec import MAX_GRADE
from lipisearch.limits import MAX_K

_LISTED_NAME = re.compile(r"(?:[^\s,()]|\([^()]*\)?|\))+")
_NAME = re.compile(r"(?P<family>\w+)(?:\((?P<parameters>[^()]{0,200})\))?(?:@(?P<at>[\d.]{1,12}))?")
_EXAMPLES = "nDCG@10, P@10, MAP, bpref, Judged@10 or P(rel=2)@5"


def split_names(lists: Iterable[str]) -> list[str]:
    """The names in lists such as `P@10,P(rel=2,judged_only=True)@5`."""
    return [name for text in many(lists) for name in _LISTED_NAME.findall(text)]


def parse_measure(library: Any, name: str) -> Any:
    """The measure of this name, which an installed provider of ir-measures can compute."""
    try:
        measure = _own_measure(library, name) or _trec_measure(library, name)
        if not 1 <= measure.params.get("cutoff", 1) <= MAX_K or measure.params.get("rel", 1) < 1:
            raise ValueError(f"a cutoff is from 1 to {MAX_K:,}, and rel is at least 1")
        if not all(
            0 <= gain < MAX_GRADE for gain in dict(measure.params.get("gains", {})).values()
        ):
            raise ValueError(f"a gain is at least 0 and below {MAX_GRADE:,}")
        for key, parameter in measure.SUPPORTED_PARAMS.items():
            if parameter.required and key not in measure.params:
                raise ValueError(f"it needs a {key}" + " after @" * (key == measure.AT_PARAM))
        library.evaluator([measure], {"1": {"a": 1}})
    # ir-measures checks parameters with assertions.
    except (AssertionError, SyntaxError, TypeError, ValueError) as error:
        reason = " ".join(str(error).split())
        raise LipisearchError(f"cannot use the measure {name[:60]!r}: {reason}") from None
    return measure


def _own_measure(library: Any, name: str) -> Any:
    """The measure that ir-measures calls `name`, or None."""
    families = {key.lower(): family for key, family in library.measures.registry.items()}
    if not (match := _NAME.fullmatch(name)) or match["family"].lower() not in families:
        return None
    family = families[match["family"].lower()]
    call = ast.parse(f"f({match['parameters'] or ''})", mode="eval").body
    if not isinstance(call, ast.Call) or call.args:
        raise ValueError("its parameters need names, as in P(rel=2)@5")
    given = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
    if match["at"]:
        given[family.AT_PARAM] = ast.literal_eval(match["at"])
    for key, parameter in family.SUPPORTED_PARAMS.items():
        if parameter.dtype is float and isinstance(given.get(key), int):
            given[key] = float(given[key])
    return family(**given)


def _trec_measure(library: Any, name: str) -> Any:
    """The measure that trec_eval calls `name`, such as `P_10` or `recip_rank`."""
    try:
        with redirect_stdout(io.StringIO()):  # it prints what it skips of a set such as `official`
            (measure,) = library.parse_trec_measure(name)
        # It ignores what follows the number, and would take `P_10x` for `P_10`.
        if not re.fullmatch(r"\D+|.*\d", name):
            raise ValueError(name)
    except ValueError:
        close = get_close_matches(name.partition("@")[0], library.measures.registry)
        advice = f"try {', '.join(close)}" if close else f"give one such as {_EXAMPLES}"
        raise LipisearchError(f"unknown measure {name[:60]!r}; {advice}") from None
    return measure
