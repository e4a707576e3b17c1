"""Numbers as terms, so that a range of them is a short list of terms.

A number's key is 16 hexadecimal digits that sort as the number does, and a document has a term for
each prefix of that key. Any range is then covered by at most 30 prefixes of each length. This is
the trie of Lucene's old `NumericRangeQuery`. It needs no field in the mapping for each name of the
metadata, and no range query over strings, which `allow_expensive_queries=false` forbids.
"""

import struct

_DIGITS, _BASE = 16, 16


def number_terms(field: int, number: float) -> list[str]:
    """The terms of a document that has this number on the scale with this `scale_term`."""
    key = _key(number)
    return [_term(field, key // _BASE**cut, _DIGITS - cut) for cut in range(_DIGITS)]


def range_terms(field: int, low: float, high: float) -> list[str]:
    """The terms of which exactly the numbers from `low` to `high` have one."""
    start, end, terms = _key(low), _key(high) + 1, []
    for digits in range(_DIGITS, 0, -1):
        # What lies between the two ragged ends is left to the next shorter prefixes.
        while start < end and (start % _BASE or digits == 1):
            terms.append(_term(field, start, digits))
            start += 1
        while start < end and end % _BASE:
            end -= 1
            terms.append(_term(field, end, digits))
        start, end = start // _BASE, end // _BASE
    return terms


def number_keyword(field: int, number: float) -> str:
    """The longest of a number's terms. Those of one field sort as their numbers do."""
    return _term(field, _key(number), _DIGITS)


def numbers_prefix(field: int) -> str:
    """What a field's terms start with. The letter sets them apart from those of words."""
    return f"n{field:012x}"


def number_of_key(digits: str) -> float:
    """The number whose keyword has these digits after its prefix."""
    key = int(digits, _BASE)
    bits = key ^ (1 << 63 if key >> 63 else (1 << 64) - 1)
    return float(struct.unpack(">d", struct.pack(">Q", bits))[0])


def _key(number: float) -> int:
    bits: int = struct.unpack(">Q", struct.pack(">d", number + 0.0))[0]
    return bits ^ ((1 << 64) - 1 if bits >> 63 else 1 << 63)


def _term(field: int, prefix: int, digits: int) -> str:
    return f"{numbers_prefix(field)}{prefix:0{digits}x}"
