"""Learning which letters the decoder mixes up, for the alignment of queries with documents."""

from difflib import SequenceMatcher

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.confusions import Confusions
from lipisearch.derom.decode.decoder import Decoder, load_decoder
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import NAMES, letters_of

SMOOTHING = 20.0
"""The pseudo-count of each letter with itself, and with the other letters together."""
ENGLISH_WORDS = 10_000
_LEAST_WEIGHT = 0.005


def count_confusions(corpus: Corpus, decoder: Decoder, english: list[str]) -> Confusions:
    """Align right words with their likely readings, and count which letters replace which.

    An index may read an English text in another language than the query. So the commonest `english`
    words count too, as the package's models of other languages read them, if it has any.
    """
    english = english[:ENGLISH_WORDS]
    pairs = {pair for sentence in corpus.running[1] for pair in sentence}
    for code in LANGUAGES.keys() - {corpus.language.code}:
        if (folder := modelfiles.BUNDLED / code).is_dir():
            best = [natives[0] for natives in load_decoder(folder).lattice(english).natives]
            pairs.update(zip(english, best, strict=True))
    pairs.update(corpus.word_pairs(corpus.sources["tuning_words"]), corpus.pairs("typed"))
    romans, natives = zip(*sorted(pairs), strict=True)
    lattice = decoder.lattice(list(romans))
    together, alone = np.zeros((len(NAMES), len(NAMES))), np.zeros(len(NAMES))
    for native, readings, record in zip(natives, *lattice, strict=True):
        right, *spelled = letters_of([native, *readings])
        weights = np.exp(record["scores"][: len(readings)] - record["scores"][0])
        for read, weight in zip(spelled, weights / weights.sum(), strict=True):
            if weight < _LEAST_WEIGHT:
                break
            for _, a, a_end, b, b_end in SequenceMatcher(None, right, read).get_opcodes():
                expected, found = list(right[a:a_end]), list(read[b:b_end])
                if len(expected) == len(found):
                    np.add.at(together, (expected, found), weight)
                elif not (expected and found):
                    np.add.at(alone, expected + found, weight)
    together = together + together.T
    # A floor keeps letters that this language lacks, and digits, from counting as very rare.
    priors = np.maximum(together.sum(1) / together.sum(), 0.004)
    together += SMOOTHING * (np.eye(len(NAMES)) + np.minimum.outer(priors, priors))
    totals = together.sum(1) + alone
    odds = together / np.sqrt(np.outer(totals * priors, totals * priors))
    return Confusions(np.log(odds), np.log((alone + 0.01 * SMOOTHING) / totals))
