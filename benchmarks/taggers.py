"""The neural taggers beside CRFs trained on the same data, on utterances that neither has seen."""

import argparse
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from statistics import mean

import numpy as np
import pycrfsuite
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize

from benchmarks.accuracy import LANGS
from benchmarks.report import print_table
from lipisearch import Deromanizer, Labeller
from lipisearch.derom import modelfiles
from lipisearch.derom.decode.decoder import load_decoder
from lipisearch.derom.langid.word_features import WordFeatures, core
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.train.data.english import EnglishText
from lipisearch.derom.train.data.posts import Utterance, cut, read_posts
from lipisearch.derom.train.job import Job
from lipisearch.derom.train.langid import labeller
from lipisearch.derom.train.langid.labelled_words import LabelledWords
from lipisearch.derom.train.langid.synthetic_queries import QueryMaker, tagger_sources
from lipisearch.text.languages import ENGLISH, LANGUAGES

WRITTEN = Path(__file__).parent / "queries"
"""Model-written and model-labelled queries; `*` marks an English word."""
UTTERANCES, TEST_QUERIES = 40_000, 2_000
CLUSTERS = 9
COLUMNS = ("posts", "posts cut to 4 words", "made queries", "written queries")

Tag = Callable[[list[str]], list[list[str]]]
Names = dict[str, list[str]]
"""Each word's CRF features."""


def _crf(training: list[Utterance], own: Names, shared: Names, window: int, path: Path) -> Tag:
    """Train a CRF. It sees a word's `own` features, and the `shared` ones within `window` words."""

    def items(words: list[str]) -> list[list[str]]:
        rows = []
        for t, word in enumerate(words):
            near = range(max(0, t - window), min(len(words), t + window + 1))
            rows.append(own[word] + [f"{u - t} {name}" for u in near for name in shared[words[u]]])
        return rows

    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params({"c1": 0.1, "c2": 1.0, "max_iterations": 100})
    for utterance in training:
        rows = zip(items([word for word, _ in utterance]), utterance, strict=True)
        if known := [(item, label) for item, (_, label) in rows if label]:
            trainer.append(*zip(*known, strict=True))
    trainer.train(str(path))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    return lambda lines: [tagger.tag(items(line.split(" "))) for line in lines]


def _described(features: WordFeatures, utterances: Iterable[Utterance]) -> tuple[Names, Names]:
    """The neural tagger's inputs: each word's character n-grams, and its measures."""
    words = sorted({word for utterance in utterances for word, _ in utterance})
    spelling, measures = features(words)
    return (
        {word: [f"s{bucket}" for bucket in spelling.row(w)] for w, word in enumerate(words)},
        {word: [f"m{i}" for i in np.flatnonzero(measures[w] > 0)] for w, word in enumerate(words)},
    )


def _accuracies(tag: Tag, sets: Iterable[list[Utterance]]) -> list[float]:
    figures = []
    for utterances in sets:
        found = tag([" ".join(word for word, _ in utterance) for utterance in utterances])
        rows = zip(chain(*utterances), chain(*found), strict=True)
        figures.append(100 * mean(right == label for (_, right), label in rows if right))
    return figures


def _two_labels(labelled: LabelledWords, scratch: Path) -> dict[str, list[float]]:
    lang, rng = labelled.code, random.Random(0)
    written = [
        [(word.lstrip("*"), ENGLISH if word[0] == "*" else lang) for word in line.split()]
        for line in (WRITTEN / f"{lang}.txt").read_text().splitlines()
    ]
    maker, unseen = QueryMaker(labelled, 1), labelled.indic_words(labelled.corpus.running[1])
    made = [maker.query(unseen, lang, ([], "")) for _ in range(TEST_QUERIES)]
    sets = [labelled.posts[1], cut(labelled.posts[1], 4), made, written]
    training = [
        utterance
        for source, fraction in tagger_sources(labelled, Job(scratch, scratch, 1))
        for utterance in rng.sample(source, min(len(source), round(fraction * UTTERANCES)))
    ]
    names = _described(WordFeatures(modelfiles.BUNDLED, [lang]), chain(training, *sets))
    taggers = {"CRF": _crf(training, *names, 1, scratch / lang), "neural": Deromanizer(lang).label}
    return {name: _accuracies(tag, sets) for name, tag in taggers.items()}


def _clusters(posts: list[Utterance]) -> dict[str, int]:
    """K-means over word vectors, which factorize the words' positive PMI with their neighbours."""
    neighbours: dict[str, Counter[str]] = defaultdict(Counter)
    for post in posts:
        words = [word.lower() for word, _ in post]
        for t, word in enumerate(words):
            neighbours[word].update(words[max(0, t - 5) : t] + words[t + 1 : t + 6])
    counts = DictVectorizer().fit_transform(neighbours.values()).tocoo()
    rows, columns = (np.asarray(counts.sum(axis)).ravel() for axis in (1, 0))
    ratios = counts.data * counts.sum() / rows[counts.row] / columns[counts.col]
    counts.data = np.log(ratios).clip(0)
    vectors = normalize(TruncatedSVD(100, random_state=0).fit_transform(counts))
    return dict(zip(neighbours, KMeans(CLUSTERS, random_state=0).fit_predict(vectors), strict=True))


def _fire_labels(languages: list[LabelledWords], scratch: Path) -> dict[str, list[float]]:
    """The bundled labeller has seen the tuning posts, so one is trained here without them."""
    data, models = languages[0].corpus.data, scratch / "models"
    modelfiles.copy(modelfiles.BUNDLED, models)
    corpora = [Corpus(data, language) for language in LANGUAGES.values()]
    labeller.train_labeller(languages, Job(models / "fire", scratch, 1), corpora, hold_out=True)
    task, tuning = read_posts(data, [labeller.TASK_FILE])
    posts = read_posts(data, [labeller.TASK_FILE, *labeller.OTHER_FILES])[0]
    sets, words = [tuning, cut(tuning, 6)], {word for post in task + tuning for word, _ in post}
    grams, measures = _described(WordFeatures(modelfiles.BUNDLED, ()), task + tuning)
    clusters = _clusters(posts + tuning)
    # The dictionary comes from the other tasks' posts, so the CRF cannot overfit to it.
    votes = Counter((core(w), label) for post in posts[len(task) :] for w, label in post if label)
    listed = {word: label for (word, label), _ in reversed(votes.most_common())}
    extras: dict[str, Callable[[str], list[str]]] = {
        "CRF": lambda word: [],
        "CRF with word-vector clusters": lambda word: [f"c{clusters[word.lower()]}"],
        "CRF with a dictionary": lambda word: [f"d{listed.get(core(word))}"],
    }
    alone = {word: grams[word] + measures[word] for word in words}
    taggers = {}
    for i, (name, extra) in enumerate(extras.items()):
        shared = {word: [word.lower(), core(word)[-3:], *extra(word)] for word in words}
        taggers[name] = _crf(task, alone, shared, 3, scratch / f"fire-{i}")
    taggers["neural, with dictionaries"] = Labeller(models).label
    return {name: _accuracies(tag, sets) for name, tag in taggers.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.taggers", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    data = parser.parse_args().data
    english = EnglishText(data)
    languages = [
        LabelledWords(Corpus(data, LANGUAGES[x]), english, load_decoder(modelfiles.BUNDLED / x))
        for x in LANGS
    ]
    with tempfile.TemporaryDirectory() as scratch:
        hindi, bengali = (_two_labels(labelled, Path(scratch)) for labelled in languages)
        print_table(
            ("Labels, %, hi / bn", *COLUMNS),
            ((name, *map("{:.1f} / {:.1f}".format, hindi[name], bengali[name])) for name in hindi),
        )
        fire = _fire_labels(languages, Path(scratch))
    rows = ((name, *map("{:.1f}".format, row)) for name, row in fire.items())
    print_table(("FIRE 2015 labels, %", "posts", "posts cut to 6 tokens"), rows)


if __name__ == "__main__":
    main()
