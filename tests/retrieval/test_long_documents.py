"""Long documents, against the same text as short ones and against their own stored text."""

import random

import pytest

from lipisearch import BM25, Analyzer, Index, Settings, reindex, romanize
from lipisearch.errors import DamagedIndex, LipisearchError
from lipisearch.indexer import batches
from lipisearch.indexer.analysis import cutting
from lipisearch.indexer.store import arrayfile, builder, openfile
from lipisearch.retrieval import views
from lipisearch.retrieval.filter import phrases
from lipisearch.text.tokens import WORD

LINE = "नीली पतंग बादल छूकर लौटी"
LAYOUTS = {"lines": "\n", "one line": " ", "a word a line": None}
SYLLABLES = [c + v for c in "कगचजटडदनमरलवसह" for v in ("", "ा", "ि", "ु", "े", "ो")]


def verse(rng):
    words = ("".join(rng.choices(SYLLABLES, k=rng.randint(2, 3))) for _ in range(rng.randint(4, 7)))
    return " ".join(words)


def filler(seed, lines):
    rng = random.Random(seed)
    return [verse(rng) for _ in range(lines)]


def laid_out(lines, layout="lines"):
    return LAYOUTS[layout].join(lines) if LAYOUTS[layout] else "\n".join(" ".join(lines).split())


def book(seed=0, lines=600, layout="lines", line=LINE):
    text = filler(seed, lines)
    return laid_out([*text[: lines // 2], line, *text[lines // 2 :]], layout)


def results(index, query, k=10, **options):
    return [(hit.id, hit.score, hit.position) for hit in index.search(query, k, **options)]


@pytest.fixture
def tiny_passages(monkeypatch):
    for name, value in {"LONG_TEXT": 150, "STRIDE": 30, "OVERLAP": 6}.items():
        monkeypatch.setattr(cutting, name, value)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("options", [{}, {"align": False}])
def test_the_snippet_and_the_position_go_to_the_line(index_of, layout, options):
    text = book(layout=layout)
    record = {"year": 1960, "id": "book", "title": "गीत माला", "text": text, "by": {"text": "é"}}
    (hit,) = index_of(record).search("neeli patang badal", **options)
    start, end, line = hit.position
    assert (start, line) == (text.index("नीली"), text[:start].count("\n") + 1)
    assert text[start:end].split() == LINE.split()[: 1 if options and not LAYOUTS[layout] else 3]
    assert [hit.snippet[a:b] for a, b in hit.highlights] == text[start:end].split()
    assert hit.snippet.strip("…") in text
    assert hit.snippet.count("…") == 2 * (layout == "one line")
    assert (hit.title, hit.metadata) == ("गीत माला", {"year": 1960, "by": {"text": "é"}})
    assert hit.document == record


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_four_words_are_found_where_they_are(index_of, layout):
    """Those that cross a cut too."""
    text = laid_out(filler(1, 300), layout)
    index, words = index_of(text), list(WORD.finditer(text))
    runs = [words[i : i + 4] for i in range(0, len(words) - 4, 3)]
    found = index.search_many(" ".join(word[0] for word in run) for run in runs)
    for run, (hit,) in zip(runs, found, strict=True):
        assert run[0].start() <= hit.position.start < hit.position.end <= run[-1].end()
        assert hit.similarity > 0.7


def test_a_short_document_has_a_position_too(index_of):
    (hit,) = index_of(f"🙂\r\n\r\n  फिर {LINE}").search("neeli patang")
    assert hit.to_dict()["position"] == {"start": 11, "end": 20, "line": 3}


def test_a_line_in_a_book_ranks_above_songs_that_only_have_its_words(index_of):
    songs = [f"नीली {verse}\nपतंग {verse}\nबादल" for verse in filler(2, 400)]
    index = index_of({"id": "book", "text": book(lines=3000)}, *songs)
    assert index.search("neeli patang badal")[0].id == "book"


def test_a_book_is_found_by_its_title_and_by_words_that_lie_far_apart(index_of):
    far = {"id": "far", "title": "Gitanjali", "text": f"गुब्बारा\n{book(line='पहाड़')}\nमछली"}
    index = index_of(far, book(1, line="गुब्बारा"), book(2, line="मछली"), *filler(3, 300))
    for query in ("गुब्बारा पहाड़ मछली", "machhli pahad gubbara"):
        assert index.search(query)[0].id == "far"
    hit = index.search("gitanjali")[0]
    assert (hit.id, hit.title_highlights, hit.position.line) == ("far", [(0, 9)], 1)


def test_a_roman_line_in_a_native_book_is_found_as_in_a_roman_song(index_of):
    song = f"{romanize(laid_out(filler(8, 9)))}\nneeli patang badal\n"
    index = index_of(book(line=song), song, "नीली पतंग बाहर")
    parts = {hit.id: hit.parts["alignment"] for hit in index.search("नीली पतंग बादल")}
    assert parts["0"] == parts["1"] > parts["2"]


def test_a_refrain_does_not_crowd_out_other_documents(index_of):
    refrains = [f"{LINE}\n" * 4000] * 9
    others = [book(seed, 300) for seed in range(3)] + [f"{x}\n{LINE}" for x in filler(4, 10)]
    hits = index_of(*refrains, *others).search("neeli patang badal", 30)
    assert sorted(int(hit.id) for hit in hits) == list(range(22))
    assert all(hit.snippet == LINE for hit in hits)
    hits = index_of(refrains[0], *others).search("neeli patang badal", 30)
    assert len(hits) == 14 and all(hit.similarity > 0.9 for hit in hits)


@pytest.mark.parametrize("seed", range(4))
def test_results_depend_on_neither_k_nor_segments_nor_deletes(index_of, tiny_passages, seed):
    rng, lines = random.Random(seed), filler(seed, 25)
    texts = ["\n".join(rng.choices(lines, k=rng.choice([1, 3, 9, 80]))) for _ in range(50)]
    records = [{"id": str(i), "text": rng.choice(texts), "part": i % 2} for i in range(70)]
    fresh, grown = index_of(*records[10:]), index_of()
    for part in range(5):
        grown.add(records[part::5])
    grown.delete(record["id"] for record in records[:10])
    for _ in range(12):
        words, other = (rng.choice(lines).split() for _ in range(2))
        query = " ".join(words[: rng.randint(1, 3)] + other[: rng.randint(0, 1)])
        query += rng.choice(["", "", " part:1", f' "{other[1]} {other[2]}"', f" -{other[1]}"])
        options = {"settings": Settings(depth=rng.choice([5, 30, 200]))}
        everything = results(fresh, query, 99, **options)
        assert len({id for id, *_ in everything}) == len(everything)
        assert results(grown, query, 99, **options) == everything
        for k in (1, 4, 17):
            assert results(fresh, query, k, **options) == everything[:k]
        if query.count(" ") == 0:
            having = {x["id"] for x in records[10:] if query in x["text"].split()}
            assert having <= {id for id, *_ in everything}


@pytest.mark.parametrize("preset", ["default", "plain"])
def test_without_alignment_a_long_document_is_scored_whole(tmp_path, preset):
    import bm25s

    texts, analyzer = [book(), book(1, 400), LINE, *filler(5, 20)], Analyzer(preset)
    index = Index.create(tmp_path, preset=preset)
    index.add({"id": i, "text": text} for i, text in enumerate(texts))
    oracle = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    oracle.index(analyzer.many(texts), show_progress=False)
    hits = index.search("पतंग", scorer=BM25(1.2, 0.75), align=False)
    assert {hit.id for hit in hits[:3]} == {"0", "1", "2"} and all(
        x.snippet == LINE for x in hits[:3]
    )
    if preset == "plain":
        scores = oracle.get_scores(analyzer("पतंग"))
        assert [x.score for x in hits] == pytest.approx([scores[int(x.id)] for x in hits], rel=1e-5)


def test_a_book_is_a_copy_of_the_book_but_not_of_a_song_in_it(index_of):
    song = laid_out([LINE, *filler(6, 70)])
    text = f"{song}\n{book(lines=300, line='')}"
    index = index_of(song, text, romanize(text), f"{text}\n{book(7, line='')}")
    hits = index.search("neeli patang badal", collapse=True)
    groups = sorted(sorted(x.id for x in (hit, *hit.copies)) for hit in hits)
    assert groups == [["0"], ["1", "2"], ["3"]]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_search_reads_and_scans_no_more_of_a_longer_book(index_of, monkeypatch, layout):
    """Besides postings and the table of passages, which grow as they would for separate songs."""
    monkeypatch.setattr(arrayfile, "BLOCK", 512)
    path = index_of(book(lines=8000, layout=layout)).path
    index, read, scanned = Index(path), [], []
    (segment,) = index._backend().segments
    blocks = [arrayfile.blocks_between(*segment.file.span(x)) for x in ("letters", "records")]
    spans = [segment.file.block_offsets[[x.start, x.stop]].tolist() for x in blocks]
    real_read, real_scan = openfile.OpenFile.read, phrases.scan

    def noting_read(file, start, end):
        read.append(sum(max(min(end, b) - max(start, a), 0) for a, b in spans))
        return real_read(file, start, end)

    def noting_scan(letters, rows, in_title, *rest):
        starts = letters.letter_starts
        scanned.append(0 if in_title else (starts[rows + 1] - starts[rows]).sum())
        return real_scan(letters, rows, in_title, *rest)

    monkeypatch.setattr(openfile.OpenFile, "read", noting_read)
    monkeypatch.setattr(phrases, "scan", noting_scan)
    for query in ("neeli patang badal", f'"{LINE}"', 'patang -"machhli gubbara"'):
        for options in ({}, {"align": False}, {"collapse": True}):
            read.clear()
            (hit,) = index.search(query, **options)
            assert {"नीली", "पतंग"} & {*hit.to_dict()["snippet"].split()}
            assert sum(read) < 50_000 < segment.file.length("letters") / 3
    assert 0 < max(scanned) < 3000


def test_a_book_counts_once_in_totals_and_facets(index_of):
    books = [
        {"id": i, "text": f"{LINE}\n" * 900, "poet": "Meera", "year": 1960 + i} for i in (1, 2)
    ]
    index = index_of(*books, {"id": 3, "text": LINE, "poet": "Kabir", "year": 1950})
    for query in ("", "neeli patang", '"badal chhukar"'):
        results = index.search(query, facets=["poet"], sort="-year")
        assert (results.total, [hit.id for hit in results]) == (3, ["2", "1", "3"])
        assert [(x.value, x.count) for x in results.facets["poet"]] == [("Meera", 2), ("Kabir", 1)]
        assert {hit.snippet for hit in results} == {LINE}


def test_a_name_tells_two_books_with_one_line_apart(index_of):
    poets = ["Meera Devi", "Kabir Sahni"]
    index = index_of(*({"id": x, "text": book(i), "poet": x} for i, x in enumerate(poets)))
    for poet in poets:
        hit = index.search(f"neeli patang badal {poet}")[0]
        assert (hit.id, hit.snippet, hit.metadata_highlights) == (poet, LINE, {"poet": [poet]})


@pytest.mark.parametrize("text", [" " * 9000, "-" * 9000, "7" * 9000, "ka" * 4500, "北京" * 4500])
def test_a_long_text_with_few_words_or_no_spaces(index_of, text):
    index = index_of(text, f"{text} {LINE} {text}", {"id": "2", "title": LINE, "text": text})
    assert [len(hit.snippet) < 500 for hit in index.search("")] == [True] * 3
    for query in ("neeli patang", '"neeli patang"'):
        hits = {hit.id: hit for hit in index.search(query)}
        assert hits.keys() == {"1", "2"} and hits["1"].position.start == 9001
    assert index.view("0", "original").text == text


def test_a_segment_is_full_when_its_passages_are(index_of, monkeypatch):
    monkeypatch.setattr(builder, "MAX_DOCS", 60)
    monkeypatch.setattr(batches, "BATCH_DOCS", 1)
    index = index_of(*(book(seed, 400) for seed in range(3)))
    assert [segment.doc_count for segment in index._backend().segments] == [2, 1]


def test_damage_to_a_passage_is_refused_and_repaired(index_of):
    path = index_of(text := book(lines=3000)).path
    (file,) = path.glob("segment-*")
    damaged = bytearray(file.read_bytes())
    damaged[damaged.index(LINE.encode()) + 2] ^= 1
    file.write_bytes(damaged)
    (hit,) = Index(path).search("neeli patang badal")
    with pytest.raises(DamagedIndex):
        hit.to_dict()
    assert reindex(path) == 1
    (hit,) = Index(path).search("neeli patang badal")
    assert (hit.snippet, hit.document["text"]) == (LINE, text)


def test_the_parts_of_a_view_follow_each_other(index_of):
    text = book()
    index = index_of({"id": "book", "title": "गीत", "text": text, "year": 1960}, LINE)
    part = partial_view(index, "original", 9000, 9001)
    assert part.start <= 9000 < part.end < part.start + 1000 and part.length == len(text)
    assert (part.title, part.metadata) == ("गीत", {"year": 1960})
    assert (
        part.text == text[part.start : part.end] and text[part.start - 1] == part.text[-1] == "\n"
    )
    assert part.line == text[: part.start].count("\n") + 1
    before, after = (
        partial_view(index, "original", *x) for x in ((-5, part.start), (part.end, 10**30))
    )
    assert before.text + part.text + after.text == text == index.view("book", "original").text
    assert partial_view(index, "original", 5, 6, id="1")[-4:] == (0, len(LINE), len(LINE), 1)


def partial_view(index, script, start, end, id="book", **options):
    return index.view(id, script, start=start, end=end, **options)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_part_of_a_book_too_long_to_convert_is_converted(index_of, monkeypatch, layout):
    monkeypatch.setattr(views, "MAX_CONVERTED", 9000)
    index = index_of({"id": "book", "text": (text := book(layout=layout))})
    start, end, _ = index.search("neeli patang badal")[0].position
    view = partial_view(index, "roman", start - 3000, end + 3000)
    assert view.original_text == text[view.start : view.end]
    assert view.text == romanize(view.original_text) and "patang" in view.text
    with pytest.raises(LipisearchError, match="ask for a smaller part"):
        index.view("book", "roman")


def test_a_view_reads_roman_words_in_the_language_that_is_asked_for(index_of):
    index = index_of({"id": "book", "text": "amar sonar gram"})
    hindi, detected = (partial_view(index, "native", 0, None, lang=x) for x in ("hi", None))
    assert (hindi.text[-5:], hindi.lang, detected.text) == ("ग्राम", "bn", "আমার সোনার গ্রাম")
    with pytest.raises(LipisearchError, match="xx"):
        partial_view(index, "native", 0, None, lang="xx")
