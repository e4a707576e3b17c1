"""The default ranking beside the paper's runs and two baselines, and what each stage adds."""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import baselines, english
from benchmarks.query_sets import ENGLISH, MEASURE, QUERY_SETS, Topics, build, load, load_slips
from benchmarks.report import print_table
from lipisearch import Settings
from lipisearch.eval.comparison import compared
from lipisearch.eval.measures import Evaluation
from lipisearch.indexer.analysis.presets import DEFAULT, PRESETS

_NEVER = 500.0
_WORD_EDITS = "missing, extra and swapped words"
STAGES: dict[str, dict[str, Any]] = {
    "word sounds": {"sound_weight": 0.0, "spelling_weight": 0.0},
    "consonant skeletons": {"skeleton_weight": 0.0},
    "stems": {"stem_weight": 0.0},
    "less weight for common words": {"rare_word_nats": 1e-9},
    "title words": {"title_weight": 0.0},
    "other readings": {"readings": 1},
    "alignment": {"alignment_weight": 0.0, "min_similarity": 0.0},
    _WORD_EDITS: dict.fromkeys(
        ("missing_word_cost", "unexplained_cost", "extra_word_cost", "swap_cost"), _NEVER
    ),
    "lines and spaces": dict.fromkeys(("line_cost", "inside_line_cost", "join_cost"), 0.0),
    "whole titles": {"whole_title_weight": 0.0},
    "exact spellings": {"exact_weight": 0.0},
    "copies of the best hit": {"copy_boost": 0.0},
    "names and spare words": {"name_weight": 0.0, "max_spare_words": 0, "title_start_weight": 0.0},
    "translations and topic words": dict.fromkeys(
        ("translation_weight", "native_synonym_weight", "topic_power"), 0.0
    ),
}
"""Each stage, and the settings that turn it off."""
FINDINGS = {
    "character over word n-grams: run 3 less run 4": ("fire-run3", "fire-run4"),
    "the same without vowels: run 2 less run 4": ("fire-run2", "fire-run4"),
    "vowels kept over removed: run 3 less run 2": ("fire-run3", "fire-run2"),
    "words over word n-grams: run 1 less run 4": ("fire-run1", "fire-run4"),
    "the default less run 3": (DEFAULT, "fire-run3"),
}

Rows = dict[str, list[Evaluation]]


def searched(
    data: Path, sets: list[Topics], scratch: Path, preset: str, **options: Any
) -> list[Evaluation]:
    indexes = build(data, sets, scratch, preset)
    return [topics.search(indexes[topics.collection], **options) for topics in sets]


def stages(data: Path, sets: list[Topics], scratch: Path) -> Rows:
    rows = {}
    for done, name in enumerate(["5-grams, prefixes, BM25", *(f"+ {stage}" for stage in STAGES)]):
        off = {key: value for stage in list(STAGES.values())[done:] for key, value in stage.items()}
        align = "alignment_weight" not in off
        rows[name] = searched(data, sets, scratch, DEFAULT, align=align, settings=Settings(**off))
    return rows


def print_means(title: str, sets: list[Topics], rows: Rows, mean: bool = True) -> None:
    means = {name: [result.means[MEASURE] for result in row] for name, row in rows.items()}
    print_table(
        (title, *(f"{s.collection} {s.name}" if mean else s.name for s in sets), *["mean"] * mean),
        (
            (name, *(f"{x:.3f}" for x in (*row, *[fmean(row)] * mean)))
            for name, row in means.items()
        ),
    )


def print_findings(sets: list[Topics], rows: Rows) -> None:
    def difference(ours: Evaluation, theirs: Evaluation) -> str:
        figure = compared({"theirs": theirs, "ours": ours}).figures["ours"][MEASURE]
        return f"{figure.difference:+.3f}" + "*" * bool(figure.mark)

    print_table(
        (f"Difference in {MEASURE}", *(f"{s.collection} {s.name}" for s in sets)),
        ((name, *map(difference, rows[a], rows[b])) for name, (a, b) in FINDINGS.items()),
    )


def main(data: Path, split: str, descriptions: Path | None, scratch: Path) -> None:
    sets = [load(data, query_set, split) for query_set in QUERY_SETS]
    rows = {preset: searched(data, sets, scratch, preset) for preset in PRESETS}
    rows["uroman"] = baselines.bm25(data, sets, baselines.uroman_grams)
    print_means(MEASURE, sets, rows)
    print_findings(sets, rows)
    print_means("Stage by stage", sets, stages(data, sets, scratch))
    slips = load_slips(data, split)
    rows = {preset: searched(data, slips, scratch, preset) for preset in (DEFAULT, "fire-run3")}
    rigid = Settings(**STAGES[_WORD_EDITS], max_spare_words=0)
    rows[f"default without {_WORD_EDITS}"] = searched(data, slips, scratch, DEFAULT, settings=rigid)
    print_means("With a slip", slips, rows, mean=False)
    if descriptions:
        english.write_collection(descriptions, scratch)
        sets = [load(scratch, ENGLISH, split)]
        rows = {DEFAULT: searched(scratch, sets, scratch, DEFAULT)}
        rows["stemmed BM25"] = baselines.bm25(scratch, sets, baselines.english_stems)
        print_means("English", sets, rows, mean=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--descriptions", type=Path, help="Debian's Translation-en.xz, for English")
    with tempfile.TemporaryDirectory() as folder:
        main(**vars(parser.parse_args()), scratch=Path(folder))
