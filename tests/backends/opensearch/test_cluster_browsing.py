"""Totals, facets and sorting on a real cluster with low limits, against a folder."""

import random

import pytest
from obvious_browsing import check_through_changes

from lipisearch import Index
from lipisearch.backends.opensearch import phrase_checks

LIMITS = {
    "search.allow_expensive_queries": False,
    "search.max_buckets": 24,
    "indices.query.bool.max_clause_count": 128,
}
LINES = ["नीली पतंग", "लाल गुब्बारा", "subah ki chai", "छोटी नाव चली", "নদীর ঘাটে"]
NAMES = ["Kishore", "Kishor", "किशोर", "Lata", "lata", "Rafi", "Asha Bhosle", "?"]
VALUES = {
    "title": lambda rng: rng.choice(["", "Ek", "ek", "Geet 2", "geet 10", "गीत"]),
    "singer": lambda rng: rng.sample(NAMES, rng.randint(1, 3)),
    "year": lambda rng: rng.choice(
        [1960, 1961, "1975", 1999, [1958, 1980], 2004] * 3 + ["1961-05-04"]
    ),
    "day": lambda rng: rng.choice([f"2020-0{rng.randint(1, 9)}-1{rng.randint(0, 9)}"] * 9 + [2020]),
    "plays": lambda rng: rng.choice([-1.5, 0, rng.randrange(10**6)]),
    "code": lambda rng: f"X-{rng.randrange(60)}",
}
FACETS = ["singer", "year", "day", "plays", "code", "script"]
QUERIES = ["", "patang", '"ki chai"', '-"नीली पतंग"', "singer:kishor", "lata", "year:<1970 -chai"]


@pytest.fixture
def limited(node, url, ask):
    ask(f"{node}/_cluster/settings", "PUT", {"transient": LIMITS})
    index = Index.create(url, shards=3)
    ask(f"{url}/_settings", "PUT", {"index.max_result_window": 16})
    yield index
    ask(f"{node}/_cluster/settings", "PUT", {"transient": dict.fromkeys(LIMITS)})


@pytest.mark.parametrize(("seed", "shards"), [(0, 1), (1, 3)])
def test_the_obvious_version_gives_the_same(url, seed, shards):
    check_through_changes(Index.create(url, shards=shards), seed)


def record(rng):
    metadata = {name: value(rng) for name, value in VALUES.items() if rng.random() < 0.85}
    id = rng.randrange(90)
    return {"id": f"{id}{'é' * 150 * (id % 9 == 0)}", "text": rng.choice(LINES)} | metadata


def shown(results):
    return [hit.id for hit in results], results.to_dict()


def test_a_folder_gives_the_same_through_adds_and_deletes(limited, tmp_path):
    both, rng, ids = (limited, Index.create(tmp_path / "index")), random.Random(0), set()
    for _ in range(3):
        records = {x["id"]: x for x in (record(rng) for _ in range(50))}
        gone = rng.sample(sorted(ids := ids | records.keys()), 8)
        ids -= set(gone)
        for index in both:
            index.add(records.values())
            index.delete(gone)
        assert both[0].fields() == both[1].fields()
        for field in [*VALUES, "id"]:
            for sign in ("", "-"):
                query, k, offset = rng.choice(QUERIES), rng.choice([3, 40]), rng.choice([0, 0, 7])
                options = {"sort": sign + field, "offset": offset, "facets": rng.sample(FACETS, 2)}
                options["filters"] = rng.choice([[], [], ['singer:="Lata"'], ["plays:>=0"]])
                options["facet_size"] = rng.choice([2, 30])
                ours, theirs = (shown(index.search(query, k, **options)) for index in both)
                assert ours == theirs, (query, k, options)
        for query, boost in (("", "plays"), ("lata", "year")):
            assert len({tuple(shown(x.search(query, boost=boost))[0]) for x in both}) == 1
        for id in rng.sample(sorted(ids), 1):
            assert len({frozenset(shown(x.similar(id, 90))[0]) for x in both}) == 1
        assert both[0].suggest("singer", "ki") == both[1].suggest("singer", "ki") != []


@pytest.mark.parametrize("query", ['"neeli patang"', '-"neeli patang"'])
def test_a_total_says_when_too_many_had_to_be_checked(url, monkeypatch, query):
    (index := Index.create(url)).add({"id": n, "text": LINES[n % 2]} for n in range(40))
    found = index.search(query, 30, sort="id")
    assert (found.total, found.total_is_exact, found.stopped_short) == (20, True, None)
    monkeypatch.setattr(phrase_checks, "MOST_READ", 10)
    found = Index.open(url).search(query, 30, sort="id")
    assert found.total == len(found) <= 20 and not found.total_is_exact
    assert "some may be missing" in found.stopped_short
