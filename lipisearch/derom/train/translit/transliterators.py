"""Training one language's transliterators, in the order in which they depend on each other."""

from collections import Counter
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from lipisearch.derom import modelfiles
from lipisearch.derom.decode.decoder import Decoder, Tuning
from lipisearch.derom.train import lmplz
from lipisearch.derom.train.data.corpus import STYLES, Corpus, sample_words
from lipisearch.derom.train.data.vocabulary import lexicon_frequencies
from lipisearch.derom.train.job import Job
from lipisearch.derom.train.neural.attention import Attention
from lipisearch.derom.train.neural.export import export_attention, export_network
from lipisearch.derom.train.neural.optimization import BATCH, Rows, Transducer, fit_pairs
from lipisearch.derom.train.sizes import Recipe
from lipisearch.derom.train.translit import examples, joint, rankers
from lipisearch.derom.train.translit.known_pairs import known_pairs
from lipisearch.derom.train.translit.multilingual import Multilingual
from lipisearch.derom.train.translit.useful_pairs import most_useful
from lipisearch.derom.translit import modelset
from lipisearch.derom.translit.candidates import ROMAN
from lipisearch.derom.translit.lexicon_builder import build_lexicon, keyed
from lipisearch.derom.translit.modelset import ModelSet, Register
from lipisearch.derom.translit.transliterator import Discriminative, Pooled
from lipisearch.text.tokens import Tokens

ATTENTION_SHAPES = {"reverse-attention": (96, 5), "attention": (128, 6)}
"""Their widths and numbers of blocks. These models are not shared between languages."""
SAMPLES_PER_DRAW = 0.7
"""How many spellings are sampled beforehand, relative to how many training will draw."""
SMOOTHING = 0.15
"""The word frequencies of verse and talk are smoothed with this much of the usual ones."""
CONTEXT_WEIGHTS = np.arange(0, 1.25, 0.05)


def train_networks(corpus: Corpus, shared: Multilingual, job: Job) -> None:
    """The reverse models come first, since the forward ones train on spellings that they make."""
    channel, network = (shared.network(name, corpus) for name in ("channel", "network"))
    torch.manual_seed(0)
    alphabet, recipes = corpus.alphabet, corpus.size.networks
    real = examples.real_rows({style: corpus.pairs(style) for style in STYLES}, alphabet)

    def with_samples(recipe: Recipe) -> Rows:
        count = job.scaled(recipe.steps * BATCH * recipe.synthetic * SAMPLES_PER_DRAW)
        words = sample_words(corpus.frequencies, corpus.held_out, count, recipe.invented)
        sampled = examples.sampled_rows(channel, words, alphabet)
        return examples.mix([(real, 1 - recipe.synthetic), (sampled, recipe.synthetic)])

    def fit(model: Transducer, name: str) -> None:
        recipe = recipes[name]
        rows = partial(with_samples, recipe) if recipe.synthetic else real.reversed
        fit_pairs(model, rows, job.scaled(recipe.steps), job.work / f"{name}.pt")

    fit(channel, "channel")
    fit(network, "network")
    if corpus.size.is_accurate:
        reverse = Attention(len(alphabet), len(ROMAN), *ATTENTION_SHAPES["reverse-attention"])
        attention = Attention(len(ROMAN), len(alphabet), *ATTENTION_SHAPES["attention"])
        fit(reverse, "reverse-attention")
        fit(attention, "attention")
        export_attention(reverse, real.reversed(), job.folder, modelset.REVERSE_ATTENTION_MODEL)
        export_attention(attention, real, job.folder, modelset.ATTENTION_MODEL)
    export_network(channel, real.reversed(), job.folder / modelset.CHANNEL_FILE)
    export_network(network, real, job.folder / modelset.NETWORK_FILE)


def train_ngrams(corpus: Corpus, job: Job) -> None:
    """The word model, the lexicon, the model of letters and the joint model."""
    alphabet, size, folder, arpa = corpus.alphabet, corpus.size, job.folder, job.work / "model.arpa"
    files = [name for name in corpus.sources["text"] if ".txt" in name]
    typed = ([native for _, native in pairs] for pairs in corpus.running[0])
    texts = (_thinned(list(corpus.sentences(name)), size.tokens_per_file) for name in files)
    model, ids = lmplz.word_model(chain(typed, *texts), size.vocabulary, size.ngrams, arpa)
    modelfiles.save(model, folder, modelset.WORD_MODEL)
    usual, verse = corpus.frequencies, corpus.mixture(corpus.sources["register"])
    ratios = np.array([verse.get(word, 0) / usual[word] if word in usual else 1 for word in ids])
    modelfiles.save(Register((SMOOTHING + (1 - SMOOTHING) * ratios).astype(np.float16)), folder)
    letters = lmplz.letter_model(corpus.frequencies, alphabet, size.letter_pruning, arpa)
    modelfiles.save(letters, folder, modelset.LETTER_MODEL)
    write_lexicon(corpus, ids, folder)
    if size.is_accurate:
        write_supplement(corpus, folder)
        pairs = [row for style in STYLES for row in corpus.pairs(style).items()]
        model, graphones = joint.train_joint(pairs, alphabet, arpa)
        modelfiles.save(model, folder, modelset.JOINT_MODEL)
        modelfiles.save(graphones, folder)


def _thinned(sentences: list[list[str]], tokens: int | None) -> list[list[str]]:
    """Evenly spaced sentences that have at most about this many tokens."""
    return sentences[:: 1 + sum(map(len, sentences)) // tokens] if tokens else sentences


def write_lexicon(corpus: Corpus, ids: dict[str, int], folder: Path) -> None:
    models, alphabet = ModelSet(folder), corpus.alphabet
    running, listed = known_pairs(corpus, models.channel, alphabet)
    if corpus.size.pairs:
        running, listed = most_useful(running, listed, corpus, models.network)
    frequencies = lexicon_frequencies(corpus)
    lexicon = build_lexicon(alphabet, frequencies, keyed(running), keyed(listed), ids)
    modelfiles.save(lexicon.stored(), folder)


def write_supplement(corpus: Corpus, folder: Path) -> None:
    """The words whose frequency the `supplement` sources at least double."""
    usual, more = corpus.frequencies, corpus.mixture(corpus.sources["supplement"])
    added = {word: p for word, p in more.items() if p > usual.get(word, 0)}
    supplement = build_lexicon(ModelSet(folder).alphabet, added, Counter(), Counter(), {})
    modelfiles.save(supplement.stored(), folder, modelset.SUPPLEMENT)


def train_weights(corpus: Corpus, folder: Path) -> None:
    """Fit the rankers, and the word model's weight in decoding a line."""
    models, rows = ModelSet(folder), rankers.examples(corpus)
    for cascade in (Discriminative, Pooled) if corpus.size.is_accurate else (Discriminative,):
        rankers.fit_cascade(cascade(models), rows)
    decoder, sentences = Decoder(models), corpus.running[1]
    tokens = Tokens.of([roman for roman, _ in sentence] for sentence in sentences)
    lattice, is_word = decoder.lattice(tokens.words), tokens.ids > 0

    def right_words(weight: float) -> int:
        choices = decoder.choose(lattice, tokens.ids, weight)
        found = zip(tokens.ids[is_word], choices[is_word], chain(*sentences), strict=True)
        return sum(lattice.natives[w][choice] == native for w, choice, (_, native) in found)

    context = max(CONTEXT_WEIGHTS, key=right_words)
    modelfiles.save(Tuning(np.array(context)), folder)
