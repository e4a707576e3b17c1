"""What a real node keeps on its disk of a deleted document."""

from contextlib import suppress
from pathlib import Path

from lipisearch import Index
from lipisearch.backends.opensearch import erasure

# Lucene's compression leaves a word as it is if no four of its letters occur before it.
SECRET, REPLACED, KEPT = "QZXJWVKYHB", "MQWZPGXJFU", "VJYQKZDWXC"


def files_with(word, url, ask):
    (index,) = ask(f"{url}/_stats?level=shards")["indices"].values()
    folder = Path(index["shards"]["0"][0]["shard_path"]["data_path"], "indices", index["uuid"])
    found = []
    for path in folder.rglob("*"):
        with suppress(IsADirectoryError, FileNotFoundError):
            found += [path.parent.name] if word.encode() in path.read_bytes() else []
    return set(found)


def test_deleted_text_is_in_no_file_of_the_node(url, ask, sample_records, monkeypatch, caplog):
    """It is one of a hundred, was written a moment ago, and has an earlier version.

    A long document goes with it, whose passages are written later than all else.
    """
    monkeypatch.setattr(erasure, "PATIENCE", 120)
    index = Index.create(url, shards=2, replicas=0)
    index.add([*sample_records, {"id": "x", "text": REPLACED}, {"id": "y", "text": KEPT}])
    ask(f"{url}/_flush", "POST")
    index.add([{"id": "x", "text": SECRET}])
    assert files_with(SECRET, url, ask) == {"index", "translog"}
    assert files_with(REPLACED, url, ask) == {"index"}
    index.add([{"id": "book", "text": "\n".join(x["text"] for x in sample_records)}])
    last = {"sort": [{"analysis.number": "desc"}], "size": 1}
    (hit,) = ask(f"{url}/_search", "POST", last)["hits"]["hits"]
    passage = hit["_source"]["analysis"]["packed"][240:252]  # past the header, in its text
    assert "index" in files_with(passage, url, ask)
    assert index.delete(["x", "book"]) == 2 and not files_with(passage, url, ask)
    assert not files_with(SECRET, url, ask) and not files_with(REPLACED, url, ask)
    assert files_with(KEPT, url, ask) == {"index"} and len(index) == 101
    assert "may stay" not in caplog.text


def test_a_user_who_may_not_merge_deletes_and_is_warned(proxy, url, caplog):
    def handle(request, body, forward):
        return (403, b"") if "_settings" in request.path else forward(body)

    index = Index.create(proxy(handle, index=url))
    index.add([{"id": "x", "text": SECRET}])
    assert index.delete(["x"]) == 1 and index.get("x") is None
    assert "may stay in the cluster's files" in caplog.text and "access denied" in caplog.text
