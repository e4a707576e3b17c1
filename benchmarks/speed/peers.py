"""Other engines, each with the fastest settings that keep its BM25 scores exact.

They get ready-made terms, store no text and no positions, and have their query objects built
before the clock starts. A term that a query repeats counts as often.
"""

import pickle
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.speed.engines import K1, B, Engine, K, Results
from benchmarks.speed.workload import Query

_HEAP = 1 << 30


class Bm25s(Engine):
    name = "bm25s"

    def load(self) -> None:
        self._index(["a b", "b"])

    def _index(self, lines: Any) -> Any:
        import bm25s

        numbers = defaultdict[str, int](count().__next__)
        ids = [list(map(numbers.__getitem__, line.split())) for line in lines]
        model = bm25s.BM25(k1=K1, b=B, backend="numba", csc_backend="scipy")
        model.index(bm25s.tokenization.Tokenized(ids, dict(numbers)), show_progress=False)
        return model

    def build(self) -> None:
        self._index(self.work.lines(self.preset)).save(self.folder, show_progress=False)

    def open(self) -> None:
        import bm25s

        self.model, self.ids = bm25s.BM25.load(self.folder, show_progress=False), self.work.ids()

    def search(self, queries: list[Any]) -> Any:
        queries = [terms or [""] for terms in queries]
        return self.model.retrieve(queries, k=K, show_progress=False, n_threads=self.threads)

    def results(self, found: Any) -> Results:
        rows = zip(found.documents.tolist(), found.scores.tolist(), strict=True)
        return [[(self.ids[d], s) for d, s in zip(*row, strict=True) if s] for row in rows]


class Tantivy(Engine):
    name = "tantivy"

    def load(self) -> None:
        import tantivy

        self.tantivy = tantivy

    def build(self) -> None:
        self.folder.mkdir()
        schema = self.tantivy.SchemaBuilder()
        schema.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
        schema.add_integer_field("number", stored=True)
        writer = self.tantivy.Index(schema.build(), str(self.folder)).writer(_HEAP, self.threads)
        for number, line in enumerate(self.work.lines(self.preset)):
            writer.add_document(self.tantivy.Document(terms=line, number=number))
        writer.commit()
        writer.wait_merging_threads()

    def open(self) -> None:
        self.load()
        index = self.tantivy.Index.open(str(self.folder))
        self.schema, self.searcher, self.ids = index.schema, index.searcher(), self.work.ids()

    def prepare(self, query: Query) -> Any:
        make, clauses = self.tantivy.Query, []
        for term, times in Counter(query.terms[self.preset]).items():
            clause = make.term_query(self.schema, "terms", term, index_option="freq")
            clauses.append((self.tantivy.Occur.Should, make.boost_query(clause, times)))
        return make.boolean_query(clauses)

    def search(self, queries: list[Any]) -> Any:
        def hits(query: Any) -> Any:
            return self.searcher.search(query, K, count=False).hits

        if min(self.threads, len(queries)) == 1:
            return list(map(hits, queries))
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(hits, queries))

    def results(self, found: Any) -> Results:
        doc = self.searcher.doc
        return [[(self.ids[doc(at)["number"][0]], score) for score, at in hits] for hits in found]


class Pisa(Engine):
    name = "PISA"
    algorithm = "maxscore"

    def load(self) -> None:
        import pyterrier_pisa

        options = {"stemmer": "none", "stops": "none", "threads": self.threads}
        self.index = pyterrier_pisa.PisaIndex(str(self.folder), "text", **options)

    def build(self) -> None:
        lines = zip(self.work.ids(), self.work.lines(self.preset), strict=True)
        self.index.index({"docno": name, "text": line} for name, line in lines)
        self.open()  # which compresses the postings, the first time

    def open(self) -> None:
        self.load()
        options = {"query_algorithm": self.algorithm, "query_weighted": True, "toks_scale": 1}
        self.retriever = self.index.bm25(K1, B, K, **options)

    def prepare(self, query: Query) -> Any:
        return {term: float(times) for term, times in Counter(query.terms[self.preset]).items()}

    def search(self, queries: list[Any]) -> Any:
        """What its transformer calls. The transformer's data frames take longer than a query."""
        from pyterrier_pisa import _pisathon

        kinds = {"qidxs": np.int32, "docnos": object, "ranks": np.int32, "scores": np.float32}
        out = {f"result_{x}": np.empty(len(queries) * K, kind) for x, kind in kinds.items()}
        options = {"k": K, "threads": self.threads, "query_weighted": 1, "pretokenised": True}
        context, numbered = self.retriever._ctxt, list(enumerate(queries))
        size = _pisathon.retrieve(context, self.algorithm, numbered, **options, **out)
        return len(queries), [column[:size] for column in out.values()]

    def results(self, found: Any) -> Results:
        results: Results = [[] for _ in range(found[0])]
        for query, name, _, score in zip(*(column.tolist() for column in found[1]), strict=True):
            results[query].append((name, score))
        return results

    def files(self) -> list[Path]:
        return [*self.folder.glob("*lex"), *self.folder.glob("*bm25*")]


class Pyserini(Engine):
    name = "Pyserini"

    def load(self) -> None:
        from pyserini.index.lucene import LuceneIndexer

        self.indexer = LuceneIndexer

    def build(self) -> None:
        options = ["-index", str(self.folder), "-pretokenized"]
        indexer = self.indexer(args=options, threads=self.threads)
        lines = zip(self.work.ids(), self.work.lines(self.preset), strict=True)
        while batch := [{"id": name, "contents": line} for name, line in islice(lines, 1000)]:
            indexer.add_batch_dict(batch)
        indexer.close()

    def open(self) -> None:
        from pyserini.analysis import JWhiteSpaceAnalyzer
        from pyserini.search.lucene import LuceneSearcher

        self.searcher = LuceneSearcher(str(self.folder))
        self.searcher.set_analyzer(JWhiteSpaceAnalyzer())
        self.searcher.set_bm25(K1, B)

    def prepare(self, query: Query) -> Any:
        return " ".join(query.terms[self.preset])

    def search(self, queries: list[Any]) -> Any:
        if len(queries) == 1:
            return [self.searcher.search(queries[0], K)]
        qids = list(map(str, range(len(queries))))
        found = self.searcher.batch_search(queries, qids, K, self.threads)
        return [found[qid] for qid in qids]

    def results(self, found: Any) -> Results:
        return [[(hit.docid, hit.score) for hit in hits] for hits in found]


class Whoosh(Engine):
    name = "Whoosh"
    warm_up, sample = 1, 30

    def build(self) -> None:
        from whoosh import analysis, fields, formats, index

        self.folder.mkdir()
        terms = fields.FieldType(formats.Frequency(), analysis.SpaceSeparatedTokenizer(), True)
        schema = fields.Schema(id=fields.STORED, terms=terms)
        options = {"limitmb": 2048, "procs": self.threads, "multisegment": True}
        writer = index.create_in(self.folder, schema).writer(**options)
        for name, line in zip(self.work.ids(), self.work.lines(self.preset), strict=True):
            writer.add_document(id=name, terms=line)
        writer.commit()

    def open(self) -> None:
        from whoosh import index, scoring

        self.searcher = index.open_dir(self.folder).searcher(weighting=scoring.BM25F(B, K1))

    def prepare(self, query: Query) -> Any:
        from whoosh.query import Or, Term

        counts = Counter(query.terms[self.preset])
        return Or([Term("terms", term, boost=times) for term, times in counts.items()])

    def search(self, queries: list[Any]) -> Any:
        return [self.searcher.search(query, limit=K) for query in queries]

    def results(self, found: Any) -> Results:
        return [[(hit["id"], hit.score) for hit in hits] for hits in found]


class RankBm25(Engine):
    """It has no format of its own, so it is pickled."""

    name = "rank-bm25"
    warm_up, sample = 1, 30

    def build(self) -> None:
        from rank_bm25 import BM25Okapi

        model = BM25Okapi(map(str.split, self.work.lines(self.preset)), k1=K1, b=B)
        self.folder.mkdir()
        with (self.folder / "model.pickle").open("wb") as file:
            pickler = pickle.Pickler(file)
            pickler.fast = True  # no memo of every string
            pickler.dump(model)

    def open(self) -> None:
        self.model = pickle.loads((self.folder / "model.pickle").read_bytes())
        self.ids = self.work.ids()

    def search(self, queries: list[Any]) -> Any:
        scores = map(self.model.get_scores, queries)
        return [[(doc, row[doc]) for doc in (-row).argpartition(K)[:K]] for row in scores]

    def results(self, found: Any) -> Results:
        return [[(self.ids[doc], float(score)) for doc, score in hits] for hits in found]


PEERS: dict[str, type[Engine]] = {
    peer.name: peer for peer in (Bm25s, Tantivy, Pisa, Pyserini, Whoosh, RankBm25)
}
