"""A language is data: installing one changes nothing about the indexes that are already stored.

Languages are found on import, so each step runs in a new process, on a copy of the package.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lipisearch
from lipisearch import Index, LipisearchError, index_info, reindex
from lipisearch.indexer.store import manifest
from lipisearch.text.languages import LANGUAGES

FROZEN = Path(__file__).parent / "frozen"
FORMATS = [path.name for path in FROZEN.glob("format-*")]
CURRENT = f"format-{manifest.FORMAT}"

OPEN_AND_ADD = """
import json, sys
from lipisearch import Index
from lipisearch.text.languages import LANGUAGES

found = {"first": min(LANGUAGES)}
for folder in sys.argv[2:]:
    index = Index.open(folder)
    hits = [index.search(query)[0] for query in ("chand ki raat", "বৃষ্টি পড়ে", "river")]
    found[folder] = {
        "read in": {document.id: document.lang for document in index.documents()},
        "hits": [(hit.id, hit.lang, hit.script) for hit in hits],
        "filtered": [hit.id for hit in index.search("lang:hi")],
    }
index = Index.open(sys.argv[1])
index.add([{"id": "new", "text": "nodir dhare choto nouko"}], lang="as")
found["added"] = [(hit.id, hit.lang) for hit in index.search("ছোট নৌকো lang:as")]
print(json.dumps(found))
"""

FILES_READ = """
import sys
sys.addaudithook(lambda event, args: event == "open" and print(args[0]))
from lipisearch import Index
assert Index.open(sys.argv[1]).search('chand "ki raat"')[0].snippet
"""


def segment_names(folder):
    return sorted(path.name for path in manifest.segment_files(folder))


@pytest.fixture(scope="module")
def after_installing(tmp_path_factory):
    """A folder of indexes, and what a package with the language `as` has found in them."""
    root = tmp_path_factory.mktemp("as")
    package = shutil.copytree(Path(lipisearch.__file__).parent, root / "lipisearch")
    shutil.copy(package / "text/languages/bn.toml", package / "text/languages/as.toml")
    shutil.copytree(package / "derom/models/bn", package / "derom/models/as")
    shutil.copytree(FROZEN, root, dirs_exist_ok=True)
    Index.open(root / CURRENT)  # brings its fingerprints up to date, before `as` is there
    shutil.copytree(root / CURRENT, root / "before")
    shutil.copytree(root / CURRENT, root / "grown")
    command = [sys.executable, "-c", OPEN_AND_ADD, "grown", *FORMATS]
    return root, json.loads(subprocess.check_output(command, cwd=root))


@pytest.mark.parametrize("name", FORMATS)
def test_stored_documents_keep_their_languages(after_installing, name):
    _, found = after_installing
    assert found["first"] == "as"
    assert found[name] == {
        "read in": {"007": "hi", "b": "bn", "c": "hi"},
        "hits": [["007", "hi", "devanagari"], ["b", "bn", "roman"], ["c", "en", "roman"]],
        "filtered": ["007"],
    }


def test_the_current_format_is_not_analyzed_again(after_installing):
    root, _ = after_installing
    assert segment_names(root / CURRENT) == segment_names(root / "before")


def test_a_document_can_be_indexed_in_the_new_language(after_installing):
    root, found = after_installing
    assert found["added"] == [["new", "as"]]
    assert set(segment_names(root / "grown")) > set(segment_names(root / "before"))


def test_a_search_reads_no_file_of_a_language_that_the_index_lacks(after_installing):
    root, _ = after_installing
    Index.create(root / "hindi").add([{"id": "1", "text": "चाँद की रात"}])
    output = subprocess.check_output([sys.executable, "-c", FILES_READ, "hindi"], cwd=root)
    paths = [Path(line) for line in os.fsdecode(output).splitlines()]
    assert "trigrams.npz" in {path.name for path in paths if path.parent.name == "hi"}
    assert {path.parent.name for path in paths} & {"as", *LANGUAGES} == {"hi"}


def test_an_index_with_a_language_that_is_not_installed_says_so(after_installing, tmp_path):
    folder = shutil.copytree(after_installing[0] / "grown", tmp_path / "grown")
    for use in (Index.open, index_info, reindex):
        with pytest.raises(LipisearchError, match="language 'as', which is not installed"):
            use(folder)
    assert reindex(folder, lang="auto") == 4
    assert Index.open(folder).search("ছোট নৌকো")[0].id == "new"
