from random import Random
from shutil import copytree

import pytest

from lipisearch import Index


@pytest.fixture
def songs(sample_index, tmp_path):
    """A copy of the sample's index that a test may change."""
    return Index.open(copytree(sample_index.path, tmp_path / "songs"))


@pytest.fixture(scope="session")
def books(tmp_path_factory, sample_records):
    """Two long documents with one rare line in the middle: `lines`, and `flat` with no break."""
    words = " ".join(x["text"] for x in sample_records if x["id"].startswith("hi-verse-1")).split()
    random = Random(0)
    lines = [" ".join(random.choices(words, k=7)) for _ in range(6000)]
    index = Index.create(tmp_path_factory.mktemp("books"))
    rare = {"lines": "gulmohar ke neeche tonga ruka", "flat": "ajayabghar mein sitar gunja"}
    index.add(
        {"id": id, "text": between.join(["🙂", *lines[:4000], rare[id], *lines[4000:]])}
        for id, between in (("lines", "\n"), ("flat", " "))
    )
    return index


@pytest.fixture
def site(served, songs):
    return served(songs)
