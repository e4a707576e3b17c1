"""The names inside a value: the items of a list, and the aliases of one name."""

import re

_MARKS = r"[,;|،؛、]"
_AND = "और|एवं|तथा|आणि|ও|এবং|અને|ਅਤੇ|ଏବଂ|மற்றும்|మరియు|ಮತ್ತು|اور"
_SEPARATOR = re.compile(
    rf"""(?P<open>[(\[]) | (?P<close>[)\]])
    | {_MARKS} (?! \ ? [JS]r\b )
    | (?<=\ )/ | /(?=\ ) | (?<=[^\s/]{{3}}) / (?=[^\s/]{{3}})  # but not that of AC/DC
    | (?<=\ ) (?: [&+] | and | feat\.? | ft\.? | featuring | {_AND} ) (?=\ )""",
    re.VERBOSE | re.IGNORECASE,
)
_MARK = re.compile(_MARKS)
_ARRAY = re.compile(r"""\[ ?(?:(?:"[^"]*"|'[^']*'),? ?)+\]""")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")
_ALIAS_SEPARATOR = re.compile(r" ?/ | /|(?<=[^\s/]{3})/(?=[^\s/]{3})| a\.?k\.?a\.? | [-–—] |: ")
_REMARK = re.compile(r" ?[(\[][^()\[\]]*[)\]]")
_MAY_SEPARATE = re.compile(rf"[^\w .'-]| (?:and|feat|ft|{_AND})", re.IGNORECASE)
_ANY_BUT_COMMAS = re.compile(r"[^A-Za-z ,.'-]| (?:and|feat|ft)|, ?[JS]r", re.IGNORECASE)
_MAY_HAVE_ALIAS = re.compile(r"[/(\[:]| [-–—] | a\.?k\.?a")
"""These three spare most texts the slower patterns."""


def items_of(text: str) -> list[str]:
    """The items of `Lata, Rafi & Mukesh`, or of an array that a program wrote into a table's cell.

    Nothing in brackets separates.
    """
    if not _MAY_SEPARATE.search(text):
        return [text]
    if _ARRAY.fullmatch(text):
        return _distinct([double or single for double, single in _QUOTED.findall(text)])
    if not _ANY_BUT_COMMAS.search(text):
        return _distinct(text.split(","))
    items, start, depth = [], 0, 0
    for found in _SEPARATOR.finditer(text):
        if found.lastgroup:
            depth = depth + 1 if found["open"] else max(depth - 1, 0)
        elif not depth:
            items.append(text[start : found.start()])
            start = found.end()
    return _distinct([*items, text[start:]]) if items else [text]


def codes_of(text: str) -> list[str]:
    """The items of a list of codes, in which a slash or a plus sign separates nothing."""
    return _distinct(_MARK.split(text)) if _MARK.search(text) else [text]


def aliases_of(name: str) -> list[str]:
    """The shorter names within one: `A/ B (Non-Film)` has `A`, `B (Non-Film)` and `B`."""
    if not _MAY_HAVE_ALIAS.search(name):
        return []
    pieces = _ALIAS_SEPARATOR.split(name)
    before_remarks = (_REMARK.split(piece)[0] for piece in pieces)
    return [alias for alias in _distinct([*pieces, *before_remarks]) if alias != name]


def _distinct(items: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, items))))
