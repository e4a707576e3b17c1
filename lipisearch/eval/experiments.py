"""An experiment: several systems on one collection, with one set of topics and judgments."""

import logging
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lipisearch.building import index_files
from lipisearch.errors import LipisearchError, many
from lipisearch.eval import reports
from lipisearch.eval.comparison import Comparison, compare
from lipisearch.eval.reports import ALL, CROSS_SCRIPT
from lipisearch.eval.runs import make_run
from lipisearch.eval.systems import System, parse_systems
from lipisearch.eval.trec import Qrels, Run, read_qrels
from lipisearch.index import Index
from lipisearch.indexer import manifest
from lipisearch.indexer.analyzer import DEFAULT, PRESET_NAMES
from lipisearch.indexer.document import searchable
from lipisearch.indexer.readers import read_documents
from lipisearch.indexer.texts import tokenize
from lipisearch.indexer.writer import rebuild
from lipisearch.queries.topics import read_topics
from lipisearch.textfile import StrPath, batches

log = logging.getLogger(__name__)


class Experiment(NamedTuple):
    topics: dict[str, str]
    runs: dict[str, Run]
    scopes: dict[str, Comparison]
    """`ALL`, and `CROSS_SCRIPT` if any relevant document is in another script than its topic."""

    def table(self, measure: str = reports.MEASURE) -> str:
        """For a terminal, with the wins and losses on `measure`."""
        return reports.table(self.scopes, measure)

    def csv(self) -> str:
        """A row per scope, system and measure."""
        return reports.figures_csv(self.scopes)

    def topics_csv(self) -> str:
        """A row per scope, system and topic."""
        return reports.topics_csv(self.scopes, self.topics)

    def html(self, measure: str = reports.MEASURE) -> str:
        """A page that needs no other file, with plots of `measure`."""
        from lipisearch.eval.webpage import page

        return page(self.scopes, self.topics, measure)


def experiment(
    collection: StrPath,
    topics: StrPath | Mapping[str, str],
    qrels: StrPath | Qrels,
    systems: Iterable[str] | Mapping[str, System | Run] = PRESET_NAMES,
    *,
    fields: Sequence[str] = ("title",),
    k: int = 1000,
    lang: str | None = None,
) -> Experiment:
    """Run and compare `systems`, of which the first is the baseline.

    `collection` is a file or folder of documents, or an index. Each preset gets a temporary index.
    `systems` are named as on the command line, or map names to a `System` or a finished run.
    """
    queries = dict(topics) if isinstance(topics, Mapping) else read_topics(topics, fields)
    judged = qrels if isinstance(qrels, Mapping) else read_qrels(qrels)
    named = dict(systems) if isinstance(systems, Mapping) else parse_systems(many(systems))
    if not named:
        raise LipisearchError("an experiment needs a system")
    if not queries.keys() & judged.keys():
        raise LipisearchError("no topic has judgments: the topics and the qrels have other ids")
    source = Path(collection)
    index = Index.open(source) if (source / manifest.FILE).exists() else None
    crossing = _cross_script(judged, queries, _relevant_texts(source, index, judged))
    runs = {name: system for name, system in named.items() if not isinstance(system, System)}
    ours = {name: system for name, system in named.items() if isinstance(system, System)}
    for preset in dict.fromkeys(system.preset for system in ours.values()):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            own = _indexed(source, index, preset, lang, Path(scratch))
            for name, (used, scorer, align) in ours.items():
                if used == preset:
                    log.info("Searching %s topics with %r.", f"{len(queries):,}", name)
                    runs[name] = make_run(own, queries, k, scorer=scorer, align=align)
    runs = {name: runs[name] for name in named}
    scopes = {ALL: judged, CROSS_SCRIPT: crossing}
    return Experiment(queries, runs, {s: compare(q, runs) for s, q in scopes.items() if q})


def _indexed(
    source: Path, index: Index | None, preset: str, lang: str | None, scratch: Path
) -> Index:
    if index is not None and index.preset == preset and lang is None:
        return index
    log.info("Indexing with the %s.", "default preset" if preset == DEFAULT else f"preset {preset}")
    if index is None:
        index_files([source], scratch, lang=lang, preset=preset)
    else:
        rebuild(source, scratch, preset, lang)
    return Index.open(scratch)


def _relevant_texts(source: Path, index: Index | None, qrels: Qrels) -> dict[str, str]:
    ids = {doc for grades in qrels.values() for doc, grade in grades.items() if grade > 0}
    if index is None:
        texts = {d.id: f"{d.title}\n{d.text}" for d in read_documents(source) if d.id in ids}
    else:
        texts = {doc: "\n".join(searchable(record)) for doc in ids if (record := index.get(doc))}
    if missing := sorted(ids - texts.keys()):
        shown = f"{len(missing):,} of {len(ids):,} relevant documents, such as {missing[0]!r},"
        if not texts:
            raise LipisearchError(f"{source}: {shown} are not in this collection")
        log.warning("%s are not in the collection. They count as not found.", shown)
    return texts


def _cross_script(qrels: Qrels, queries: dict[str, str], texts: dict[str, str]) -> Qrels:
    """The judgments of relevant documents in another script than their topic's."""

    def scripts(named: dict[str, str]) -> dict[str, int]:
        found = (s for batch in batches(named.values()) for s in tokenize(batch).scripts)
        return dict(zip(named, found, strict=True))

    ours, theirs = scripts(queries), scripts(texts)
    crossing = {
        qid: {d: g for d, g in grades.items() if g > 0 and theirs.get(d, ours[qid]) != ours[qid]}
        for qid, grades in qrels.items()
        if qid in queries
    }
    return {qid: grades for qid, grades in crossing.items() if grades}
