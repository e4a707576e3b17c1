"""Turning code-mixed Roman text into native script, and labelling its words."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import chain, islice
from typing import TypeVar

import regex

from lipisearch.derom import modelfiles
from lipisearch.derom.converter import Analyzed, Candidate, Converter, Token
from lipisearch.derom.langid.detector import load_detector, trained_languages
from lipisearch.derom.langid.fire_labels import INDIC
from lipisearch.derom.langid.labeller import Labeller
from lipisearch.derom.langid.word_features import core
from lipisearch.derom.translit.transliterator import MAX_NBEST, choose_method
from lipisearch.derom.wordlists import overrides
from lipisearch.errors import LipisearchError, strings
from lipisearch.formats.textfile import StrPath
from lipisearch.kernels.threads import in_batches
from lipisearch.text.languages import ENGLISH, language

AUTO = "auto"

_Result = TypeVar("_Result")
_LINE = regex.compile(r"[^\n]*\n|[^\n]+")


class Deromanizer:
    """Converts Roman text to native script.

    `lang` is a language's code, or `auto` to detect each line's language. Several codes, as in
    `hi,bn`, detect it among those.
    `models` is a folder that `train` or `adapt` wrote, to use in place of the bundled models.
    `method` names a transliterator, and `accurate` pools all that the language has.
    `words` is a file or a mapping of Roman words and how to write them, which overrides the models.
    """

    def __init__(
        self,
        lang: str,
        models: StrPath | None = None,
        *,
        accurate: bool = False,
        method: str | None = None,
        words: StrPath | Mapping[str, str] | None = None,
    ) -> None:
        self.lang, self._root = lang, (root := modelfiles.root(models))
        named = trained_languages(root) if lang == AUTO else map(str.strip, lang.split(","))
        languages = {code: language(code) for code in sorted(named)}
        if not languages:
            raise LipisearchError(f"{models}: holds no language's models")
        self._codes = tuple(languages)
        if words is not None and len(languages) > 1:
            raise LipisearchError("a word list is for one language: name it with --lang")
        custom = {} if words is None else overrides(words, languages[self._codes[0]])
        methods = {code: choose_method(root / code, method, accurate) for code in languages}
        self._converter = cache(lambda x: Converter(languages[x], root, methods[x], custom))
        if len(languages) == 1:  # missing models are reported at once
            self._converter(self._codes[0])
        kept = {roman: native or ENGLISH for roman, native in custom.items()} or None
        settings = partial(Deromanizer, accurate=accurate, method=method, words=kept)
        self._rebuild = partial(settings, lang, models and root)

    def __reduce__(self) -> tuple[Callable[[], "Deromanizer"], tuple[()]]:
        """Another process loads the models for itself."""
        return self._rebuild, ()

    def deromanize(self, texts: Iterable[str], *, keep_english: bool = True) -> list[str]:
        """Each text with its Indic words in native script, and all else as it was."""
        convert = partial(Converter.deromanize, keep_english=keep_english)
        return self._each(texts, convert, lambda _, lines: "".join(lines))

    def stream(self, lines: Iterable[str], *, keep_english: bool = True) -> Iterator[str]:
        """`deromanize` for any number of lines, such as an open file's, in bounded memory."""
        return in_batches(partial(self.deromanize, keep_english=keep_english), strings(lines))

    def analyze(
        self, texts: Iterable[str], *, keep_english: bool = True, nbest: int = 5
    ) -> list[Analyzed]:
        """What `deromanize` writes, with each token's offsets, label and `nbest` candidates."""
        if not 0 <= nbest <= MAX_NBEST:
            raise LipisearchError(f"there are at most {MAX_NBEST} candidates a word, not {nbest}")
        analyze = partial(Converter.analyze, keep_english=keep_english, nbest=nbest)
        return self._each(texts, analyze, _joined)

    def transliterate(self, words: Iterable[str], nbest: int = MAX_NBEST) -> list[list[Candidate]]:
        """The candidates of each word, taken alone. What is not a Roman word has none."""
        return self._by_language(
            list(strings(words)), partial(Converter.transliterate, nbest=nbest)
        )

    def label(self, lines: Iterable[str]) -> list[list[str]]:
        """Per line, a label for each whitespace token.

        The label is the language's code if the token holds a word of it, and otherwise `en`.
        """
        return self._each(lines, Converter.label, lambda _, labels: list(chain(*labels)))

    def _each(
        self,
        texts: Iterable[str],
        convert: Callable[[Converter, list[str]], list[_Result]],
        join: Callable[[list[str], list[_Result]], _Result],
    ) -> list[_Result]:
        """Each text's result. `join` makes it from the text's lines and theirs, where each line has
        its own language.
        """
        if len(self._codes) == 1:
            return self._by_language(list(strings(texts)), convert)
        split = [_LINE.findall(text) for text in strings(texts)]
        results = iter(self._by_language(list(chain(*split)), convert))
        return [join(lines, list(islice(results, len(lines)))) for lines in split]

    def _by_language(
        self, texts: list[str], convert: Callable[[Converter, list[str]], list[_Result]]
    ) -> list[_Result]:
        """Give each text to the converter of its language. Only those that get one are loaded."""
        if len(self._codes) == 1:
            return convert(self._converter(self._codes[0]), texts)
        codes, groups = self._languages(texts), defaultdict(list)
        for code, text in zip(codes, texts, strict=True):
            groups[code].append(text)
        results = {x: iter(convert(self._converter(x), group)) for x, group in groups.items()}
        return [next(results[code]) for code in codes]

    def _languages(self, lines: list[str]) -> list[str]:
        """Each line's language. The FIRE labeller has learned from chat, so it chooses among its
        languages. The detector finds the others, and decides for lines without Roman Indic words.
        """
        codes = load_detector(self._codes, self._root).languages(lines)
        for i, labels in enumerate(_labeller().label(lines)):
            tokens = zip(lines[i].split(), labels, strict=True)
            votes = Counter(tag for word, tag in tokens if tag in self._codes and core(word))
            if votes and codes[i] in INDIC:
                codes[i] = votes.most_common(1)[0][0]
        return codes


def _joined(lines: list[str], results: list[Analyzed]) -> Analyzed:
    """The analysis of a text, from those of its lines."""
    tokens: list[Token] = []
    offset = 0
    for line, result in zip(lines, results, strict=True):
        tokens += [x._replace(start=x.start + offset, end=x.end + offset) for x in result.tokens]
        offset += len(line)
    return Analyzed("".join(result.output for result in results), tokens)


_bundled = cache(Deromanizer)
_labeller = cache(Labeller)


def deromanize(text: str, lang: str, *, keep_english: bool = True, accurate: bool = False) -> str:
    """`text` with its Indic words in native script. `lang` is as for a `Deromanizer`.

    >>> deromanize("kal meeting hai", lang="hi")
    'कल meeting है'
    """
    return _bundled(lang, accurate=accurate).deromanize([text], keep_english=keep_english)[0]


def label(text: str, lang: str | None = None) -> list[str]:
    """For each whitespace token of `text`: `lang` or `en`; or without `lang`, FIRE 2015's label.

    >>> label("kal meeting hai", lang="hi")
    ['hi', 'en', 'hi']
    """
    labeller = _labeller() if lang is None else _bundled(lang)
    return [tag for tags in labeller.label(text.split("\n")) for tag in tags]
