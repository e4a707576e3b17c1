"""How many of `derom --accurate`'s errors on dev are variant spellings of the right word."""

import argparse
import random
from pathlib import Path

from benchmarks.accuracy import LANGS, Golds
from benchmarks.report import print_table
from lipisearch import Deromanizer
from lipisearch.derom.annotations import Utterance
from lipisearch.eval.words import answers, spellings
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.normalization import variant_keys

Error = tuple[str, str, str]
"""The Roman word in its context, the gold spelling, and the output."""


def errors(gold: list[Utterance], model: Deromanizer) -> tuple[list[Error], int]:
    """The wrong tokens, and the number of all tokens."""
    found, total = [], 0
    for utterance, words in answers(gold, model):
        for i, (text, native) in enumerate(
            zip(utterance.words, utterance.natives or (), strict=True)
        ):
            token = utterance._replace(words=[text], natives=[native])
            for right, output, rank in spellings(token, [words[i]]):
                total += 1
                context = [*utterance.words[:i][-2:], f"[{text}]", *utterance.words[i + 1 :][:2]]
                found += [(" ".join(context), right, output)] * (rank != 0)
    return found, total


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.word_errors", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--lang", choices=LANGUAGES, nargs="+", default=LANGS)
    parser.add_argument("--sample", type=int, default=0, help="print this many other errors a row")
    args = parser.parse_args()
    rows = []
    for lang in args.lang:
        golds, model = Golds.read(args.data, lang, "dev"), Deromanizer(lang, accurate=True)
        for name, gold in (("queries", golds.queries), ("sentences", golds.sentences)):
            if not gold:
                continue
            wrong, total = errors(gold, model)
            others = [x for x in wrong if len(set(variant_keys(list(x[1:])))) > 1]
            for error in random.Random(0).sample(others, min(args.sample, len(others))):
                print(lang, name, *error, sep="\t")
            counts = len(wrong), len(wrong) - len(others), len(others)
            rows.append((f"{name}, {lang}", total, *(f"{100 * n / total:.1f}" for n in counts)))
    print_table(("Dev, % of tokens", "tokens", "errors", "variants by rule", "others"), rows)


if __name__ == "__main__":
    main()
