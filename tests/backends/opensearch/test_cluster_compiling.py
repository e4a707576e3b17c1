from compile_watch import watching

from lipisearch import Index


def test_nothing_is_compiled_for_a_cluster_that_starts_empty(url, sample_records, tmp_path):
    index = Index.create(url, shards=1, replicas=0)
    long = "\n".join(record["text"] for record in sample_records)
    with watching(index, tmp_path / "log") as get:
        index.add([{"id": "long", "text": long}, *(x | {"year": 2000} for x in sample_records)])
        for query in ("chand ki raat", "रात", '"ki raat" -chai', "raat year:2000", "how old", ""):
            for options in ({}, {"collapse": 1, "explain": 1, "facets": "year"}, {"sort": "year"}):
                assert get("search", q=query, **options)[0] == 200
        for id in ("long", "hi-verse-11"):
            assert get("similar", id=id)[0] == get("document", id=id, script="roman")[0] == 200
