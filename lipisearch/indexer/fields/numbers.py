"""Numbers as people write them, in the digits of any script.

| written | is |
|---|---|
| `-3.5`, `१९६०`, `1.5e+21` | that number |
| `1,200`, `1,00,000`, `1 200`, `1'200` | a number with grouped digits |
| `12,50`, `1.200,50` | a number with a decimal comma |
| `₹1,200`, `Rs. 50`, `$5`, `20 USD`, `40%`, `500/-` | the amount |
| `(3.25)`, `3.25-` | in a record, a negative number as accountants write it |
| `5k`, `1.2M`, `2 lakh` | the multiple |
| `3:45`, `1:02:03` | a duration in seconds |
"""

import re
import unicodedata
from decimal import Decimal

_MULTIPLES = {
    **dict.fromkeys(("k", "K", "thousand", "हज़ार", "हजार", "হাজার"), 3),
    **dict.fromkeys(("lakh", "lakhs", "lac", "लाख", "লাখ", "লক্ষ"), 5),
    **dict.fromkeys(("M", "mn", "million"), 6),
    **dict.fromkeys(("cr", "Cr", "crore", "crores", "करोड़", "কোটি"), 7),
    **dict.fromkeys(("bn", "billion"), 9),
}
_CURRENCIES = "INR|BDT|PKR|NPR|USD|EUR|GBP"
_NUMBER = re.compile(
    rf"""(?P<sign>[-+−])? (?: (?:[₹৳$€£¥]|[Rr]s\.?|Tk\.?|US\$|{_CURRENCIES}) \ ? (?P<late>[-−])? )?
    (?: (?P<point>  (?: [1-9]\d{{0,2}} (?: (?:[,' ]\d{{3}})+ | (?:,\d\d)+,\d{{3}} ) | \d+ )
                    (?:\.\d+)? (?:[eE][-+]\d{{1,3}})? | \.\d+ )
      | (?P<comma>  (?: [1-9]\d{{0,2}} (?:[. ]\d{{3}})+ | \d+ ) ,\d\d?
                  | [1-9]\d{{0,2}} (?:\.\d{{3}}){{2,}} | 0,\d+ ) )
    (?: \ ? (?P<multiple>{"|".join(_MULTIPLES)}) )? (?: \ ? (?:[%₹৳$€£]|/-|{_CURRENCIES}) )?""",
    re.VERBOSE | re.ASCII,
)
_DURATION = re.compile(r"(?:(\d{1,3}):(?=\d\d:))?(\d{1,3}):([0-5]\d(?:\.\d+)?)", re.ASCII)
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_GROUPING = re.compile("[,' ]")
_FULL_WIDTH = str.maketrans("．，－＋：％", ".,-+:%")
_NEGATIVE = re.compile(r"\(([^-()]+)\)|([^-]*\d)-")
_LONGEST = 100


def ascii_digits(text: str) -> str:
    return text if text.isascii() else _OTHER_DIGIT.sub(_ascii_digit, text)


def _ascii_digit(digit: re.Match[str]) -> str:
    return str(unicodedata.decimal(digit[0]))


def parse_number(text: str) -> Decimal | None:
    """The exact number that all of `text` is, or None."""
    if len(text) > _LONGEST:
        return None
    text = text if text.isascii() else ascii_digits(text).translate(_FULL_WIDTH)
    if found := _NUMBER.fullmatch(text):
        digits = found["point"] or found["comma"].replace(".", "").replace(",", ".")
        sign = "-" if found["sign"] in ("-", "−") or found["late"] else ""
        number = Decimal(sign + _GROUPING.sub("", digits))
        return number * 10 ** _MULTIPLES[found["multiple"]] if found["multiple"] else number
    if found := _DURATION.fullmatch(text):
        return 3600 * int(found[1] or 0) + 60 * int(found[2]) + Decimal(found[3])
    return None


def stored_number(text: str) -> Decimal | None:
    """Like `parse_number`, with the negative forms that in a filter would be syntax."""
    if len(text) <= _LONGEST and (negative := _NEGATIVE.fullmatch(text)):
        return parse_number(f"-{negative[1] or negative[2]}")
    return parse_number(text)
