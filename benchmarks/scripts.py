"""What the scripts' tables and the stemmers achieve without any model.

Letters: two of Dakshina's training words are taken for one word if people typed both the same way
in Roman letters. Some such pairs are different words, so no table can reach 100%.

Stems: Wiktionary's nouns, names, verbs and adjectives, with their forms that occur in Wikipedia.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby, islice, product
from pathlib import Path

from benchmarks.report import print_table
from lipisearch.formats.textfile import read_lines
from lipisearch.indexer.analysis.terms import GRAM_FOLD, SKELETON_FOLD, SOUND_FOLD
from lipisearch.kernels.compiler import Array
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import letters_of
from lipisearch.text.normalization import normalized
from lipisearch.text.stems import native_stems
from lipisearch.text.tokens import WORD

SHORTEST = 5
"""Shorter Roman spellings are shared by unrelated words."""
LINES = 20_000


def words_by_spelling(data: Path, lang: str) -> dict[str, list[str]]:
    (path,) = (data / "translit/dakshina").glob(f"{lang}.words.train.tsv*")
    words = defaultdict(list)
    for _, line in read_lines(path):
        roman, native, _ = line.split("\t")
        if len(roman) >= SHORTEST:
            words[roman].append(native)
    return words


def folded(words: Iterable[str], fold: Array) -> dict[str, bytes]:
    """Each word's letters, as terms with this fold have them."""
    distinct, table = sorted(set(words)), fold.tobytes()
    runs = (groupby(letters.translate(table)) for letters in letters_of(distinct))
    return {w: bytes(x for x, _ in run if x) for w, run in zip(distinct, runs, strict=True)}


def agreement(pairs: set[tuple[str, str]], terms: dict[str, bytes]) -> str:
    return f"{sum(terms[one] == terms[other] for one, other in pairs) / len(pairs):.0%}"


def letter_figures(lang: str, spelled: dict[str, dict[str, list[str]]]) -> list[str]:
    """How often a word has the grams, and the skeletons, of the same word in another language."""
    pairs = {
        pair
        for other in spelled.keys() - {lang}
        for roman in spelled[lang].keys() & spelled[other].keys()
        for pair in product(spelled[lang][roman], spelled[other][roman])
    }
    words = {word for pair in pairs for word in pair}
    return [agreement(pairs, folded(words, fold)) for fold in (GRAM_FOLD, SKELETON_FOLD)]


def stem_figures(data: Path, lang: str) -> list[object]:
    """The forms, how many have their lemma's stem, and how many lemmas share one with another."""
    lines = islice(read_lines(min((data / "text" / lang).glob("wikipedia*.txt.xz"))), LINES)
    used = set(normalized("NFC", list({x for _, line in lines for x in WORD.findall(line)})))
    entries = (json.loads(x) for _, x in read_lines(data / f"dict/wiktionary/{lang}-en.jsonl.gz"))
    rows = [
        normalized("NFC", [entry["word"], *entry.get("forms", [])])
        for entry in entries
        if entry["pos"] in ("noun", "name", "verb", "adj")
    ]
    lemmas = {row[0] for row in rows} & used
    pairs = {
        (lemma, form)
        for lemma, *forms in rows
        for form in used.intersection(forms)
        if lemma in lemmas and form != lemma and form[0] == lemma[0]
    }
    words = sorted(lemmas.union(form for _, form in pairs))
    sounds = folded(stems := native_stems(words, lang), SOUND_FOLD)
    terms = {word: sounds[stem] for word, stem in zip(words, stems, strict=True)}
    shared = sum(count for count in Counter(map(terms.get, lemmas)).values() if count > 1)
    return [f"{len(pairs):,}", agreement(pairs, terms), f"{shared / len(lemmas):.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scripts", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    data = parser.parse_args().data
    spelled = {lang: words_by_spelling(data, lang) for lang in LANGUAGES}
    print_table(
        ("Language", "Same grams", "Same skeletons", "Forms", "Joined", "Lemmas conflated"),
        (
            (language.name, *letter_figures(lang, spelled), *stem_figures(data, lang))
            for lang, language in LANGUAGES.items()
        ),
    )


if __name__ == "__main__":
    main()
