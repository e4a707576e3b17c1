"""The loose SGML of TREC and FIRE files, which XML parsers refuse: bare `&`, unclosed tags."""

import html
import re
from collections.abc import Iterable, Iterator

from lipisearch.errors import LipisearchError
from lipisearch.textfile import StrPath

_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s<>"']+))*\s*"""
_TAG = re.compile(rf"</?[a-zA-Z][\w.:-]*{_ATTRIBUTES}/?>|<!\[CDATA\[|\]\]>", re.ASCII)
_ENTITY = re.compile(r"&#?\w{1,30};")


def records(lines: Iterable[tuple[int, str]], tag: str, path: StrPath) -> Iterator[tuple[int, str]]:
    """The first line number and the content of each `<tag>` element. There must be one.

    The next start tag also ends an element, as FIRE's own files need. The end of the file does not:
    the file may have been cut short.
    """
    boundary = re.compile(rf"<(/?){tag}{_ATTRIBUTES}>", re.IGNORECASE)
    opened, pieces, seen = 0, [], False
    for number, line in lines:
        text, *rest = boundary.split(line)
        if opened:
            pieces.append(text)
        for closing, text in zip(rest[::2], rest[1::2], strict=True):
            if closing and not opened:
                raise LipisearchError(f"{path}:{number}: </{tag}> without <{tag}>")
            if opened:
                yield opened, "".join(pieces)
            opened, pieces, seen = 0 if closing else number, [text], True
    if opened:
        raise LipisearchError(f"{path}:{opened}: this <{tag}> is never closed")
    if not seen:
        raise LipisearchError(f"{path}: no <{tag}> element")


def take(body: str, tag: str) -> tuple[str, str]:
    """The text of the first `<tag>` element in `body`, and `body` without it.

    An element without an end tag runs to the next tag.
    """
    start = re.search(rf"<({tag}){_ATTRIBUTES}>", body, re.IGNORECASE)
    if not start:
        return "", body
    after = body[start.end() :]
    end = re.search(rf"</{start[1]}\s*>", after, re.IGNORECASE) or _TAG.search(after)
    cut = end.start() if end else len(after)
    return " ".join(plain(after[:cut]).split()), body[: start.start()] + after[cut:]


def plain(body: str) -> str:
    """`body` without its tags and entities."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub(" ", body))
    return text.strip()
