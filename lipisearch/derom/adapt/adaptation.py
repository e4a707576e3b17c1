"""Adapting a language's lexicon and word model to a user's word pairs, text or ARPA model."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from pathlib import Path

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.adapt.word_model import WordModel
from lipisearch.derom.arpa import UNKNOWN
from lipisearch.derom.decode.chat import load_chat
from lipisearch.derom.translit import lexicon_builder
from lipisearch.derom.translit.lexicon import COST_UNIT, UNKNOWN_COST
from lipisearch.derom.translit.lexicon_builder import MAX_TRAINED_LETTERS, KeyedPair, Pair
from lipisearch.derom.translit.modelset import WORD_MODEL, ModelSet, Register
from lipisearch.derom.wordlists import parse_rows
from lipisearch.errors import LipisearchError, many
from lipisearch.formats import atomic
from lipisearch.formats.textfile import StrPath, name_of, read_lines, suffix_of
from lipisearch.text.languages import Language, language
from lipisearch.text.normalization import plain_native, plain_roman
from lipisearch.text.tokens import WORD

PAIR_WEIGHT = 20
"""A user's pair counts as this many uses in the training text."""
TEXT_WEIGHT, ARPA_WEIGHT = 0.6, 0.3
"""The weights of a very long text, and of an ARPA model, in the new word frequencies."""
PRIOR_WORDS = 50_000
"""A text of this many words gets half of `TEXT_WEIGHT`."""
_KINDS = {".tsv": "pairs", ".csv": "pairs", ".txt": "text", ".arpa": "arpa"}


def adapt(
    sources: Iterable[StrPath], lang: str, output: StrPath, *, models: StrPath | None = None
) -> None:
    """Write a copy of `models` (by default the bundled ones) that is adapted to `sources`.

    A source is a folder or a file: `.tsv` or `.csv` pairs, `.txt` native text, or one `.arpa`.
    """
    target, base = language(lang), modelfiles.root(models)
    if not atomic.is_new_or_empty(output):
        raise LipisearchError(f"{output}: exists already; name a new or empty folder")
    files = _files_by_kind([Path(source) for source in many(sources)])
    old = ModelSet(base / lang)
    alphabet = old.alphabet
    rows = [row for path in files["pairs"] for row in _pair_rows(path, target, alphabet)]
    sentences = [[native for _, native in pairs] for pairs, _ in rows]
    sentences += [words for path in files["text"] for words in _sentences(path, target, alphabet)]

    frequencies, running, listed, model = _decompile(old)
    ratios = dict(zip(model.marginals, old.register.tolist(), strict=True))
    for path in files["arpa"]:
        model = WordModel.read(path, lambda word: _is_word(word, alphabet), target.name)
        known = {word: math.exp(log) for word, log in model.marginals.items() if word != UNKNOWN}
        frequencies = _interpolate(frequencies, known, ARPA_WEIGHT)
    counts = Counter(word for words in sentences for word in words)
    weight = TEXT_WEIGHT * counts.total() / (counts.total() + PRIOR_WORDS)
    observed = {word: count / counts.total() for word, count in counts.items()}
    frequencies = _interpolate(frequencies, observed, weight)
    model.learn(sentences, frequencies)
    new: Counter[Pair] = Counter()
    for pairs, times in rows:
        for pair in pairs:
            new[pair] += PAIR_WEIGHT * times
    running += lexicon_builder.keyed(new)
    lexicon = lexicon_builder.build_lexicon(alphabet, frequencies, running, listed, model.ids())
    register = Register(np.array([ratios.get(word, 1) for word in model.marginals]))

    with atomic.folder_draft(output) as draft:
        modelfiles.copy(base, draft)
        modelfiles.save(lexicon, draft / lang)
        modelfiles.save(model.compiled(), draft / lang, WORD_MODEL)
        modelfiles.save(register, draft / lang)
        modelfiles.save(load_chat(base / lang).without({roman for roman, _ in new}), draft / lang)


def _files_by_kind(sources: list[Path]) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {kind: [] for kind in _KINDS.values()}
    for source in sources:
        for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
            if path.is_dir() or any(p.startswith(".") for p in path.relative_to(source).parts):
                continue
            if suffix_of(path) not in _KINDS:
                raise LipisearchError(f"{path}: expected a name that ends in {', '.join(_KINDS)}")
            files[_KINDS[suffix_of(path)]].append(path)
    if len(files["arpa"]) > 1:
        raise LipisearchError(f"{files['arpa'][1]}: a second ARPA model; only one can be used")
    if not any(files.values()):
        raise LipisearchError(f"{', '.join(map(str, sources))}: no files to learn from")
    return files


def _is_word(word: str, alphabet: str) -> bool:
    return 0 < len(word) <= MAX_TRAINED_LETTERS and not word.strip(alphabet)


def _pair_rows(path: Path, target: Language, alphabet: str) -> Iterator[tuple[list[Pair], int]]:
    """Each row's word pairs and its count. A word that is Roman on both sides is left out."""
    for where, roman, native, times in parse_rows(read_lines(path), name_of(path), target):
        left, right = (list(filterfalse(str.isdigit, WORD.findall(x))) for x in (roman, native))
        if len(left) != len(right):
            raise LipisearchError(f"{where}: {len(left)} Roman words, but {len(right)} native")
        rows = zip(map(plain_roman, left), map(plain_native, right), strict=True)
        pairs = [(spelling, word) for spelling, word in rows if not plain_roman(word)]
        if not pairs or not all(spelling and _is_word(word, alphabet) for spelling, word in pairs):
            raise LipisearchError(f"{where}: the models cannot learn this; put it in a word list")
        yield pairs, times


def _sentences(path: Path, target: Language, alphabet: str) -> list[list[str]]:
    lines = (map(plain_native, WORD.findall(line)) for _, line in read_lines(path))
    sentences = [[word for word in words if _is_word(word, alphabet)] for words in lines]
    if not any(sentences):
        raise LipisearchError(f"{path}: no words in {target.name} script")
    return sentences


def _decompile(
    models: ModelSet,
) -> tuple[dict[str, float], Counter[KeyedPair], Counter[KeyedPair], WordModel]:
    """The lexicon's word frequencies, its pairs from text and from lists, and the word model."""
    lexicon, words = models.lexicon, lexicon_builder.words_of(models.lexicon)
    nodes = np.flatnonzero(lexicon.costs < UNKNOWN_COST)
    probabilities = np.exp(-COST_UNIT * lexicon.costs[nodes]).tolist()
    frequencies = dict(zip([words[node] for node in nodes], probabilities, strict=True))
    keys, columns = lexicon.pair_keys.tolist(), lexicon.pair_counts.T.tolist()
    pairs = [(key, words[node]) for key, node in zip(keys, lexicon.pair_nodes, strict=True)]
    running, listed = (Counter(dict(zip(pairs, counts, strict=True))) for counts in columns)
    names = {int(lexicon.model_ids[node]): words[node] for node in lexicon.model_ids.nonzero()[0]}
    return frequencies, running, listed, WordModel.of(models.words.ngrams, names)


def _interpolate(old: dict[str, float], new: dict[str, float], weight: float) -> dict[str, float]:
    return {w: (1 - weight) * old.get(w, 0) + weight * new.get(w, 0) for w in old | new}
