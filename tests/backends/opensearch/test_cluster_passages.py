"""Long documents on a real cluster: what is found, what is fetched, and what is left behind."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from lipisearch import Index, LipisearchError, Unavailable, reindex
from lipisearch.indexer.analysis.cutting import passages_in

SYLLABLES = [c + v for c in "कगचजतदपबमरलस" for v in ("ा", "ि", "ु", "े", "ो")]


def book(seed, lines=500, id="book", **metadata):
    """Made-up words, so that each line is in one place only."""
    rng = random.Random(seed)
    words = ("".join(rng.choices(SYLLABLES, k=3)) for _ in range(5 * lines))
    text = "\n".join(" ".join(row) for row in zip(*[words] * 5, strict=True))
    return {"id": id, "title": "लंबी किताब", "text": text, "year": 1950 + seed} | metadata


def line(record, number):
    return record["text"].split("\n")[number]


def passages(url, ask):
    ask(f"{url}/_refresh", "POST")
    return ask(f"{url}/_count", "POST", {"query": {"term": {"part.keyword": "passage"}}})["count"]


def count_of(record):
    return len(passages_in(record["text"]))


def is_passages(body):
    return b'"part":"passage"' in (body or b"")


BOOKS = [book(0, 3000), book(1, id="other", author="Meera"), book(2, id="x" * 300)]
BOOKS[1] |= {f"n{i}": i for i in range(20)}  # more than its passages repeat


@pytest.fixture(scope="module")
def library(node, tmp_path_factory, sample_records, ask):
    """The cluster has the limits of a hosted one."""
    url, setting = f"{node}/test-library", "search.allow_expensive_queries"
    both = Index.create(url, shards=2), Index.create(tmp_path_factory.mktemp("library"))
    for index in both:
        index.add([*BOOKS, *sample_records[:30]])
    ask(f"{url}/_settings", "PUT", {"index.max_result_window": 20})
    ask(f"{node}/_cluster/settings", "PUT", {"transient": {setting: False}})
    yield both
    ask(f"{node}/_cluster/settings", "PUT", {"transient": {setting: None}})
    ask(url, "DELETE")


@pytest.mark.parametrize("options", [{}, {"align": False}, {"collapse": True}])
def test_a_line_is_found_where_it_stands(library, options):
    for record, number in zip(BOOKS * 2, (0, 499, 250, 2999, 17, 333), strict=True):
        ours, theirs = (index.search(line(record, number), **options) for index in library)
        assert (ours[0].id, ours[0].snippet) == (record["id"], line(record, number))
        assert ours[0].to_dict() | {"score": 0} == theirs[0].to_dict() | {"score": 0}
        assert len({hit.id for hit in ours}) == len(ours)
    assert ours[0].document == record


def test_counts_are_of_documents(library):
    ours, theirs = library
    assert len(ours) == 33 == len(list(ours.documents())) and ours.summary() == theirs.summary()
    apart = f"{line(BOOKS[0], 100).split()[0]} {line(BOOKS[0], 2800).split()[0]}"
    for query in ("", "year:1950..1952", "किताब", line(BOOKS[1], 9), apart):
        found = [index.search(query, 50, facets=["year"], sort="-year") for index in library]
        assert [(x.total, x.facets, [hit.id for hit in x]) for x in found[:1]] == [
            (x.total, x.facets, [hit.id for hit in x]) for x in found[1:]
        ]
        assert found[0].total


def test_filters_rule_out_a_books_passages(library):
    for record in BOOKS[:2]:
        query, year = line(record, 300), record["year"]
        assert library[0].search(f"{query} year:{year}")[0].snippet == query
        assert record["id"] not in [hit.id for hit in library[0].search(f"{query} -year:{year}")]


def test_a_phrase_is_found_and_excluded_anywhere_in_a_book(library):
    """Some of them are longer than the overlap of two passages."""
    rng, words = random.Random(0), BOOKS[0]["text"].split()
    for size in (1, 2, 3, 8, 30, 99):
        start = rng.randrange(len(words) - size)
        run = words[start : start + size]
        for phrase in ('"{}"'.format(" ".join(x)) for x in (run, [*run, run[0], run[0]][:100])):
            for query in (phrase, f"-{phrase}"):
                ours, theirs = (index.search(query, 50) for index in library)
                assert {x.id for x in ours} == {x.id for x in theirs} and ours.total == theirs.total
        assert "book" in [hit.id for hit in library[0].search('"{}"'.format(" ".join(run)))]
    assert len(library[0].search('title:"लंबी किताब"')) == 3


def test_a_book_is_read_whole_by_its_id(library):
    ours, theirs = library
    assert ours.get("book") == BOOKS[0]
    views = [index.view("book", "roman", start=50_000, end=51_000) for index in library]
    assert views[0] == views[1] and views[0].start > 0
    assert [x.id for x in ours.similar("book", 2)] == [x.id for x in theirs.similar("book", 2)]


def test_what_a_search_fetches_does_not_grow_with_the_book(url, proxy):
    sizes, fetched = [], []

    def handle(request, body, forward):
        status, reply = forward(body)
        sizes.append(len(reply))
        return status, reply

    index = Index.create(proxy(handle, index=url), shards=1)
    for lines in (2000, 8000):
        index.add([record := book(0, lines)])
        index.search("patang")
        sizes.clear()
        for query in (line(record, 1900), f'"{line(record, 1900)}"'):
            assert index.search(query)[0].to_dict()["snippet"] == line(record, 1900)
        fetched.append(sum(sizes))
    assert fetched[1] < 1.25 * fetched[0] and fetched[1] < len(record["text"].encode())


def test_replacing_and_deleting_leave_no_passage(url, ask, copy):
    index, old, new = Index.create(url, shards=2), book(0), book(1, 300)
    index.add([old])
    (found,) = index.search(line(old, 400))
    index.add([new])
    assert passages(url, ask) == count_of(new) and not index.search(f'"{line(old, 400)}"')
    with pytest.raises(LipisearchError, match="changed or deleted since it was found"):
        _ = found.document
    assert reindex(url) == 1 and passages(url, ask) == count_of(new)
    other = Index.open(copy(url, f"{url}-copy"))
    assert other.search(line(new, 200))[0].snippet == line(new, 200)
    assert other.delete(["book"]) == 1 and ask(f"{url}-copy/_count")["count"] == 0
    index.add([{"id": "book", "text": "नीली पतंग"}])
    assert ask(f"{url}/_count")["count"] == 1


@pytest.mark.parametrize("fails_at", [b'"part":"passage"', b'{"delete":{"_id":"\\t'])
def test_a_crash_between_a_book_and_its_passages_is_mended(url, ask, proxy, fails_at):
    def crashing(_, body, forward):
        return (500, b"") if fails_at in (body or b"") else forward(body)

    def reading(request, body, forward):
        return (403, b"") if "_bulk" in request.path else forward(body)

    old, new = book(0), book(1, 300)
    (earlier := Index.create(url, shards=2)).add([old])
    with pytest.raises(Unavailable, match="status 500"):
        Index.open(proxy(crashing, index=url)).add([new])
    assert passages(url, ask) != count_of(new)
    for reader in (earlier, Index.open(proxy(reading, index=url))):
        assert all(hit.snippet in new["text"] for hit in reader.search(line(old, 400)))
        assert len(reader) == 1 and reader.search(line(new, 250))[0].id == "book"
    assert Index.open(url).search(line(new, 250))[0].snippet == line(new, 250)
    assert passages(url, ask) == count_of(new)


def test_another_tools_delete_leaves_no_passage(url, ask):
    (index := Index.create(url)).add([record := book(0)])
    ask(f"{url}/_doc/book?refresh", "DELETE")
    assert len(index) == 0 and not index.search(line(record, 400))
    index.add([{"id": "1", "text": "नीली पतंग"}])
    assert passages(url, ask) == 0


def test_two_writers_of_one_book_leave_the_passages_of_the_later(url, ask, proxy):
    """The first writer's passages arrive only after the second has finished."""
    books, waiting, finished = [book(0), book(1, 300)], threading.Event(), threading.Event()

    def handle(_, body, forward):
        if is_passages(body) and not waiting.is_set():
            waiting.set()
            assert finished.wait(120)
        return forward(body)

    index = Index.create(url, shards=2)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(Index.open(proxy(handle, index=url)).add, books[:1])
        assert waiting.wait(120) and index.add(books[1:]) == 1
        finished.set()
        assert first.result() == 1
    assert passages(url, ask) == count_of(books[1]) and index.get("book") == books[1]
    assert index.search(line(books[1], 250))[0].snippet == line(books[1], 250)


def test_a_long_document_of_format_2_gets_passages(url, ask, frozen):
    frozen(url, 2)
    source = {"record": json.dumps(record := book(0)), "language": "hi"}
    ask(f"{url}/_doc/book?refresh", "PUT", source)
    assert Index.open(url).search(line(record, 400))[0].snippet == line(record, 400)
    assert passages(url, ask) == count_of(record)
