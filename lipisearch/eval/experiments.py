"""An experiment: several systems on one collection, with one set of topics and judgments."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lipisearch.backends.building import index_files
from lipisearch.errors import LipisearchError, many
from lipisearch.eval import latex, reports
from lipisearch.eval.comparison import Comparison, compared
from lipisearch.eval.measures import (
    MEASURES,
    Evaluation,
    checked_measures,
    evaluate_each,
    is_count,
    of_topics,
)
from lipisearch.eval.provenance import (
    Record,
    as_json,
    file_record,
    index_record,
    input_record,
    record_of,
)
from lipisearch.eval.reports import ALL, CROSS_SCRIPT
from lipisearch.eval.runs import search_topics
from lipisearch.eval.sweeps import FOLDS, Tuning, split_topics, tune, tuned_run
from lipisearch.eval.systems import Sweep, System, describe, parse_systems
from lipisearch.eval.trec import Qrels, Run, RunStream, RunView, open_run, read_qrels, topics_of
from lipisearch.formats.messages import log, recorded_warnings
from lipisearch.formats.textfile import StrPath, expanded, name_of
from lipisearch.formats.wording import counted
from lipisearch.index import Index
from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.indexer.document import searchable
from lipisearch.indexer.readers import read_documents
from lipisearch.indexer.store import manifest
from lipisearch.indexer.writer import rebuild
from lipisearch.kernels.batching import BATCH_CHARACTERS, batches
from lipisearch.queries.topics import read_topics


class Experiment(NamedTuple):
    topics: dict[str, str]
    runs: dict[str, Run]
    """Each system's run. It is empty with `keep_runs=False`."""
    scopes: dict[str, Comparison]
    """A scope is a set of judgments: `ALL`, or `CROSS_SCRIPT` for those across scripts, if any."""
    qrels: dict[str, Qrels]
    """The judgments that count in each scope."""
    setup: list[tuple[str, str]]
    """What was run: the version, the collection, the files and the systems, each with a label."""
    warnings: list[str]
    """All that was logged as a warning while the experiment ran."""
    measure: str
    """The one for wins, losses, plots and sweeps."""
    tunings: dict[str, Tuning]
    """What each sweep found."""
    record: Record
    """The versions, every setting and the hashes of the inputs."""

    def table(self, measure: str | None = None) -> str:
        """The results as text for a terminal, with the wins and losses on `measure`."""
        sweeps = (reports.block(x.heading(name), x.rows()) for name, x in self.tunings.items())
        return "\n\n".join([reports.table(self.scopes, measure or self.measure), *sweeps])

    def csv(self) -> str:
        """A row per scope, system and measure."""
        return "".join(reports.figures_csv(self.scopes))

    def topics_csv(self) -> str:
        """A row per scope, system and topic."""
        return "".join(reports.topics_csv(self.scopes, self.topics))

    def latex(self) -> str:
        """A table for a paper. It needs the booktabs package."""
        notes = (f"{tuning.heading(name)}." for name, tuning in self.tunings.items())
        return latex.table(self.scopes, self.record, notes)

    def html(self, measure: str | None = None) -> str:
        """A page that needs no other file, with plots of `measure`."""
        from lipisearch.eval.html_report import Section, render  # Jinja2 is slow to import

        measure = reports.checked_measure(self.scopes, measure or self.measure)
        sections = [
            Section(scope, comparison, self.qrels[scope], self.topics, measure)
            for scope, comparison in self.scopes.items()
        ]
        legend = reports.legend(self.scopes, measure)
        values = self._asdict() | {"measure": measure, "record": as_json(self.record)}
        return render(sections=sections, legend=legend, **values)


def experiment(
    collection: StrPath,
    topics: StrPath | Mapping[str, str],
    qrels: StrPath | Qrels,
    systems: Iterable[str] | Mapping[str, System | Sweep | Run] = tuple(PRESETS),
    *,
    fields: Sequence[str] = ("title",),
    k: int = 1000,
    lang: str | None = None,
    measures: Iterable[str] = MEASURES,
    measure: str | None = None,
    folds: int = FOLDS,
    keep_runs: bool = True,
) -> Experiment:
    """Run and compare `systems`, of which the first is the baseline, on the judged `topics`.

    `collection` is a file or folder of documents, or an index. Each preset gets a temporary index.
    `systems` are named as on the command line, or map names to a `System`, a `Sweep` or a finished
    run. `measure` decides wins and sweeps; by default it is nDCG@10, or else the first of
    `measures`. Without `keep_runs`, each topic's hits are dropped once they are scored.
    """
    measures, measure = _chosen_measures(measures, measure)  # mistakes come before the long work
    with recorded_warnings() as warnings:
        queries = dict(topics) if isinstance(topics, Mapping) else read_topics(topics, fields)
        all_judged = qrels if isinstance(qrels, Mapping) else read_qrels(qrels)
        named = systems if isinstance(systems, Mapping) else parse_systems(many(systems))
        if not named:
            raise LipisearchError("an experiment needs a system")
        judged, source = of_topics(all_judged, queries), _Collection(collection)
        has_sweep = any(isinstance(system, Sweep) for system in named.values())
        split = split_topics(judged, folds) if has_sweep else []
        runner = _Runner(source, queries, k, lang, judged, measure, split)
        scopes = {ALL: judged}
        if crossing := _cross_script(judged, queries, source.relevant_scripts(judged)):
            scopes[CROSS_SCRIPT] = crossing

        runs: dict[str, Run] = {}
        results: dict[str, dict[str, Evaluation]] = {}
        for name, run in runner.runs(named):
            run = ((qid, scores) for qid, scores in topics_of(run) if qid in queries)
            if keep_runs:
                run = runs[name] = dict(run)
            # The report finds the rank of a topic's first relevant hit from MRR.
            evaluations = evaluate_each([*scopes.values()], run, [*measures, "MRR"])
            results[name] = dict(zip(scopes, evaluations, strict=True))
        for name in named:
            for warning in results[name][ALL].warnings(name):
                log.warning(warning)

    inputs = {
        "collection": source.record(),
        "topics": input_record(topics, queries),
        "qrels": input_record(qrels, all_judged),
    }
    choices = {"fields": list(fields), "k": k, "lang": lang, "measures": measures}
    record = record_of(
        "experiment", inputs, **choices, systems={x: runner.records[x] for x in named}
    )
    judgments = counted(sum(map(len, judged.values())), "judgment")
    read_fields = "" if isinstance(topics, Mapping) else f", searched by {' and '.join(fields)}"
    setup = [
        ("Version", f"lipisearch {record['versions']['lipisearch']}"),
        ("Collection", f"{name_of(collection)}: {counted(source.size, 'document')}"),
        ("Topics", f"{_origin(topics)}: {counted(len(queries), 'topic')}{read_fields}"),
        ("Qrels", f"{_origin(qrels)}: {judgments} for {counted(len(judged), 'topic')}"),
        *((f"System {name}", describe(system, k, lang)) for name, system in named.items()),
    ]
    comparisons = {
        scope: compared({name: results[name][scope] for name in named}, measures)
        for scope in scopes
    }
    kept = {name: runs[name] for name in named if name in runs}
    return Experiment(
        queries, kept, comparisons, scopes, setup, warnings, measure, runner.tunings, record
    )


def _chosen_measures(measures: Iterable[str], measure: str | None) -> tuple[list[str], str]:
    """All measures, and the one among them that decides wins and sweeps."""
    names = checked_measures([*many(measures), measure or ""])
    if measure:
        measure = checked_measures([measure])[0]
    else:
        measure = min(names, key=lambda name: (name != reports.MEASURE, is_count(name)))
    if is_count(measure):
        raise LipisearchError(f"{measure} is a count; wins, plots and sweeps need another measure")
    return names, measure


def _origin(given: StrPath | Mapping[str, object]) -> str:
    return "given in Python" if isinstance(given, Mapping) else name_of(given)


class _Collection:
    """The documents of an experiment, in files or in an index."""

    def __init__(self, path: StrPath) -> None:
        self.path = expanded(path)
        self.index = Index.open(self.path) if (self.path / manifest.FILE).exists() else None
        self.size = 0
        """The number of documents, once `relevant_scripts` has read them."""

    def record(self) -> Record:
        return file_record(self.path) if self.index is None else index_record(self.index)

    def indexed(self, preset: str, lang: str | None, scratch: Path) -> Index:
        """The collection itself if it is an index with this preset, or else one in `scratch`."""
        if self.index is not None and self.index.preset == preset and lang is None:
            return self.index
        log.info("Indexing with the preset %r.", preset)
        if self.index is None:
            index_files([self.path], scratch, lang=lang, preset=preset)
        else:
            rebuild(self.path, scratch, preset, lang)
        return Index.open(scratch)

    def relevant_scripts(self, qrels: Qrels) -> dict[str, int]:
        """The script of each relevant document. Those that the collection lacks are reported."""
        ids = {doc for grades in qrels.values() for doc, grade in grades.items() if grade > 0}
        scripts = _scripts(self._texts(ids))
        if missing := sorted(ids - scripts.keys()):
            shown = f"{len(missing):,} of {len(ids):,} relevant documents, such as {missing[0]!r},"
            if not scripts:
                raise LipisearchError(f"{self.path}: {shown} are not in this collection")
            log.warning("%s are not in the collection. They count as not found.", shown)
        return scripts

    def _texts(self, ids: set[str]) -> Iterator[tuple[str, str]]:
        if self.index is None:
            for document in read_documents(self.path):
                self.size += 1
                if document.id in ids:
                    yield document.id, f"{document.title}\n{document.text}"
        else:
            self.size = len(self.index)
            for doc in ids:
                if record := self.index.get(doc):
                    yield doc, "\n".join(searchable(record))


@dataclass
class _Runner:
    """Makes the systems' runs, and notes what each was made from."""

    source: _Collection
    queries: dict[str, str]
    k: int
    lang: str | None
    qrels: Qrels  # these three are for sweeps
    measure: str
    split: list[list[str]]
    tunings: dict[str, Tuning] = field(default_factory=dict)
    records: Record = field(default_factory=dict)

    def runs(
        self, systems: Mapping[str, System | Sweep | Run | Path]
    ) -> Iterator[tuple[str, RunView | RunStream]]:
        """Each system's name and run. A run must be read before the next one is asked for.

        Finished runs come first, so that a mistake in one is reported before anything is indexed.
        """
        by_preset: dict[str, dict[str, System | Sweep]] = {}
        for name, system in systems.items():
            if isinstance(system, System | Sweep):
                by_preset.setdefault(system.preset, {})[name] = system
                continue
            with open_run(system) if isinstance(system, Path) else nullcontext(system) as run:
                self.records[name] = {"run": input_record(system, run)}
                yield name, run
        for preset, named in by_preset.items():
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                index = self.source.indexed(preset, self.lang, Path(scratch))
                for name, system in named.items():
                    log.info("Searching %s with %r.", counted(len(self.queries), "topic"), name)
                    yield name, self._searched(index, name, system)
                del index  # Windows cannot remove the files of an open index

    def _searched(self, index: Index, name: str, system: System | Sweep) -> RunStream:
        if isinstance(system, System):
            self.records[name] = system.record()
            return search_topics(index, self.queries, self.k, **system.options())
        tuning = tune(index, system, self.queries, self.qrels, self.measure, self.split, self.k)
        chosen = dict.fromkeys([*(fold.point for fold in tuning.folds), tuning.best])
        points = {point: system.points[point].record() for point in chosen}
        self.tunings[name], self.records[name] = tuning, tuning.record() | {"points": points}
        return tuned_run(index, system, tuning, self.queries, self.k)


def _scripts(texts: Iterable[tuple[str, str]]) -> dict[str, int]:
    """The script of each text, by its id."""
    found: dict[str, int] = {}
    for batch in map(dict, batches(texts, max_size=BATCH_CHARACTERS, size=lambda x: len(x[1]))):
        found.update(zip(batch, tokenize(list(batch.values())).scripts.tolist(), strict=True))
    return found


def _cross_script(qrels: Qrels, queries: dict[str, str], scripts: dict[str, int]) -> Qrels:
    """The judgments of relevant documents whose script, in `scripts`, is not their topic's."""
    asked = _scripts(queries.items())
    crossing = {
        qid: {d: g for d, g in grades.items() if g > 0 and scripts.get(d, asked[qid]) != asked[qid]}
        for qid, grades in qrels.items()
    }
    return {qid: grades for qid, grades in crossing.items() if grades}
