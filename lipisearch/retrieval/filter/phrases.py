"""Which documents have a phrase: its words in a row, in any script, split or joined in any way.

The index's letters are scanned for its sounds. Where phrase and document share an Indic script,
the stored text must also agree, spelling variants aside: `"दिन"` finds `din`, and not `दीन`.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from itertools import chain, filterfalse, islice, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from lipisearch.derom.decode.lattice import MAX_READINGS
from lipisearch.derom.romanizer import usual_spellings
from lipisearch.errors import LipisearchError
from lipisearch.indexer.analysis.analyzer import read_in
from lipisearch.indexer.analysis.detection import LABELS
from lipisearch.indexer.analysis.readings import is_likely
from lipisearch.indexer.analysis.terms import (
    SKELETON_FOLD,
    SKELETON_SIZE,
    SOUND_FOLD,
    written_terms,
)
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.indexer.document import searchable
from lipisearch.indexer.store.segment import Letters, Segment
from lipisearch.kernels.batch_cache import BatchCache
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged, starts_of
from lipisearch.limits import MAX_PHRASE
from lipisearch.queries.syntax import Phrase
from lipisearch.retrieval.filter.implied_terms import MAX_CLAUSES, gram_clauses, skeleton_clauses
from lipisearch.retrieval.filter.phrase_regions import Regions, in_rounds, regions_of
from lipisearch.retrieval.filter.phrase_scan import Options, scan
from lipisearch.text.languages import ENGLISH, LANGUAGES
from lipisearch.text.normalization import alternations, plain_roman, plain_word, variant_keys
from lipisearch.text.scripts import needs_models, script_of
from lipisearch.text.tokens import EMOJI, UNSPACED, WORD

CACHED_WORDS = 1000


class _Option(NamedTuple):
    """One way in which a word of the phrase may stand in a document."""

    letters: bytes
    spelling: int  # the option counts in the documents that have this term
    by_sound: bool  # whether it counts in the other documents too
    is_roman: bool  # then it never counts by sound in an English one: `ship` is not `sheep`
    sound: int  # the sound term of these letters


class _Form(NamedTuple):
    """The options of one word that have the same sounds, and so are scanned for as one."""

    sounds: bytes
    spellings: Array
    by_sound: bool
    in_english: bool  # whether it counts by sound in English documents too

    def counts_in(self, segment: Segment, docs: Array, not_english: Array) -> Array:
        """A flag for each of `docs`."""
        flags: Array = (not_english | self.in_english) & self.by_sound
        return flags if flags.all() else flags | segment.having(self.spellings)[docs]


def _forms_of(word: list[_Option]) -> list[_Form]:
    alike = defaultdict(list)
    for option in word:
        alike[option.letters.translate(SOUND_FOLD.data)].append(option)
    return [
        _Form(
            sounds,
            np.array(list({x.spelling for x in options}), np.int64),
            any(x.by_sound for x in options),
            any(x.by_sound and not x.is_roman for x in options),
        )
        for sounds, options in alike.items()
    ]


class PhraseMatcher:
    """Finds one phrase. Its words are read in a language when that is first needed."""

    def __init__(self, phrase: Phrase) -> None:
        typed = WORD.findall(phrase.text)
        size = math.ceil(sum(0.1 if EMOJI.match(x) or UNSPACED.match(x) else 1 for x in typed))
        if size > MAX_PHRASE:
            raise LipisearchError(f"a phrase has at most {MAX_PHRASE} words, not {size:,}")
        self._in_title, self.typed = phrase.in_title, typed
        self._words = cache(partial(_read, typed))
        self._forms = cache(lambda lang: list(map(_forms_of, self._words(lang))))
        self._has_emoji = any(map(EMOJI.match, typed))
        self._needs_text = self._has_emoji or any(map(script_of, typed))
        self.clauses = cache(self._clauses)
        self._agrees = cache(partial(_is_spelled_alike, tuple(typed)))
        self._word = typed[0] if len(typed) == 1 and not phrase.in_title else ""

    @cached_property
    def _written(self) -> Array:
        """The terms of a single word as it is typed, and of a native word's Roman spellings."""
        if script_of(self._word):
            terms = written_terms([self._word, *spellings_of([self._word])[0][1]])
            return np.append(terms[0, 1], terms[1:, 0])
        return written_terms([self._word])[:, 0].copy()

    def surely_having(self, segment: Segment, lang: int) -> Array:
        """Flags for the documents whose terms prove that they have a phrase of one word.

        They hold for the documents that were read in this language.
        """
        if not (plain_roman(self._word) or script_of(self._word)):
            return np.zeros(segment.doc_count, bool)
        found = segment.having(self._written)
        if not self._needs_text:
            sounds = [x.sound for x in self._words(lang)[0] if x.by_sound]
            found |= segment.having(np.array(sounds, np.int64)) & _not_english(segment)
        return found

    def _clauses(self, lang: int) -> list[Array]:
        """Sets of terms. A document in this language needs one from each to match."""
        clauses = skeleton_clauses(letters := self._letters(lang))
        return clauses + gram_clauses(letters)[:2] if len(clauses) < MAX_CLAUSES else clauses

    def _letters(self, lang: int) -> list[list[bytes]]:
        return [[x.letters for x in word] for word in self._words(lang)]

    def reach(self, lang: int) -> int:
        """The most consonants that a match can span, since a text may write each of them twice."""
        words = ([SKELETON_FOLD[list(x.letters)] for x in word] for word in self._words(lang))
        return 2 * sum(int(max(map(np.count_nonzero, word))) for word in words) + SKELETON_SIZE

    def having(self, segment: Segment, docs: Array, has_skeletons: bool = False) -> Array:
        """Flags for the segment's documents, set for those of `docs` that have the phrase.

        With `has_skeletons`, the terms of passages say which parts of a long text to scan.
        """
        found = np.zeros(segment.doc_count, bool)
        langs = segment.letters.langs[docs]
        for lang in np.bincount(langs).nonzero()[0].tolist():
            checkpoint()
            chosen = docs[langs == lang]
            found[chosen] = is_sure = self.surely_having(segment, lang)[chosen]
            chosen = chosen[~is_sure]
            if segment.passages and len(long := chosen[segment.passages.is_long[chosen]]):
                found[self._in_documents(segment, long, lang, True)] = True
                if not self._in_title and len(long := np.sort(long[~found[long]])):
                    clauses = skeleton_clauses(self._letters(lang)) if has_skeletons else []
                    regions = regions_of(segment.passages, long, self.reach(lang), clauses)
                    for some in in_rounds(regions, found):
                        found[self._in_regions(segment, some, lang)] = True
                chosen = chosen[~segment.passages.is_long[chosen]]
            if len(chosen):
                found[self._in_documents(segment, chosen, lang, self._in_title)] = True
        return found

    def _in_documents(self, segment: Segment, docs: Array, lang: int, in_title: bool) -> Array:
        """Those of `docs` that have the phrase. Of long ones, only the title can be asked about."""
        segment.check_letters(docs)
        matches = self._by_sound(segment, docs, lang, segment.letters, docs, in_title)
        return self._by_spelling(matches, lambda doc: doc, lambda x: searchable(segment.head(x)))

    def _in_regions(self, segment: Segment, regions: Regions, lang: int) -> Array:
        """The documents of the regions that have the phrase."""
        checkpoint()
        (docs, firsts, lasts), stored = regions, segment.passages
        assert stored
        stored.load(regions.passages())
        letters, rows = regions.as_documents(stored, segment.letters), 2 * np.arange(len(docs))

        def fields_of(row: int) -> tuple[str, str]:
            bounds = stored.bounds[firsts[row // 2] : lasts[row // 2] + 1]
            return "", segment.text_in(docs[row // 2], bounds)

        matches = self._by_sound(segment, docs, lang, letters, rows, False)
        return self._by_spelling(matches, lambda row: docs[row // 2], fields_of)

    def _by_sound(
        self,
        segment: Segment,
        docs: Array,
        lang: int,
        letters: Letters,
        rows: Array,
        in_title: bool,
    ) -> Array:
        """The matches in these `rows` of `letters`, which belong to `docs`."""
        words, not_english = self._forms(lang), _not_english(segment, docs)
        forms = [form for word in words for form in word]
        allowed = np.array([form.counts_in(segment, docs, not_english) for form in forms])
        scanned = Options(Ragged.of_bytes([x.sounds for x in forms]), starts_of(words), allowed)
        return scan(letters, rows, in_title, scanned, self._needs_text)

    def _by_spelling(
        self,
        matches: Array,
        doc_of: Callable[[Any], Any],
        fields_of: Callable[[int], Sequence[str]],
    ) -> Array:
        """The documents whose stored text confirms one of their `matches`, where it has to."""
        if not self._needs_text:
            return np.asarray(doc_of(matches[:, 0]))
        passed, firsts = set(), np.flatnonzero(np.diff(matches[:, 0], prepend=-1))
        for first, end in pairwise([*firsts.tolist(), len(matches)]):
            checkpoint()
            doc = doc_of(row := matches.item(first, 0))
            if doc not in passed and self._confirms(fields_of(row), matches[first:end]):
                passed.add(doc)
        return np.fromiter(passed, np.int64)

    def _confirms(self, texts: Sequence[str], matches: Array) -> bool:
        """A text in ASCII shares no Indic script with the phrase, so its sounds have decided."""
        if not self._has_emoji and all(map(str.isascii, texts)):
            return True
        fields = list(map(_Words, texts))
        return any(self._agrees(fields[x].between(*span)) for _, x, *span in matches.tolist())


class _Words:
    """The words of a text, which is read only as far as they are asked for."""

    def __init__(self, text: str) -> None:
        self._rest, self._read = map(itemgetter(0), WORD.finditer(text)), list[str]()

    def between(self, first: int, end: int) -> tuple[str, ...]:
        self._read += islice(self._rest, max(end - len(self._read), 0))
        return tuple(self._read[first:end])


def _spellings(words: list[str]) -> list[tuple[list[str], list[str]]]:
    variants = ([word, *alternations(word)] for word in words)
    return list(zip(variants, usual_spellings(words), strict=True))


spellings_of = BatchCache(_spellings, CACHED_WORDS)
"""For each word: it and its variants, and the Roman spellings of a native one."""


def _read(words: list[str], lang: int) -> list[list[_Option]]:
    checkpoint()
    return _option_cache(lang)(words)


@cache
def _option_cache(lang: int) -> BatchCache[list[_Option]]:
    """Each word is read on its own, so its options are the same in any phrase."""
    return BatchCache(partial(_options, lang), CACHED_WORDS)


def _options(lang: int, words: list[str]) -> list[list[_Option]]:
    """Each word's options: all readings of the word, its variants and its Roman spellings.

    A Roman spelling counts only where it is typed, unless letters alone cannot find the word in
    this language's script.
    """
    variants, romans = zip(*spellings_of(words), strict=True)
    spellings = [same + more for same, more in zip(variants, romans, strict=True)]
    analysis = read_in(tokenize(chain.from_iterable(spellings)), [lang], MAX_READINGS).analysis
    forms, written = analysis.readings.tolist(), analysis.written[:, 0].tolist()
    likely = (is_likely(analysis) & (analysis.spoken[analysis.readings, 0] != 0)).tolist()
    letters, sounds = analysis.forms.row, analysis.spoken[:, 0].tolist()
    script = list(LANGUAGES.values())[lang].scripts[0]
    return [
        [
            _Option(letters(form).tobytes(), written[w], by_sound and sure, is_roman, sounds[form])
            for w in range(first, end)
            for by_sound in [w < first + len(same) or needs_models(script_of(same[0]), script)]
            for form, sure in zip(forms[w], likely[w], strict=True)
            if form >= 0
        ]
        for same, (first, end) in zip(variants, pairwise(starts_of(spellings)), strict=True)
        for is_roman in [bool(plain_roman(same[0]))]
    ]


def _not_english(segment: Segment, docs: Array | slice = slice(None)) -> Array:
    flags: Array = segment.detected.labels[docs] != LABELS.index(ENGLISH)
    return flags


def _is_spelled_alike(typed: Sequence[str], written: Sequence[str]) -> bool:
    """Whether words that sound alike are spelled alike too, as far as they share an Indic script.

    Letters do not tell emoji apart, so these are compared here as well.
    """
    emoji = [list(map(plain_word, filter(EMOJI.match, words))) for words in (typed, written)]
    rest = iter(emoji[1])
    if not all(one in rest for one in emoji[0]):
        return False
    typed, written = (list(filterfalse(EMOJI.match, words)) for words in (typed, written))
    *keys, joined = variant_keys([*typed, "".join(typed)])
    *doc_keys, doc_joined = variant_keys([*written, "".join(written)])
    scripts, doc_scripts = list(map(script_of, typed)), list(map(script_of, written))
    if len({*scripts, *doc_scripts}) == 1 and any(scripts):
        return joined == doc_joined or "".join(keys) == "".join(doc_keys)
    if len(typed) == len(written):
        rows = zip(keys, doc_keys, scripts, doc_scripts, strict=True)
        return all(key == its for key, its, one, other in rows if one and one == other)
    return all(  # the scripts are mixed, and the words are split differently
        key in "".join(doc_keys) or key in doc_joined
        for key, script in zip(keys, scripts, strict=True)
        if script and set(doc_scripts) == {script}
    )
