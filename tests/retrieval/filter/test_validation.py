import pytest

from lipisearch.errors import LipisearchError

SCRIPTS, LANGUAGES = "bengali, devanagari, roman or other", "bn, en, hi or other"


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("script:klingon", f"unknown script 'klingon'; choose {SCRIPTS}"),
        ("-script:klingon", f"unknown script 'klingon'; choose {SCRIPTS}"),
        ("script:hindi", f"unknown script 'hindi'; choose {SCRIPTS}"),
        ("lang:klingon", f"unknown lang 'klingon'; choose {LANGUAGES}"),
        ("Lang:ta", f"unknown lang 'ta'; choose {LANGUAGES}"),
    ],
)
def test_an_unknown_script_or_language_is_refused(index_of, test, message):
    index = index_of("dil", {"id": "a", "text": "dil", "lang": "marathi"})
    for query, filters in ((f"dil {test}", []), ("dil", [test])):
        with pytest.raises(LipisearchError) as raised:
            index.search(query, filters=filters)
        assert str(raised.value) == message
    assert len(index.search(f"dil {test}", plain=True)) == 2


def test_a_value_of_a_documents_own_field_is_known(index_of):
    index = index_of("dil", {"id": "a", "text": "raat", "script": "Old Klingon"})
    assert [hit.id for hit in index.search("script:klingon")] == ["a"]
    assert [hit.id for hit in index.search('script:"old klingon"')] == ["a"]
    assert [hit.id for hit in index.search("-script:klingon")] == ["0"]
    assert index.search("dil script:klingon") == index.search("script:bengali") == []
    index.delete(["a"])
    with pytest.raises(LipisearchError, match="unknown script"):
        index.search("script:klingon")
