"""Words in a transliteration scheme: ISO 15919, IAST, ITRANS, or that of the poetry site Rekhta.

The models know everyday spellings, so such a word is respelled for them. Its marks, which
say what an everyday spelling leaves open, are then used to choose among the models' readings.

| typed | ISO 15919 | everyday |
|---|---|---|
| `chaa.Nd` | `chām̐d` | `chaand` |
| `laDakI` | `laḍakī` | `ladaki` |
| `ṛṣi` | `r̥ṣi` | `rishi` |
| `saṛak` | `saṛak` | `sadak` |
| `tamiḻ` | `tamiḻ` | `tamizh` |
| `jā.egā` | `jāegā` | `jaaegaa` |
"""

import re
import unicodedata
from difflib import SequenceMatcher

import regex

ITRANS_SIGN = r"""(?x: (?: (?<= [a-z][AIU]? | R | \.[nN] ) | (?= ..D?[a-z] ) ) (?:
    (?<= [aeiouAIU] ) \.n (?! [aeiou] | hi\b )
  | (?<= [aeiouAIU] ) \.N (?! [aeiou] | hi\b | [A-Z]{2} ) | (?<= [uU] ) \.N (?= aa | A | [ae]\b )
  | (?<= [aeiouAIU] | \.[nN] ) (?<! hai ) \.D h?+
    (?= (?! [aeiour] ) | aa | ii | uu | iy | a[knt] | [aeio]\b | [eo] (?: g | s[ia] | \.[nN] ) )
  | (?<= [aeiouAIU] ) (?: ~N (?! [aeiou] ) | ~n (?= [cjC] ) ) | (?<= [jJ] ) ~n
  | (?<= R ) \^[iI]
))"""
"""ITRANS's signs made of punctuation, such as `.n`. A sign counts only between letters that Hindi
has around its sound, so the full stops of `hai.nahi`, `tha.Dost` and `U.N.` still end a word."""

HIATUS = r"""(?x:
    (?<= [aā] | [a-z][ouū] ) (?<! [ou] (?= \.[ou] ) ) \. (?= (?:
        [eo] (?: [nñ] | [nñ]?g[aeiāī] )?
      | (?: ii? | ī ) (?: (?<! \.i ) n | ñ | ye | y[aāo][nñ] | sh )?
      | (?: uu? | ū ) [nñ] (?: g[aiāī] )? ) (?! \w ) )
  | (?<= \b (?: aa? | ā | (?: [bdfmqtvyz] | sh ) (?: aa? | ā ) | [dm]u | mo | sho ) ) \.
    (?= [aeiāī] \p{Ll} ) (?! au?r \b )
)"""
"""The dot that Rekhta sets between two vowels: before an ending, as in `jaa.e`, or after a first
syllable that is seldom a word, as in `ta.alluq`. The dots of `gaya.ab` and `co.in` end words."""
_HIATUS = re.compile(r"(?<=[aāouū])\.(?=[aāeiīouū])")

_ITRANS_LETTER = r"(?: [a-zADINTU] | RR[iI] | [SCK]h | (?<= [aeiouAIU] ) [MH] (?! [aeiou] ) )"
_ITRANS = regex.compile(
    rf"""(?= .* [.~^] ) (?: [a-zA-Z] | {ITRANS_SIGN} )++
      | (?= .* (?: RR[iI] | [a-z][aeiou] [MH] (?! [aeiou] ) ) ) {_ITRANS_LETTER}++""",
    regex.VERBOSE,
)
"""A word with the signs, or with capitals that only ITRANS has there: `RRiShi`, `meM`."""
_BY_CAPITALS = regex.compile(rf"(?x) (?= .* [a-z] [A-Z] ) (?= .{{4}} ) {_ITRANS_LETTER}++")
"""A word whose inner capitals may be ITRANS: they are in `kahAnI`, but not in `userId`."""
_LONGEST = 80
_FIRST_CAPITAL = re.compile("[AIU](?![aiu])|[TD]|R[R^]")
"""The capitals that keep their ITRANS meaning at the start of a word."""
_LONG_VOWEL = re.compile("[AIU]|ii|uu")
"""As only ITRANS writes one. Everyday spellings have `aa` too."""
_ISO_MARK = re.compile("[āīūṭḍṇṛṝṣśṃṁṅḥẏēōḷḻṟṉḳḵġ\u0310\u0324\u0325]")


class _Respelling:
    """Replaces each piece of a word, the longest first. `table` has pairs such as `aa:ā`."""

    def __init__(self, table: str) -> None:
        self._new = dict(pair.split(":") for pair in table.split())
        self._old = re.compile("|".join(map(re.escape, sorted(self._new, key=len, reverse=True))))

    def __call__(self, word: str) -> str:
        return self._old.sub(lambda piece: self._new[piece[0]], word)


_from_itrans = _Respelling(
    "A:ā I:ī U:ū RRi:r̥ R^i:r̥ RRI:r̥ R^I:r̥ T:ṭ D:ḍ .D:ṛ N:ṇ Sh:ṣ shh:ṣ ch:c Ch:chh chh:chh "
    "x:kṣ GY:jñ .n:ṁ M:ṁ .N:m̐ ~N:ṅ ~n:ñ H:ḥ"
)
_from_everyday = _Respelling("aa:ā ii:ī ee:ī uu:ū oo:ū sh:ś w:v ṃ:ṁ r̤:ṛ l̤:ḻ ḳh:ḵh ḵẖ:ḵh k͟h:ḵh ġh:ġ")
_to_everyday = _Respelling(
    "ā:aa r̥:ri ṛ:d ś:sh ṣ:sh ṁ:n m̐:n jñ:gy c:ch ch:ch ġ:gh ḻ:zh ṟṟ:tr ṉṟ:ndr ṅṅ:ng ññ:nj"
)
_shortened = _Respelling("ā:a ī:i ū:u ē:e ō:o")
_IAST_VOWEL = re.compile("(?<![aāiīuūeēoōṁ\u0310])[ṛṝ](?!h?[āīūeēoō]|[aiu])|r\u0325\u0304")
"""IAST writes the vowel of `ṛṣi` as ISO 15919 writes the flap of `saṛak`, which has a vowel
beside it."""

_SIGNS = "- m̐ ṁ ḥ - - ā i ī u ū r̥ - ê e ē ai ô o ō au"
_CONSONANTS = "k kh g gh ṅ c ch j jh ñ ṭ ṭh ḍ ḍh ṇ t th d dh n ṉ p ph b bh m y r ṟ l ḷ ḻ v ś ṣ s h"
_VOWEL_SIGNS = "- - \u093c - ā i ī u ū r̥ r̥ ê e ē ai ô o ō au - t"
_ISO_LETTERS = f"{_SIGNS} {_CONSONANTS} {_VOWEL_SIGNS}".replace("-", "").split(" ")
"""By offset in a Unicode block. The blocks of the Indic scripts are laid out alike."""
_BLOCK, _LETTER_A, _NUKTA, _VIRAMA, _CONSONANT_OFFSETS = 128, 0x05, 0x3C, 0x4D, range(0x15, 0x3A)
_LONG_VOCALIC_R = 0x44
_INDIC, _DRAVIDIAN = range(0x0900, 0x0D80), range(0x0B80, 0x0D80)
_TAMIL = range(0x0B80, 0x0C00)
"""Its schemes all mark a long e or o. IAST, which serves for the other scripts too, does not."""
_as_in_all_blocks = _Respelling(
    "ൺ:ണ ൻ:ന ർ:ര ൽ:ല ൾ:ള ൿ:ക \u0d57:\u0d4c \u0a70:\u0a02 ੜ:ਡ\u0a3c ୟ:ଯ ୱ:ଵ ೞ:ಳ"
)
"""Letters that only one script has, each as the nearest one that has an offset."""
_OPTIONAL = {"ṛ": "ḍ", "ê": "e", "ē": "e", "ō": "o", "ṉ": "n", "ṟ": "r", "ḻ": "l", "ḷ": "l"}
_OPTIONAL |= {"ḵ": "k", "ġ": "g"}
"""Letters that not every scheme has, and what such a scheme writes for them."""
_with_endings = _Respelling("മ്$:\u0d02 ണ്$:ൺ ന്$:ൻ ര്$:ർ ല്$:ൽ ള്$:ൾ $:")
"""Malayalam has letters of its own for some consonants at the end of a word, marked by `$`."""
_PIECE = re.compile("[kgcjṭḍtdpb]h|a[iu]|.[\u0310\u0325]?")
_with_nukta = _Respelling("k़:q j़:z ph़:f kh़:ḵh g़:ġ ḍ़:ṛ ḍh़:ṛh ़:")
_without_nukta = _Respelling("q:k़ z:j़ f:ph़ ḵh:kh़ ġ:g़ ṛ:ḍ़ ṛh:ḍh़ ẏ:y़ chh:ch")
_NASAL = re.compile("[nmṅñṇ](?=[kgcjṭḍtdpb])|ñ$")
_UNWRITTEN = re.compile("(?<=c)h+|a(?![iu])")
"""The h of `ch`, in which schemes differ, and the vowel that the scripts do not write."""


def in_iso(word: str, by_capitals: bool = False) -> str:
    """The word in ISO 15919, in lower case; or empty if it bears no scheme's marks."""
    if word.isascii():
        if word.isalpha() and word[1:].islower():
            return ""
        patterns = (_ITRANS, _BY_CAPITALS)[: 1 + by_capitals]
        if len(word) > _LONGEST or not any(pattern.fullmatch(word) for pattern in patterns):
            return ""
        word = _from_itrans(
            word if _FIRST_CAPITAL.match(word) else word[0].lower() + word[1:]
        ).lower()
    elif not _ISO_MARK.search(word := unicodedata.normalize("NFC", word).lower()):
        return ""
    return _IAST_VOWEL.sub("r̥", _HIATUS.sub("", _from_everyday(word)))


def everyday_spelling(word: str) -> str:
    """The word as people would type it, with accents still on. A word in no scheme is unchanged."""
    return _to_everyday(in_iso(word)) or _HIATUS.sub("", word.replace("a.e", "aye"))


def marks_lengths(word: str) -> bool:
    """Whether a word in a scheme shows which of its vowels are long.

    Many people use capitals only for the retroflex consonants, as in `uThta` for उठता.
    """
    return bool(in_iso(word) or _LONG_VOWEL.search(word, 1))


def disagreement(iso: str, native: str, lengths: bool = True) -> int:
    """How many letters and accents differ between a word in ISO 15919 and a native reading.

    Not every scheme tells `ṛ` from `ḍ`, or `ṁ` from `n`. Those count only if the word has them.
    Without `lengths`, a short vowel may stand for a long one.
    Urdu's script shows too little of what the marks say, so nothing differs there.
    """
    first = ord(native[:1] or " ")
    if first not in _INDIC and not native.isascii():
        return 0
    letters = _as_in_all_blocks(unicodedata.normalize("NFC", native))
    offsets = (ord(letter) % _BLOCK for letter in letters)
    spelled = _with_nukta("".join(_ISO_LETTERS[x] for x in offsets if x < len(_ISO_LETTERS)))
    if first in _DRAVIDIAN and iso.endswith("m") and spelled.endswith("ṁ"):
        spelled = spelled[:-1] + "m"
    pair = [iso, spelled] if lengths else [_shortened(iso), _shortened(spelled)]
    pair = [_UNWRITTEN.sub("", word).replace("m̐", "ṁ\u0310") for word in pair]
    if "ṁ" not in pair[0]:
        pair = [_NASAL.sub("ṁ", word.replace("\u0310", "")) for word in pair]
    for letter in _OPTIONAL.keys() - set(iso + "ēō" * (first in _TAMIL)):
        pair[1] = pair[1].replace(letter, _OPTIONAL[letter])
    pair = [unicodedata.normalize("NFD", word) for word in pair]
    shared = sum(run.size for run in SequenceMatcher(None, pair[0], pair[1]).get_matching_blocks())
    return sum(map(len, pair)) - 2 * shared


def literal_reading(iso: str, letter: str) -> str:
    """The word letter for letter, in the script of `letter`; or empty if it lacks a letter."""
    if ord(letter) not in _INDIC:
        return ""
    if not (is_dravidian := ord(letter) in _DRAVIDIAN):  # the others have no short e and o
        iso = iso.replace("e", "ē").replace("o", "ō")
    block, written, after_consonant = ord(letter) // _BLOCK * _BLOCK, "", False
    for piece in _PIECE.findall(_without_nukta(iso)):
        offsets = [x for x, name in enumerate(_ISO_LETTERS) if name == piece]
        offsets = [x for x in offsets if x != _LONG_VOCALIC_R]
        if piece == "a":
            offsets = [] if after_consonant else [_LETTER_A]
        elif not offsets:
            return ""
        elif offsets[0] in _CONSONANT_OFFSETS:
            offsets = [_VIRAMA] * after_consonant + offsets[:1]
        else:
            offsets = offsets[-1:] if after_consonant else offsets[:1]
        written += "".join(chr(block + x) for x in offsets)
        after_consonant = bool(offsets) and offsets[-1] in (*_CONSONANT_OFFSETS, _NUKTA)
    if is_dravidian and after_consonant:
        written = _with_endings(f"{written}{chr(block + _VIRAMA)}$")
    written = written.replace("\u09b5", "ব").replace("ഩ", "ന")  # neither is in use
    return written if written.isprintable() else ""
