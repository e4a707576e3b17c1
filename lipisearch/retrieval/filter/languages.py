"""The filters `script` and `lang`, which every document has.

A document's own field of that name overrules what was detected, but only if its value is a script
or a language. A column called Script may as well name the screenwriter.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from lipisearch.errors import LipisearchError
from lipisearch.indexer.analysis.detection import LABELS, OTHER, SCRIPTS
from lipisearch.indexer.fields.catalog import FEW_VALUES, FieldCatalog
from lipisearch.indexer.fields.lists import aliases_of
from lipisearch.retrieval.filter.selection import NO_TERMS, Detected, Selection
from lipisearch.text.normalization import plain_word
from lipisearch.text.scripts import SCRIPTS as NATIVE_SCRIPTS

SCRIPT, LANG = "script", "lang"
DETECTED = {SCRIPT: SCRIPTS, LANG: LABELS}

_SUFFIX = re.compile(r" (?:script|lipi|language)$|(?<=^[a-z]{2})[-_][a-z]{2,4}(?:[-_][a-z]{2})?$")
"""What follows the name in `Bengali script`, or the code in `hi-IN`."""


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def _codes(field: str) -> dict[str, str]:
    """By each name of a script or of a language, its code."""
    table = _file()[field]
    codes = {plain_word(name): code for code, names in table.items() for name in (code, *names)}
    return codes | {code: code for code in DETECTED[field]}


def code_of(field: str, text: str) -> str | None:
    """The script or language that `text` names, if any."""
    names = (_SUFFIX.sub("", plain_word(name)) for name in (text, *aliases_of(text)[:1]))
    return next(filter(None, map(_codes(field).get, names)), None)


def written_in(field: str, code: str, fields: FieldCatalog) -> Selection:
    """The documents that state this script or language, or that state none and were found to."""
    stating, terms = NO_TERMS, NO_TERMS
    if field in fields and (values := fields.values_within(field, True, FEW_VALUES)):
        codes = [code_of(field, text) for text in values.texts]
        stating = values.terms[[row for row, each in enumerate(codes) if each]]
        terms = values.terms[[row for row, each in enumerate(codes) if each == code]]
    if (script := _usual_script(field, code)) and not NATIVE_SCRIPTS[script].language:
        field, code = SCRIPT, script  # no other language is written in it
    if code not in DETECTED[field]:
        return Selection(terms)
    return Selection(
        terms, detected=(Detected(field == SCRIPT, DETECTED[field].index(code), stating),)
    )


def refusal(field: str, text: str) -> LipisearchError:
    """The error for a script or language that is not detected, and that no document states."""
    if script := _usual_script(field, code_of(field, text)):
        return LipisearchError(
            f"the language {text[:60]!r} is not detected, and no document states it; "
            f"try script:{script}"
        )
    choices = ", ".join(sorted(set(DETECTED[field]) - {OTHER}))
    return LipisearchError(f"unknown {field} {text[:60]!r}; choose {choices} or {OTHER}")


def _usual_script(field: str, code: str | None) -> str | None:
    """The script of a language that is not detected, if that is known."""
    script: str | None = _file()["usual_script"].get(code)
    return script if field == LANG and code not in LABELS else None
