import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, settings

from lipisearch import Index, index_files
from lipisearch.cli.demo import SAMPLE
from lipisearch.indexer.readers import read_documents
from lipisearch.queries.topics import read_topics

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sample_records():
    documents = read_documents(SAMPLE / "docs.jsonl")
    return [{"id": d.id, "title": d.title, "text": d.text} for d in documents]


@pytest.fixture(scope="session")
def sample_queries():
    return list(read_topics(SAMPLE / "topics.tsv").values())


@pytest.fixture(scope="session")
def sample_index(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample")
    index_files([SAMPLE / "docs.jsonl"], path)
    return Index.open(path)


@pytest.fixture(scope="session")
def need():
    """Skips a test that lacks a program, unless `REQUIRE_PROGRAMS` says that it must run."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session")
def serving():
    """Runs a command that serves, on a free port. Gives its address, and then checks its exit."""

    @contextmanager
    def serve(*arguments):
        command = [sys.executable, "-m", "lipisearch", *map(str, arguments), "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                lines = []
                while not (found := re.search(r"Serving .* at (http://\S+)/", "".join(lines))):
                    lines.append(process.stderr.readline())
                    assert lines[-1], lines
                yield found[1]
            finally:
                process.send_signal(signal.SIGINT)
                rest = process.stderr.read()
        assert process.returncode == 0 and "Traceback" not in rest, rest

    return serve


@pytest.fixture(scope="session")
def index_of(tmp_path_factory):
    """Makes an index of texts, whose ids are "0", "1", ..., or of records."""

    def make(*items, lang=None):
        index = Index.create(tmp_path_factory.mktemp("index"))
        records = [
            {"id": str(i), "text": item} if isinstance(item, str) else item
            for i, item in enumerate(items)
        ]
        index.add(records, lang=lang)
        return index

    return make
