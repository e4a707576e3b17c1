"""Numbers from 2 to 99 as translations of their names: `2` for `two`, `दो` and `দুইবার`.

One is left out, since its name is an article too.
"""

from collections import Counter, defaultdict

from lipisearch.derom.train.translation.sources import TextPair

WEIGHT, NAMES_PER_NUMBER = 0.8, 2
COUNTED = ("times", "days", "months", "years", "people", "hundred")
"""Some languages join a number's name to words such as these."""
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"


def _english_names() -> dict[str, str]:
    units = _UNITS.split()
    tens = (f"{ten} {unit}".strip() for ten in _TENS.split() for unit in ("", *units))
    return {name: str(n) for n, name in enumerate([*units[1:], *_TEENS.split(), *tens], 2)}


def add_numbers(
    english: dict[str, dict[str, float]],
    native: dict[str, dict[str, float]],
    pairs: list[TextPair],
    usual: dict[str, str],
) -> None:
    """Add the numbers to both languages' words and translations. Their native names come from the
    dictionaries. `usual` has the headword of each common native word.
    """
    numbers, names = _english_names(), defaultdict[str, Counter[str]](Counter)
    for left, right, is_term in pairs:
        if is_term and len(right) == 1 and right[0] in usual and " ".join(left) in numbers:
            names[numbers[" ".join(left)]][right[0]] += 1
    counted = {x for word in COUNTED for x in list(english.get(word, ()))[:2]}
    for english_name, number in numbers.items():
        english[number], native[number] = {}, {}
        if english_name in english:
            english[english_name][number] = native[number][english_name] = WEIGHT
        for name, _ in names[number].most_common(NAMES_PER_NUMBER):
            english[number][usual[name]] = WEIGHT
            for word in (name, *(name + x for x in sorted(counted))):
                if usual.get(word) in native:
                    native[usual[word]][number] = WEIGHT
