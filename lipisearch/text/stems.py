"""Stemming: Snowball where it has the language, and otherwise the language's list of endings."""

from functools import cache, partial

import Stemmer

from lipisearch.text.languages import LANGUAGES
from lipisearch.text.normalization import MAX_WORD_LETTERS, normalized, plain_native
from lipisearch.text.scripts import Script, by_script

SNOWBALL_VERSION: str = Stemmer.version()
_SHORTEST = 2
"""The fewest letters in a stem, not counting vowel signs and other marks."""


def english_stems(words: list[str]) -> list[str]:
    """The stems of lower-case English words."""
    return _snowball("english", words)


def native_stems(words: list[str], lang: str | None = None) -> list[str]:
    """Each word's stem in `lang`, if that is written in the word's script, and otherwise in the
    script's default language. Any other word stays as it is.
    """
    return by_script(normalized("NFC", words), partial(_stems, lang))


def _stems(lang: str | None, script: Script | None, words: list[str]) -> list[str]:
    if script is None or script.language is None:
        return words
    code = lang if lang and script.name in LANGUAGES[lang].scripts else script.language
    name = LANGUAGES[code].snowball
    return _snowball(name, words) if name else _stripped(code, words)


def rewrites_stems(lang: str) -> bool:
    """Whether a word need not start with its stem: Snowball takes மரங்கள் (trees) back to மரம்."""
    return LANGUAGES[lang].snowball == "tamil"


def _snowball(name: str, words: list[str]) -> list[str]:
    """A stemmer must not be shared between threads, and costs little to make."""
    stems: list[str] = Stemmer.Stemmer(name, 0).stemWords(words)
    return stems


@cache
def _endings(code: str) -> tuple[str, ...]:
    return tuple(sorted(map(plain_native, LANGUAGES[code].inflections), key=len, reverse=True))


def _stripped(code: str, words: list[str]) -> list[str]:
    """Strip the longest ending, repeatedly, since a word can have several. That also gives a word
    which only seems to have an ending the same stem as its inflected forms.
    """
    endings = _endings(code)

    def stem(word: str) -> str:
        for ending in filter(word.endswith, endings) if word.endswith(endings) else ():
            rest = word.removesuffix(ending)
            if sum(map(str.isalpha, rest)) >= _SHORTEST:
                return stem(rest)
        return word

    return [stem(word) if len(word) <= MAX_WORD_LETTERS else word for word in words]
