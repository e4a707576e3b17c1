"""Scoring a run with trec_eval's code, through ir-measures."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from subprocess import CalledProcessError
from typing import Any, NamedTuple

from lipisearch.errors import LipisearchError, many
from lipisearch.eval.measure_names import parse_measure, split_names
from lipisearch.eval.trec import Qrels, Run, RunStream, RunView, ranking_of, topics_of
from lipisearch.formats.messages import log
from lipisearch.formats.wording import listed
from lipisearch.kernels.batching import batches

MEASURES = ("nDCG@1", "nDCG@5", "nDCG@10", "MAP", "MRR", "R@10", "R@1000")
"""The measures that are shown unless others are asked for."""

_HITS_PER_BATCH = 20_000
_NO_DOCUMENT = "\0"


class MeasuresNotInstalled(LipisearchError):
    """The base install lacks ir-measures on platforms for which trec_eval's code has no wheel."""


class Evaluation(NamedTuple):
    means: dict[str, float]
    """Over all judged topics, as `trec_eval -c` averages. A count such as NumRet is summed."""
    unanswered: list[str]
    """Judged topics without hits. They score 0."""
    unjudged: list[str]
    """Topics of the run that have no judgments. They are left out."""
    topics: dict[str, dict[str, float]]
    """`topics[measure][qid]` is the score of one judged topic."""

    def warnings(self, run_name: str) -> list[str]:
        """A sentence for the unanswered topics, and one for the unjudged ones, if there are any."""
        gaps = {
            "judged topics without hits score 0": self.unanswered,
            "topics without judgments are left out": self.unjudged,
        }
        return [f"{run_name}: {what}: {listed(qids)}" for what, qids in gaps.items() if qids]


def import_measures() -> Any:
    """The ir-measures module, which is slow to import and may be missing."""
    try:
        import ir_measures
        import pytrec_eval  # noqa: F401  (ir-measures would report its absence much later)
    except ModuleNotFoundError as error:
        raise MeasuresNotInstalled(
            f"the measures need {error.name}, which is not installed; run `pip install "
            "ir-measures`, which on Linux on ARM needs a C++ compiler"
        ) from error
    return ir_measures


def checked_measures(lists: Iterable[str]) -> list[str]:
    """The distinct names in these comma-separated lists. Those of `MEASURES` get its spelling."""
    library, usual = import_measures(), {name.lower(): name for name in MEASURES}
    names = list(dict.fromkeys(usual.get(name.lower(), name) for name in split_names(lists)))
    if not names:
        raise LipisearchError("no measure is named")
    for name in names:
        parse_measure(library, name)
    return names


def is_count(name: str) -> bool:
    """Whether the measure is summed over the topics, as NumRet is, and not averaged."""
    library = import_measures()
    return isinstance(parse_measure(library, name).aggregator(), library.SumAgg)


def depth_of(name: str) -> int | None:
    """How many of a topic's hits the measure looks at, if that is known."""
    parameters = parse_measure(import_measures(), name).params
    return None if parameters.get("judged_only") else parameters.get("cutoff")


def of_topics(qrels: Qrels, topics: Collection[str]) -> Qrels:
    """The judgments of these topics alone. The judged topics that this leaves out are named."""
    if not (kept := {qid: grades for qid, grades in qrels.items() if qid in topics}):
        raise LipisearchError("no topic has judgments: the topics and the qrels have other ids")
    if absent := [qid for qid in qrels if qid not in kept]:
        log.warning("Left out the judged topics that are not among the topics: %s", listed(absent))
    return kept


def evaluate(
    qrels: Qrels, run: RunView | RunStream, measures: Iterable[str] = MEASURES
) -> Evaluation:
    """Documents are ranked by falling score, and ties by falling id.

    A measure has a name of ir-measures, such as `P@10`, or one of trec_eval, such as `P_10`.
    """
    (evaluation,) = evaluate_each([qrels], run, measures)
    return evaluation


def evaluate_each(
    all_qrels: list[Qrels], run: RunView | RunStream, measures: Iterable[str] = MEASURES
) -> list[Evaluation]:
    """`evaluate` against each set of judgments, in one pass over the run."""
    library = import_measures()
    named = {name: parse_measure(library, name) for name in many(measures)}
    tables = [{each: dict.fromkeys(qrels, 0.0) for each in named.values()} for qrels in all_qrels]
    has_hits: dict[str, bool] = {}
    for batch in batches(topics_of(run), max_size=_HITS_PER_BATCH, size=lambda x: len(x[1])):
        has_hits |= {qid: bool(scores) for qid, scores in batch}
        ranked = {qid: _ranks_as_scores(scores) for qid, scores in batch if scores}
        for qrels, table in zip(all_qrels, tables, strict=True):
            for qid, measure, value in _values(library, table, qrels, ranked):
                table[measure][qid] = value
    return [
        Evaluation(
            {name: _aggregate(each, table[each].values()) for name, each in named.items()},
            [qid for qid in qrels if not has_hits.get(qid)],
            [qid for qid in has_hits if qid not in qrels],
            {name: table[each] for name, each in named.items()},
        )
        for qrels, table in zip(all_qrels, tables, strict=True)
    ]


def _values(
    library: Any, measures: Collection[Any], qrels: Qrels, run: Run
) -> Iterator[tuple[str, Any, float]]:
    """Each measure's value on each judged topic of the run."""
    # The topics are numbered, since the provider of ERR takes no other ids.
    qids = {str(number): qid for number, qid in enumerate(run, 1) if qrels.get(qid)}
    judged = {number: _judged(qrels[qid]) for number, qid in qids.items()}
    ranked = {number: run[qid] for number, qid in qids.items()}
    # In one call, ir-measures would apply one nDCG's `gains` to another nDCG as well.
    plain = [each for each in measures if each.params.keys() <= {"cutoff"}]
    groups = [plain, *([each] for each in measures if each not in plain)]
    for group in filter(None, groups if qids else []):
        try:
            for number, measure, value in library.iter_calc(group, judged, ranked):
                yield qids[number], measure, value
        except (CalledProcessError, TypeError, ValueError) as error:
            names = ", ".join(map(str, group))
            raise LipisearchError(f"ir-measures could not compute {names}: {error}") from error


def _aggregate(measure: Any, values: Iterable[float]) -> float:
    aggregator = measure.aggregator()
    for value in values:
        aggregator.add(value)
    return float(aggregator.result())


def _ranks_as_scores(scores: Mapping[str, float]) -> dict[str, float]:
    """Scores that keep the documents' order even as 32-bit floats.

    pytrec_eval has trec_eval 9's code, which rounds scores to those and so finds ties that
    trec_eval 10 does not.
    """
    return {doc: float(len(scores) - rank) for rank, doc in enumerate(ranking_of(scores))}


def _judged(grades: Mapping[str, int]) -> dict[str, int]:
    """A negative grade means "not judged" to trec_eval, which crashes if a topic has no others."""
    whole = {doc: int(grade) for doc, grade in grades.items()}
    return whole if max(whole.values()) >= 0 else whole | {_NO_DOCUMENT: 0}
