"""Converting one language's code-mixed text: its tokens, their labels and their candidates."""

from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom.code_mixed import CodeMixedDecoder, Decoding
from lipisearch.derom.decode.decoder import load_decoder
from lipisearch.derom.translit.transliterator import MAX_NBEST, Transliterator
from lipisearch.kernels.compiler import Array
from lipisearch.text.languages import ENGLISH, Language
from lipisearch.text.tokens import Tokens, prose_token

_MARK = "\0"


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


class Converter:
    """What a `Deromanizer` does, for one language. `custom` is a word list, by `word_key`."""

    def __init__(
        self, language: Language, root: Path, method: type[Transliterator], custom: dict[str, str]
    ) -> None:
        self._language, self._pattern = language, prose_token(language.suffixes, language.links)
        listed = {f"-{roman}": f"-{native}" for roman, native in language.suffixes.items()}
        listed |= {link: forms[""] for link, forms in language.links.items()}
        decoder = load_decoder(root / language.code, method)
        self._decoder = CodeMixedDecoder(root, language.code, decoder, listed | custom)

    def deromanize(self, texts: list[str], keep_english: bool) -> list[str]:
        pieces, decoding = self._decode(texts)
        odds = self._decoder.english_odds(decoding) if keep_english else None
        written = iter(self._written(decoding, odds))
        for parts in pieces:
            parts[1::2] = list(islice(written, len(parts) // 2 + 1))[:-1]
        return ["".join(parts) for parts in pieces]

    def analyze(self, texts: list[str], keep_english: bool, nbest: int) -> list[Analyzed]:
        pieces, decoding = self._decode(texts)
        (words, ids, starts), natives = decoding.tokens, decoding.lattice.natives
        odds, probs = self._decoder.english_odds(decoding), self._decoder.probabilities(decoding)
        written = self._written(decoding, odds if keep_english else None)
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

    def transliterate(self, listed: list[str], nbest: int) -> list[list[Candidate]]:
        decoding = self._decoder.decode(Tokens.of([word] for word in listed))
        ids, (natives, readings) = decoding.tokens.ids[::2], decoding.lattice
        rows = zip(listed, ids.tolist(), np.exp(readings["alone"][ids]).tolist(), strict=True)
        return [
            sorted(map(Candidate, natives[w], probs), key=lambda c: -c.probability)[:nbest]
            if natives[w] != (word,)
            else []
            for word, w, probs in rows
        ]

    def label(self, texts: list[str]) -> list[list[str]]:
        pieces, decoding = self._decode(texts)
        labels = iter(self._labels(decoding, self._decoder.english_odds(decoding)))
        results = []
        for parts in pieces:
            # A token of the language is replaced by a mark, once the text has none of its own.
            marked = [part.replace(_MARK, "-") for part in parts]
            for i, tag in enumerate(islice(labels, len(parts) // 2 + 1)):
                if tag != ENGLISH:
                    marked[2 * i + 1] = _MARK
            chunks = "".join(marked).split()
            results.append([self._language.code if _MARK in x else ENGLISH for x in chunks])
        return results

    def _decode(self, texts: list[str]) -> tuple[list[list[str]], Decoding]:
        """Split each text so that every second piece is a token, and decode the tokens."""
        pieces = [self._pattern.split(text) for text in texts]
        return pieces, self._decoder.decode(Tokens.of(parts[1::2] for parts in pieces))

    def _labels(self, decoding: Decoding, odds: Array) -> list[str]:
        native = np.array([self._language.writes(word) for word in decoding.tokens.words])
        indic = native[decoding.tokens.ids] | (odds <= 0)
        return [self._language.code if is_indic else ENGLISH for is_indic in indic.tolist()]

    def _written(self, decoding: Decoding, english_odds: Array | None) -> list[str]:
        """Each token's output. Without odds, only the words that are listed as English stay."""
        (words, ids, _), natives = decoding.tokens, decoding.lattice.natives
        odds = decoding.prior[ids] if english_odds is None else english_odds
        choices = np.where(odds > 0, -1, decoding.choices)
        written = [
            words[word] if choice < 0 else natives[word][choice]
            for word, choice in zip(ids.tolist(), choices.tolist(), strict=True)
        ]
        if links := self._language.links:
            for t in np.flatnonzero(np.array([x.lower() in links for x in words])[ids]).tolist():
                typed, before = words[ids[t]], written[t - 1]
                form = links[typed.lower()].get(before[-1], written[t])
                written[t] = form if self._language.writes(before) else typed
        return written
