from compile_watch import watching


def test_nothing_is_compiled_for_an_index_with_an_encoder_that_starts_empty(
    dense_of, records, tmp_path
):
    with watching(index := dense_of(), tmp_path / "log") as get:
        index.add([*records, {"id": "long", "text": "यह पंक्ति कुछ नहीं कहती।\n" * 400 + "बाज़ार"}])
        for query, found in {"αετός": "kite", "αγορά": "long", "αετός year:1960": "kite"}.items():
            for options in ({}, {"facets": "year", "collapse": 1}, {"min_similarity": 0.5}):
                assert get("search", q=query, **options)[1]["hits"][0]["id"] == found
        assert get("similar", id="kite")[0] == 200
