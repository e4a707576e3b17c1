"""Turning code-mixed Roman text into native script, and labelling its words."""

from collections.abc import Iterable
from functools import cache, cached_property
from itertools import islice, pairwise
from pathlib import Path

from lipisearch.derom import modelfiles
from lipisearch.derom.decoder import Decoder
from lipisearch.derom.detector import Detector
from lipisearch.derom.languages import ENGLISH, language
from lipisearch.derom.spelling import plain_roman
from lipisearch.derom.tagger import Crf, Tagger, WordFeatures
from lipisearch.derom.tokens import PROSE_TOKEN, Tokens, script_of
from lipisearch.errors import many
from lipisearch.textfile import StrPath

load_decoder = cache(Decoder)
load_detector = cache(Detector)


class Deromanizer:
    """One language's models: the bundled ones, or those that `train` wrote to `models`."""

    def __init__(self, lang: str, models: StrPath | None = None) -> None:
        self.lang = language(lang).code
        self._models = Path(models or modelfiles.BUNDLED)
        self._decoder = load_decoder(self._models / lang)

    @cached_property
    def _tagger(self) -> Tagger:
        features = WordFeatures(self._models, self.lang, self._decoder, load_detector(self._models))
        return Tagger(modelfiles.load(Crf, self._models / self.lang), features)

    def deromanize(self, texts: Iterable[str], *, keep_english: bool = True) -> list[str]:
        """Each text with its Indic words in native script, and all else as it was."""
        pieces = [PROSE_TOKEN.split(text) for text in many(texts)]
        tokens = Tokens.of(parts[1::2] for parts in pieces)
        lattice = self._decoder.lattice(tokens.words)
        choices = self._decoder.choose(lattice, tokens.ids)
        if keep_english:
            choices[self._tagger.english(tokens) > 0.5] = -1
        written = [
            tokens.words[word] if choice < 0 else lattice.natives[word][choice]
            for word, choice in zip(tokens.ids.tolist(), choices.tolist(), strict=True)
        ]
        for parts, (start, end) in zip(pieces, pairwise(tokens.starts.tolist()), strict=True):
            parts[1::2] = written[start : end - 1]
        return ["".join(parts) for parts in pieces]

    def label(self, lines: Iterable[str]) -> list[list[str]]:
        """Per line, a label for each whitespace token.

        The label is this language's code if the token holds a word of it, and otherwise `en`.
        """
        split = [[PROSE_TOKEN.findall(chunk) for chunk in line.split()] for line in many(lines)]
        tokens = Tokens.of([word for chunk in chunks for word in chunk] for chunks in split)
        ours = [bool(plain_roman(word)) or script_of(word) == self.lang for word in tokens.words]
        chances = zip(tokens.ids.tolist(), self._tagger.english(tokens).tolist(), strict=True)
        indic = (ours[word] and english <= 0.5 for word, english in chances if word)
        return [
            [self.lang if sum(islice(indic, len(chunk))) else ENGLISH for chunk in chunks]
            for chunks in split
        ]


_bundled = cache(Deromanizer)


def deromanize(text: str, lang: str, *, keep_english: bool = True) -> str:
    """`text` with its Hindi or Bengali words in native script.

    >>> deromanize("kal meeting hai", lang="hi")
    'कल meeting है'
    """
    return _bundled(lang).deromanize([text], keep_english=keep_english)[0]


def label(text: str, lang: str) -> list[str]:
    """`lang` or `en` for each whitespace token of `text`.

    >>> label("kal meeting hai", lang="hi")
    ['hi', 'en', 'hi']
    """
    return [tag for tags in _bundled(lang).label(text.split("\n")) for tag in tags]
