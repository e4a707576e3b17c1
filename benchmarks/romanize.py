"""How `romanize` spells Dakshina's words and the words of songs, and how fast it is."""

import argparse
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.report import print_table
from lipisearch import Deromanizer, Romanizer
from lipisearch.derom import modelfiles
from lipisearch.derom.langid.detector import trained_languages
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.translit.modelset import load_models
from lipisearch.derom.translit.spellings import spellings
from lipisearch.formats.textfile import read_lines
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import NAMES, letters_of
from lipisearch.text.normalization import plain_native

SONG_WORDS = 5000


def reverse_model(lang: str, models: Path | None, words: list[str]) -> list[str]:
    """The baseline: the reverse model's likeliest spelling, given what people typed."""
    found = spellings(load_models(modelfiles.root(models) / lang), words)
    return [max(scores, key=scores.__getitem__, default="") for scores in found]


def dakshina_row(data: Path, lang: str, split: str, models: Path | None) -> Iterator[object]:
    """The percentages of distinct words that are spelled as one of their typists did."""
    corpus, typed = Corpus(data, LANGUAGES[lang]), defaultdict(set)
    name = next(x for x in corpus.sources["held_out"] if f".{split}." in x)
    for roman, native in corpus.word_pairs(name):
        typed[native].add(roman)
    words, romanizer = list(typed), Romanizer(models, lang)
    romanizer.romanize(words[:200])  # loads the models
    start = time.process_time()
    default = romanizer.romanize(words)
    speed = (len(words) - 200) / (time.process_time() - start)
    by_sound = Romanizer(models, lang, english=False).romanize(words)
    letters = [roman.replace("-", "") for roman in default]
    yield LANGUAGES[lang].name
    for romans in reverse_model(lang, models, words), by_sound, default, letters:
        right = [roman.lower() in typed[word] for word, roman in zip(words, romans, strict=True)]
        yield f"{100 * np.mean(right):.1f}"
    yield f"{speed:,.0f}"


def consonants(words: list[str]) -> list[str]:
    """Each word's consonants, without what Roman letters do not show, such as retroflexion."""
    names = ("".join(NAMES[x] for x in letters) for letters in letters_of(words))
    heard = (re.sub("nasal|ng|ny", "n", x).replace("sh", "s") for x in names)
    return [re.sub(r"(.)\1+", r"\1", re.sub("aw|[aeiouy]", "", x)) for x in heard]


def song_rows(data: Path, lang: str, models: Path | None) -> Iterator[list[object]]:
    """Per system: the percentages of songs with a word that has no vowel, and of the commonest
    words that do not read back with their consonants.
    """
    pattern = re.compile(f"[{LANGUAGES[lang].characters}]+")
    lines = read_lines(data / "collections" / f"{lang}-songs" / "docs.jsonl.gz")
    songs = [found for _, line in lines if (found := set(pattern.findall(line)))]
    counts = Counter(word for song in songs for word in song if word[0].isalpha())
    words = [word for word, _ in counts.most_common(SONG_WORDS)]
    systems = {
        "the reverse model": reverse_model(lang, models, list(map(plain_native, words))),
        "`romanize`": Romanizer(models, lang).romanize(words),
    }
    for name, romans in systems.items():
        pairs = zip(words, romans, strict=True)
        letters = {word for word, x in pairs if x.islower() and not re.search("[aeiouy]", x)}
        read = Deromanizer(lang, models).deromanize(map(str.lower, romans), keep_english=False)
        lost = np.array(consonants(words)) != np.array(consonants(read))
        shares = np.mean([bool(song & letters) for song in songs]), lost.mean()
        yield [f"{lang}-songs", name, *(f"{100 * share:.1f}" for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.romanize", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--lang", choices=list(LANGUAGES), nargs="+")
    parser.add_argument("--models", type=Path, help="score these models instead")
    args = parser.parse_args()
    langs = args.lang or trained_languages(modelfiles.root(args.models))
    print_table(
        ("Words, %", "reverse model", "`--no-english`", "default", "hyphens aside", "words/s"),
        (dakshina_row(args.data, lang, args.split, args.models) for lang in langs),
    )
    if not (with_songs := [lang for lang in langs if lang in ("hi", "bn")]):
        return
    print_table(
        ("Songs", "by", "songs with a word as bare letters, %", "words that read back wrongly, %"),
        (row for lang in with_songs for row in song_rows(args.data, lang, args.models)),
    )


if __name__ == "__main__":
    main()
