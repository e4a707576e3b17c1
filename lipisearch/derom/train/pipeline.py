"""Every model, in the order in which they depend on each other."""

import logging
from itertools import chain
from pathlib import Path

import torch

from lipisearch.derom import modelfiles
from lipisearch.derom.decoder import Decoder
from lipisearch.derom.detector import Detector
from lipisearch.derom.languages import ENGLISH, LANGUAGES
from lipisearch.derom.tagger import Tagger, WordFeatures
from lipisearch.derom.tokens import Tokens
from lipisearch.derom.train import identification, trigrams
from lipisearch.derom.train.confusions import count_confusions
from lipisearch.derom.train.corpus import STYLES, Corpus
from lipisearch.derom.train.export import export
from lipisearch.derom.train.labelled import Labelled, english_frequencies
from lipisearch.derom.train.lexicon import build_lexicon, known_pairs
from lipisearch.derom.train.network import Network
from lipisearch.derom.train.synthesis import Examples
from lipisearch.derom.train.tuning import tune
from lipisearch.derom.transliterator import NETWORK_FILE, network_input

log = logging.getLogger(__name__)

ROMANIZER_STEPS = 4_500
SAMPLES = 1_200_000
NETWORK_STEPS = 5_000
"""More is worse: the network learns the lexicon by heart, and bends unseen words towards it."""
QUERIES = 30_000
QUERY_WORDS = 5
ITERATIONS = 150


def train(data: Path, output: Path, work: Path, effort: float = 1.0) -> None:
    """Build all models from `data` into `output`.

    Checkpoints go to `work`, and a second call goes on from them. `effort` scales the
    networks' steps and the amount of synthetic data.
    """
    trigrams.find_lmplz()
    corpora = [Corpus(data, language) for language in LANGUAGES.values()]
    english = english_frequencies(data)
    for corpus in corpora:
        code = corpus.language.code
        (output / code).mkdir(parents=True, exist_ok=True)
        (work / code).mkdir(parents=True, exist_ok=True)
        alphabet = train_network(corpus, output / code, work / code, effort)
        train_decoder(corpus, alphabet, output / code, work / code)
    decoders = {code: Decoder(output / code) for code in LANGUAGES}
    for corpus in corpora:
        confusions = count_confusions(corpus, decoders, list(english))
        modelfiles.save(confusions, output / corpus.language.code)
    train_identification(
        [Labelled(corpus, english) for corpus in corpora], english, output, work, effort
    )


def train_network(corpus: Corpus, folder: Path, work: Path, effort: float) -> str:
    """Write the network, and return the native letters that it outputs."""
    log.info("%s: training the network", folder)
    torch.manual_seed(0)
    words = {word: p for word, p in corpus.frequencies.items() if word not in corpus.held_out}
    examples = Examples({style: corpus.pairs(style) for style in STYLES}, words)
    romanizer_steps, samples, network_steps = (
        max(1, round(effort * amount)) for amount in (ROMANIZER_STEPS, SAMPLES, NETWORK_STEPS)
    )

    def rows() -> tuple[torch.Tensor, ...]:
        romanizer = examples.romanizer(romanizer_steps, work / "romanizer.pt")
        return examples.with_samples(romanizer, samples)

    network = Network(len(examples.alphabet))
    network.learn(rows, network_steps, work / "network.pt")
    romans = [roman for roman, _ in corpus.running_pairs][:8000]
    batches = [network_input(romans[i : i + 200]) for i in range(0, len(romans), 200)]
    export(network, batches, folder / NETWORK_FILE)
    return examples.alphabet


def train_decoder(corpus: Corpus, alphabet: str, folder: Path, work: Path) -> None:
    log.info("%s: building the language model and the lexicon", folder)
    files = [name for name in corpus.language.train["text"] if ".txt" in name]
    typed = ([native for _, native in pairs] for pairs in corpus.running[0])
    counts = trigrams.estimate(chain(typed, *map(corpus.sentences, files)), work / "trigrams.arpa")
    model, ids = trigrams.compile_arpa(work / "trigrams.arpa", counts)
    modelfiles.save(model, folder)
    lexicon = build_lexicon(alphabet, corpus.frequencies, *known_pairs(corpus), ids)
    modelfiles.save(lexicon, folder)
    tune(corpus, lexicon, folder)


def train_identification(
    languages: list[Labelled], english: dict[str, float], output: Path, work: Path, effort: float
) -> None:
    log.info("%s: training language identification", output)
    modelfiles.save(identification.english_list(english), output)
    spellings = {
        labelled.corpus.language.code: identification.spelling_frequencies(labelled)
        for labelled in languages
    }
    detector = identification.train_spellings({**spellings, ENGLISH: english})
    modelfiles.save(detector, output)
    for labelled in languages:
        code = labelled.corpus.language.code
        features = WordFeatures(output, code, Decoder(output / code), Detector(output))
        training, tuning = labelled.posts
        utterances = training + labelled.queries(round(effort * QUERIES), spellings[code])
        crf = identification.train_crf(utterances, features, ITERATIONS, work / code / "crfsuite")
        modelfiles.save(crf, output / code)

        pieces = [p[i : i + QUERY_WORDS] for p in tuning for i in range(0, len(p), QUERY_WORDS)]
        tokens = Tokens.of([word for word, _ in piece] for piece in pieces)
        found = Tagger(crf, features).english(tokens)[tokens.ids > 0] > 0.5
        right = found == [label for piece in pieces for _, label in piece]
        log.info("%s: %.4f of the labels of held-out posts, cut short", output / code, right.mean())
