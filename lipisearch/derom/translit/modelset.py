"""One language's transliteration models, each read from its folder when it is first needed."""

from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.ngrams import LanguageModel, Ngrams
from lipisearch.derom.translit.attention import EncoderDecoder
from lipisearch.derom.translit.ctc import Ctc
from lipisearch.derom.translit.joint import Graphones
from lipisearch.derom.translit.lexicon import Lexicon
from lipisearch.kernels.compiler import Array

NETWORK_FILE, CHANNEL_FILE = "network.onnx", "channel.onnx"
ATTENTION_MODEL, REVERSE_ATTENTION_MODEL = "attention", "typist"
"""File names, which users' model folders have too. The reverse model imitates a person typing."""
WORD_MODEL, LETTER_MODEL, JOINT_MODEL = "trigrams", "letters", "joint"
SUPPLEMENT = "supplement"


class Register(NamedTuple):
    ratios: Array
    """Per word of the word n-gram model: its frequency in verse and talk, over its usual one."""


class ModelSet:
    """`network` and `attention` go from Roman to native; `channel` and `reverse_attention` back."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def lexicon(self) -> Lexicon:
        return modelfiles.load(Lexicon, self.folder).completed()

    @cached_property
    def supplement(self) -> Lexicon | None:
        """Frequencies to add to the lexicon's, mostly of rare words, which search can spare."""
        exists = (self.folder / f"{SUPPLEMENT}.npz").exists()
        return modelfiles.load(Lexicon, self.folder, SUPPLEMENT) if exists else None

    @cached_property
    def alphabet(self) -> str:
        """The native letters that the models know, in the order of their numbers."""
        return "".join(map(chr, self.lexicon.alphabet[1:]))

    @cached_property
    def words(self) -> LanguageModel:
        return self._language_model(WORD_MODEL)

    @cached_property
    def register(self) -> Array:
        return modelfiles.load(Register, self.folder).ratios.astype(np.float32)

    @cached_property
    def letters(self) -> LanguageModel:
        return self._language_model(LETTER_MODEL)

    @cached_property
    def joint(self) -> tuple[LanguageModel, Graphones]:
        return self._language_model(JOINT_MODEL), modelfiles.load(Graphones, self.folder)

    @cached_property
    def network(self) -> Ctc:
        return Ctc(self.folder / NETWORK_FILE)

    @cached_property
    def channel(self) -> Ctc:
        return Ctc(self.folder / CHANNEL_FILE)

    @cached_property
    def attention(self) -> EncoderDecoder:
        return EncoderDecoder(self.folder, ATTENTION_MODEL)

    @cached_property
    def reverse_attention(self) -> EncoderDecoder:
        return EncoderDecoder(self.folder, REVERSE_ATTENTION_MODEL)

    def _language_model(self, name: str) -> LanguageModel:
        return LanguageModel.of(modelfiles.load(Ngrams, self.folder, name))


load_models = cache(ModelSet)
