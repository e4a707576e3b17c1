"""Labelling and deromanizing whole utterances, whose tokens are separated by whitespace alone."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lipisearch.derom.annotations import Utterance
from lipisearch.derom.converter import Token
from lipisearch.derom.deromanizer import Deromanizer
from lipisearch.derom.langid.labeller import Labeller
from lipisearch.errors import LipisearchError
from lipisearch.formats.textfile import StrPath
from lipisearch.kernels.batching import BATCH_CHARACTERS, batches
from lipisearch.kernels.threads import in_batches
from lipisearch.text.languages import ENGLISH


class Word(NamedTuple):
    label: str
    output: str
    candidates: list[str]
    """Every way to write the word, with its punctuation: the output, and then the others."""


def label_model(
    lang: str | None, models: StrPath | None = None, words: StrPath | None = None
) -> Deromanizer | Labeller:
    """A model that labels words as `lang` or English or, without `lang`, as FIRE 2015 does."""
    if lang is None and words is not None:
        raise LipisearchError("a word list needs its language: add --lang")
    return Labeller(models) if lang is None else Deromanizer(lang, models, words=words)


def labelled(
    utterances: Iterable[Utterance], model: Deromanizer | Labeller, limit: int = BATCH_CHARACTERS
) -> Iterator[Utterance]:
    """The utterances with the model's labels, computed in batches of `limit` characters."""

    def label(batch: list[Utterance]) -> list[Utterance]:
        tokens = (["".join(word.split()) or "-" for word in utterance.words] for utterance in batch)
        rows = zip(batch, model.label(map(" ".join, tokens)), strict=True)
        return [utterance._replace(labels=labels, natives=None) for utterance, labels in rows]

    return in_batches(label, utterances, _size, limit)


def deromanized(
    utterances: Iterable[Utterance],
    model: Deromanizer,
    keep_english: bool = True,
    limit: int = BATCH_CHARACTERS,
) -> Iterator[Utterance]:
    """The utterances with the model's labels, and the native spellings of the words it converts."""
    for utterance, words in read_words(utterances, model, keep_english, 0, limit):
        pairs = zip(utterance.words, words, strict=True)
        natives = [word.output if word.output != text else "" for text, word in pairs]
        yield utterance._replace(labels=[word.label for word in words], natives=natives)


def read_words(
    utterances: Iterable[Utterance],
    model: Deromanizer,
    keep_english: bool,
    nbest: int,
    limit: int = BATCH_CHARACTERS,
) -> Iterator[tuple[Utterance, list[Word]]]:
    """Each utterance with one `Word` per whitespace token, which may hold several tokens."""
    for batch in batches(utterances, max_size=limit, size=_size, flush_on_error=True):
        lines = [" ".join(utterance.words) for utterance in batch]
        results = model.analyze(lines, keep_english=keep_english, nbest=nbest)
        for utterance, result in zip(batch, results, strict=True):
            tokens, words, start = result.tokens[::-1], [], 0
            for text in utterance.words:
                inside = []
                while tokens and tokens[-1].start < start + len(text):
                    inside.append(tokens.pop())
                # Markup that goes on after a space stays as it is, like the text between tokens.
                words.append(_word(text, start, [x for x in inside if x.end <= start + len(text)]))
                start += len(text) + 1
            yield utterance, words


def _word(text: str, start: int, tokens: list[Token]) -> Word:
    def written(varied: Token | None = None, variant: str = "") -> str:
        parts, done = [], 0
        for token in tokens:
            parts += [
                text[done : token.start - start],
                variant if token is varied else token.output,
            ]
            done = token.end - start
        return "".join(parts) + text[done:]

    label = next((token.label for token in tokens if token.label != ENGLISH), ENGLISH)
    longest = max(tokens, key=lambda token: len(token.candidates) and len(token.text), default=None)
    others = [written(longest, c.text) for c in longest.candidates] if longest else []
    return Word(label, written(), list(dict.fromkeys([written(), *others])))


def _size(utterance: Utterance) -> int:
    return sum(map(len, utterance.words)) + len(utterance.words)
