"""Turning code-mixed Roman text into native script, and labelling its words."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.code_mixed import CodeMixedDecoder, Decoding
from lipisearch.derom.decode.decoder import load_decoder
from lipisearch.derom.langid.labeller import Labeller
from lipisearch.derom.translit.transliterator import MAX_NBEST, choose_method
from lipisearch.derom.wordlists import overrides
from lipisearch.errors import LipisearchError, many
from lipisearch.formats.textfile import StrPath
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.threads import in_batches
from lipisearch.text.languages import ENGLISH, language
from lipisearch.text.tokens import Tokens, prose_token


class Candidate(NamedTuple):
    text: str
    probability: float


class Token(NamedTuple):
    text: str
    start: int
    end: int
    """`start` and `end` are offsets into the text that was given, in code points."""
    label: str
    probability: float
    """The probability that `label` is right."""
    output: str
    candidates: list[Candidate]
    """Native readings, best first, even for a word that is labelled English."""


class Analyzed(NamedTuple):
    output: str
    tokens: list[Token]

    def as_dict(self) -> dict[str, object]:
        """For JSON, with probabilities to four decimals."""
        tokens = [
            {
                **token._asdict(),
                "probability": round(token.probability, 4),
                "candidates": [
                    {"text": c, "probability": round(p, 4)} for c, p in token.candidates
                ],
            }
            for token in self.tokens
        ]
        return {"output": self.output, "tokens": tokens}


class Deromanizer:
    """Converts one language's Roman text to native script.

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
        self._language, root = language(lang), modelfiles.root(models)
        chosen = choose_method(root / lang, method, accurate)
        suffixes = self._language.suffixes
        listed = {f"-{roman}": f"-{native}" for roman, native in suffixes.items()}
        custom = {} if words is None else overrides(words, self._language)
        self.lang, self._pattern = lang, prose_token(suffixes)
        decoder = load_decoder(root / self.lang, chosen)
        self._decoder = CodeMixedDecoder(root, self.lang, decoder, listed | custom)
        kept = {roman: native or ENGLISH for roman, native in custom.items()}
        self._rebuild = partial(Deromanizer, lang, models and root, method=chosen.name, words=kept)

    def __reduce__(self) -> tuple[Callable[[], "Deromanizer"], tuple[()]]:
        """Another process loads the models for itself."""
        return self._rebuild, ()

    def deromanize(self, texts: Iterable[str], *, keep_english: bool = True) -> list[str]:
        """Each text with its Indic words in native script, and all else as it was."""
        pieces, decoding = self._decode(texts)
        odds = self._decoder.english_odds(decoding) if keep_english else None
        written = iter(_written(decoding, odds))
        for parts in pieces:
            parts[1::2] = list(islice(written, len(parts) // 2 + 1))[:-1]
        return ["".join(parts) for parts in pieces]

    def stream(self, lines: Iterable[str], *, keep_english: bool = True) -> Iterator[str]:
        """`deromanize` for any number of lines, such as an open file's, in bounded memory."""
        return in_batches(partial(self.deromanize, keep_english=keep_english), lines)

    def analyze(
        self, texts: Iterable[str], *, keep_english: bool = True, nbest: int = 5
    ) -> list[Analyzed]:
        """What `deromanize` writes, with each token's offsets, label and `nbest` candidates."""
        if not 0 <= nbest <= MAX_NBEST:
            raise LipisearchError(f"there are at most {MAX_NBEST} candidates a word, not {nbest}")
        pieces, decoding = self._decode(texts)
        (words, ids, starts), natives = decoding.tokens, decoding.lattice.natives
        odds, probs = self._decoder.english_odds(decoding), self._decoder.probabilities(decoding)
        written = _written(decoding, odds if keep_english else None)
        chosen = np.arange(MAX_NBEST) == decoding.choices[:, None]
        order = (-probs - chosen).argsort(axis=1, kind="stable")[:, :nbest]
        rows = zip(
            ids.tolist(),
            self._labels(decoding, odds),
            (1 / (1 + np.exp(-abs(odds)))).tolist(),
            written,
            order.tolist(),
            np.take_along_axis(probs, order, 1).tolist(),
            strict=True,
        )
        results = []
        for parts, (first, end) in zip(pieces, pairwise(starts.tolist()), strict=True):
            offsets, tokens = list(accumulate(map(len, parts))), []
            for i, (w, tag, confidence, output, ranks, values) in enumerate(
                islice(rows, end - first)
            ):
                if w:
                    ranked = zip(ranks, values, strict=True) if natives[w] != (words[w],) else ()
                    found = [Candidate(natives[w][r], p) for r, p in ranked if r < len(natives[w])]
                    start, stop = offsets[2 * i : 2 * i + 2]
                    tokens.append(Token(words[w], start, stop, tag, confidence, output, found))
            parts[1::2] = written[first : end - 1]
            results.append(Analyzed("".join(parts), tokens))
        return results

    def transliterate(self, words: Iterable[str], nbest: int = MAX_NBEST) -> list[list[Candidate]]:
        """The candidates of each word, taken alone. What is not a Roman word has none."""
        listed = many(words)
        decoding = self._decoder.decode(Tokens.of([word] for word in listed))
        ids, (natives, readings) = decoding.tokens.ids[::2], decoding.lattice
        rows = zip(listed, ids.tolist(), np.exp(readings["alone"][ids]).tolist(), strict=True)
        return [
            sorted(map(Candidate, natives[w], probs), key=lambda c: -c.probability)[:nbest]
            if natives[w] != (word,)
            else []
            for word, w, probs in rows
        ]

    def label(self, lines: Iterable[str]) -> list[list[str]]:
        """Per line, a label for each whitespace token.

        The label is this language's code if the token holds a word of it, and otherwise `en`.
        """
        split = [[self._pattern.findall(chunk) for chunk in line.split()] for line in many(lines)]
        tokens = Tokens.of([word for chunk in chunks for word in chunk] for chunks in split)
        decoding = self._decoder.decode(tokens)
        labels = self._labels(decoding, self._decoder.english_odds(decoding))
        indic = (tag != ENGLISH for w, tag in zip(tokens.ids.tolist(), labels, strict=True) if w)
        return [
            [self.lang if sum(islice(indic, len(chunk))) else ENGLISH for chunk in chunks]
            for chunks in split
        ]

    def _decode(self, texts: Iterable[str]) -> tuple[list[list[str]], Decoding]:
        """Split each text so that every second piece is a token, and decode the tokens."""
        pieces = [self._pattern.split(text) for text in many(texts)]
        return pieces, self._decoder.decode(Tokens.of(parts[1::2] for parts in pieces))

    def _labels(self, decoding: Decoding, odds: Array) -> list[str]:
        native = np.array([self._language.writes(word) for word in decoding.tokens.words])
        indic = native[decoding.tokens.ids] | (odds <= 0)
        return [self.lang if is_indic else ENGLISH for is_indic in indic.tolist()]


def _written(decoding: Decoding, english_odds: Array | None) -> list[str]:
    """Each token's output. Without odds, only the words that are listed as English stay."""
    (words, ids, _), natives = decoding.tokens, decoding.lattice.natives
    odds = decoding.prior[ids] if english_odds is None else english_odds
    choices = np.where(odds > 0, -1, decoding.choices)
    return [
        words[word] if choice < 0 else natives[word][choice]
        for word, choice in zip(ids.tolist(), choices.tolist(), strict=True)
    ]


_bundled = cache(Deromanizer)
_labeller = cache(Labeller)


def deromanize(text: str, lang: str, *, keep_english: bool = True, accurate: bool = False) -> str:
    """`text` with its Hindi or Bengali words in native script.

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
