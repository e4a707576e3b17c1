"""Cutting text into words. Offsets point into the text as it was given.

| text | words |
|---|---|
| `किताब पढ़ो` | `किताब`, `पढ़ो` |
| `चलो।घर॥` | `चलो`, `घर` |
| `don't stop-2` | `don't`, `stop`, `2` |
| `postটা` | `post`, `টা` |
| `दु:ख chaa.Nd jaa.e 1,00,000` | `दु:ख`, `chaa.Nd`, `jaa.e`, `1,00,000` |
| `北京❤️` | `北`, `京`, `❤️` |

Scripts such as Chinese and Thai put no spaces between words, so there each character counts as one.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple, cast

import numpy as np
import regex

from lipisearch.kernels.compiler import Array
from lipisearch.text.schemes import HIATUS, ITRANS_SIGN
from lipisearch.text.scripts import SCRIPTS, Script

LINE_BREAK = "\n"

_JOINERS = r"\u200c\u200d\u00ad\u2060\ufeff"
_LATIN = r"a-zA-Z\p{Latin}"
_NATIVE = "".join(script.characters for script in SCRIPTS.values())
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70\p{Line_Break=Complex_Context}"
_EMOJI = r"[[\p{Extended_Pictographic}&&[^\x00-\u22ff\u24c2\u25aa-\u25fe]]\p{Regional_Indicator}]"
"""Arrows, bullets and signs such as © can be drawn as emoji too, but are mostly punctuation."""
_STYLED_EMOJI = rf"{_EMOJI}[\ufe0e\ufe0f\p{{Emoji_Modifier}}\U000e0020-\U000e007f]*+"
_LIST = "|".join(rf"{digit}\d\d,{digit}" for digit in range(1, 10))
"""Two numbers in the same hundred, as in `rooms 101,102`, are a list and not one long number."""
_GROUPED_NUMBER = (
    rf"(?<!\d,)(?!{_LIST})" r"(?:\d{1,3}+(?:,\d{3})++|\d{1,2}+(?:,\d\d(?=,))++,\d{3})(?!,?\d)"
)
_OTHER = rf"[\p{{L}}\p{{M}}--[{_LATIN}{_NATIVE}]]"


def _word(first: str, rest: str, inside: str = "") -> str:
    """A word of the character classes `first` and `rest`. `inside` may also follow a letter."""
    more = rf"|(?:{inside})[{rest}]*+" if inside else ""
    return rf"[{first}][{rest}]*+(?:['’{_JOINERS}]++[{rest}]++{more})*+"


def _native_word(script: Script) -> str:
    """A colon typed for the visarga (ः) is part of the word. So is a digit typed for a sign that
    it looks like, and a joiner after a virama (्).
    """
    letters = script.characters
    inside = [r"\u200d(?<=\p{ccc=9}.)"]
    for starts, after in (script.visarga_prefixes, f"(?=[{letters}])"), (script.visarga_words, ""):
        if starts:
            inside.append(rf":(?<=(?<![{letters}])(?:{'|'.join(starts)}):){after}")
    if script.stand_in_digits:
        inside.append(rf"[{script.stand_in_digits}](?!\d)")
    return _word(letters, letters, "|".join(inside))


_SPACED_WORDS = [
    _word(_LATIN, _LATIN + r"\u0300-\u036f", rf"(?=[.~^])(?:{ITRANS_SIGN}|{HIATUS})"),
    *map(_native_word, SCRIPTS.values()),
]
_SPACED_OTHER = rf"[{_OTHER}--[{_UNSPACED}]]"
_CHARACTER = rf"[\p{{L}}\p{{Nl}}&&[{_UNSPACED}]][\p{{M}}\uff9e\uff9f]*+"
_WORD = "|".join(
    [
        *_SPACED_WORDS,
        rf"{_GROUPED_NUMBER}|\d++",
        _word(rf"\p{{L}}&&{_SPACED_OTHER}", _SPACED_OTHER),
        _CHARACTER,
        rf"\p{{Regional_Indicator}}{{2}}|{_STYLED_EMOJI}(?:\u200d{_STYLED_EMOJI})*+",
    ]
)
_PROSE_WORD = "|".join([*_SPACED_WORDS, r"\d++", _word(rf"\p{{L}}&&{_OTHER}", _OTHER)])
_NOT_LANGUAGE = r"""
    (?<![\w.+-]) (?: [a-z][a-z0-9]*+:// | www\. ) \S++                       # URL
  | (?<![\w.+-]) [\w.+-]++ @ [\w-]++ (?: \.[\w-]++ )++                       # mail address
  | (?<![\w.+-]) [a-z0-9-]++ (?: \.[a-z0-9-]++ )++                           # bare domain
    (?<= \. (?: com|org|net|in|bd|io|edu|gov|info|ly ) ) (?: /\S*+ )?
  | (?<!\w) [@\#] \w++                                                       # handle, hashtag
  | [µμ] [a-z]{1,2} (?!\w)                                                   # µm, µg
  | (?: [:;] ['-]? (?: d++|p++|[ov] ) | (?<!\w) [ot]_[ot] ) (?!\w)  # emoticon
  | (?<!\S) : [a-z_]++ :                                                     # :smile:
  | (?<!\w) rt :? [ ] @ \w++                                                 # retweet
  | </? [a-z][a-z0-9]*+ (?: [ ]++ [\w:-]++ = (?: "[^"<>\n]*+" | [^\s<>]++ ) )*+ [ ]?/?>  # HTML
  | & [a-z]{2,8}+ ; | \[ /? (?: [biu]|url|img|quote|code ) \]                # entity, BBCode
  | `[^`\s]++` | \{ [\w\\]++ \} | (?<!\w) %[sd] (?!\w)                       # code, placeholder
  | (?<![\w.+-]) [\w-]++ \. (?: jpe?g|png|gif|pdf|txt|docx?|mp[34]|zip ) (?!\w)  # file name
  | \d\d? (?: (?: [:.]\d\d )? [ ] (?: pm | [ap]\.m ) | [:.]\d\d [ ] am ) (?!\w)  # time of day
  | (?<![a-z0-9]) (?: [a-z]++[0-9] | [0-9]++[a-z] ) [a-z0-9]*+               # mp3, 2nd
"""


class _Deferred:
    """Stands for a pattern until that is first used, since these take long to compile."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    def __getattr__(self, name: str) -> object:
        setattr(self, name, value := getattr(regex.compile(self.pattern, regex.V1), name))
        return value

    def __reduce__(self) -> tuple[type["_Deferred"], tuple[str]]:
        return _Deferred, (self.pattern,)


def compiled_when_used(pattern: str) -> "regex.Pattern[str]":
    return cast("regex.Pattern[str]", _Deferred(pattern))


WORD, WORD_OR_BREAK = compiled_when_used(_WORD), compiled_when_used(rf"\n|{_WORD}")
EMOJI, UNSPACED = regex.compile(_EMOJI, regex.V1), regex.compile(_CHARACTER, regex.V1)


def with_followers(matches: Sequence["regex.Match[str]"]) -> list[str]:
    """The words that were matched. A character of a script without spaces is followed by a space
    and the next one, if that stands right after it: `北京` gives `北 京` and `京`.
    """
    words = [match[0] for match in matches]
    for i, match in enumerate(matches):
        if UNSPACED.match(words[i]) and (follower := UNSPACED.match(match.string, match.end())):
            words[i] += f" {follower[0]}"
    return words


def prose_token(suffixes: Iterable[str] = (), links: Iterable[str] = ()) -> "regex.Pattern[str]":
    """Like `WORD_OR_BREAK`, for converting text. An address, a code, a piece of markup or a
    stretch of a script without spaces is one token, which is never transliterated, and which may
    hold spaces. Emoji are not tokens.

    One of `suffixes` is a token together with the hyphen that joins it to a word: `officer-er`.
    `links` have their hyphens already, and may join two words: `dard-e-dil`.
    """
    endings = "|".join(map(regex.escape, suffixes)) or "(*FAIL)"
    suffix = rf"-(?<=[a-z]{{3}}-)(?:{endings})(?![\w'’-])"
    for link in links:
        following = r"(?=\p{Latin})" if link.endswith("-") else r"(?![\w'’-])"
        suffix += rf"|(?<=\p{{Latin}}{{2}}){regex.escape(link)}{following}"
    usual = r"[a-zA-Z]++(?= [^@])"  # a shortcut for the commonest kind of token
    token = rf"{usual}|\n|(?xi-f:{_NOT_LANGUAGE}|{suffix})|{_PROSE_WORD}"
    return compiled_when_used(rf"(?! )({token})")


PROSE_TOKEN = prose_token()


class Tokens(NamedTuple):
    """The tokens of a batch of texts, as ids of distinct words, so each word is processed once."""

    words: list[str]
    """The distinct tokens. The first is always `LINE_BREAK`."""
    ids: Array
    """Each token's index in `words`. Every text ends with a line break."""
    starts: Array
    """Where each text starts in `ids`, and where the last one ends."""

    @classmethod
    def of(cls, texts: Iterable[Iterable[str]]) -> "Tokens":
        tokens: list[str] = []
        starts = [0]
        for text in texts:
            tokens += text
            tokens.append(LINE_BREAK)
            starts.append(len(tokens))
        numbers = defaultdict(count(1).__next__, {LINE_BREAK: 0})
        ids = np.fromiter(map(numbers.__getitem__, tokens), np.int64, len(tokens))
        return cls(list(numbers), ids, np.array(starts))

    def select(self, chosen: Array) -> tuple["Tokens", Array]:
        """The texts for which `chosen` is true, and a mask of the words that they use."""
        lengths = np.diff(self.starts)
        ids = self.ids[chosen.repeat(lengths)]
        used = np.zeros(len(self.words), bool)
        used[ids] = used[0] = True
        words = [self.words[i] for i in np.flatnonzero(used).tolist()]
        starts = np.append(0, lengths[chosen].cumsum())
        return Tokens(words, (used.cumsum() - 1)[ids], starts), used
