"""Searching by meaning, with the tiny encoder."""

import pickle
import random

import numpy as np
import pytest

from lipisearch import RM3, Settings
from lipisearch.retrieval.dense import fusing

WORDS = ["पतंग", "बादल", "नदी", "नाव", "किताब", "बाज़ार", "छत", "घाट", "शाम", "सुबह", "गली"]
QUERIES = ["αετός ποτάμι", "βάρκα βιβλίο घाट gali", "σύννεφο", "αγορά सुबह αετός qqq"]


def ranking(hits):
    return [(hit.id, hit.score) for hit in hits]


def random_records(count):
    rng = random.Random(0)
    texts = (" ".join(rng.choices(WORDS, k=rng.randint(1, 9))) for _ in range(count))
    return [{"id": str(n), "text": text, "group": f"g{n % 7}"} for n, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("αετός", "kite"),
        ("ποτάμι", "roman"),  # the model knows only the native spelling
        ("συνάντηση", "mixed"),  # and only the English one
        ("σύννεφο", "bengali"),
        ("βιβλίο", "titled"),
    ],
)
def test_a_document_is_found_by_the_meaning_of_its_deromanized_text(
    query, wanted, dense_of, records
):
    index = dense_of(records)
    hits = index.search(query)
    assert hits[0].id == wanted and hits[0].parts["dense"] > 0
    assert all(hit.score == pytest.approx(sum(hit.parts.values())) for hit in hits)
    assert "blank" not in [hit.id for hit in hits]
    assert not index.search(query, encoder=False)
    assert index.search(query, feedback=RM3())[0].id == wanted


def test_a_query_is_deromanized_and_none_of_a_long_one_is_lost(dense_of):
    index = dense_of([{"id": "1", "text": "αετός"}, {"id": "2", "text": "ποτάμι"}])
    assert index.search("meri patang kahan gayi")[0].id == "1"
    assert index.search("yeh bahut lamba sawal hai " * 12 + "nadi")[0].id == "2"


def test_the_similarity_is_that_of_the_library_with_the_models_prompts(dense_of, model):
    from sentence_transformers import SentenceTransformer

    texts = ["पतंग नदी", "नाव", "किताब", "बाज़ार नाव", "पतंग"]
    index = dense_of([{"id": str(n), "text": text} for n, text in enumerate(texts)])
    library = SentenceTransformer(str(model))
    vectors = library.encode([f"passage: {x}" for x in texts], normalize_embeddings=True)
    cosines = vectors @ library.encode("query: αετός", normalize_embeddings=True)
    median = np.median(cosines)
    expected = {str(n): (x - median) / (1 - median) for n, x in enumerate(cosines) if x > median}
    found = {hit.id: hit.similarity for hit in index.search("αετός")}
    assert found == pytest.approx(expected, abs=0.01) and found["4"] < 0.98


def test_lines_titles_and_names_rank_as_without_an_encoder(dense_of, sample_records):
    records = [
        x | {"singer": ["Asha Verma", "Mohan Das"][n % 2]} for n, x in enumerate(sample_records)
    ]
    index = dense_of(records)
    lines = [x["text"].split("\n")[0] for x in records[::9]]
    queries = [*lines, *(x["title"] for x in records[::9] if x["title"]), "asha verma"]
    plain = index.search_many(queries, 30, plain=True, encoder=False)
    assert all(plain)
    assert list(map(ranking, index.search_many(queries, 30, plain=True))) == list(
        map(ranking, plain)
    )


def test_results_depend_on_neither_k_nor_the_batch_nor_the_segments(dense_of):
    records, settings = random_records(400), Settings(depth=20, dense_cutoff=2)
    whole, parted = dense_of(records), dense_of(records[::3], records[1::3], records[2::3])
    deep = list(map(ranking, whole.search_many(QUERIES, 400, settings=settings)))
    assert list(map(ranking, parted.search_many(QUERIES, 400, settings=settings))) == deep
    for query, expected in zip(QUERIES, deep, strict=True):
        assert len(dict(expected)) == len(expected) > 20
        for k in (1, 7, 21, 130):
            assert ranking(parted.search(query, k, settings=settings)) == expected[:k]


def test_a_neighbour_past_the_depth_keeps_its_score_for_the_terms(dense_of):
    index, options = dense_of(random_records(200)), {"settings": Settings(depth=5, dense_cutoff=2)}
    terms = {
        x.id: x.parts["terms"] for x in index.search("αετός घाट", 200, encoder=False, **options)
    }
    hits = [x for x in index.search("αετός घाट", 200, **options) if x.id in terms]
    assert sum(x.parts["dense"] > 0 for x in hits) > 10
    assert {x.id: x.parts["terms"] for x in hits} == pytest.approx(terms)


@pytest.mark.parametrize(
    ("condition", "passes"),
    [
        ("group:g3", lambda x: x["group"] == "g3"),
        ("-नदी", lambda x: "नदी" not in x["text"]),
        ('-"पतंग पतंग" -"नाव"', lambda x: "पतंग पतंग" not in x["text"] and "नाव" not in x["text"]),
    ],
)
def test_the_neighbours_are_the_nearest_that_pass(condition, passes, dense_of, monkeypatch):
    records = random_records(300)
    index, passing = dense_of(records[::2], records[1::2]), {x["id"] for x in records if passes(x)}
    monkeypatch.setattr(fusing, "NEIGHBOURS", 300)
    near = {x.id: x.similarity for x in index.search("αετός", 300) if x.id in passing}
    monkeypatch.setattr(fusing, "NEIGHBOURS", 12)
    floor = sorted(near.values())[-13]
    expected = {id for id, similarity in near.items() if similarity > floor}
    assert {hit.id for hit in index.search(f"αετός {condition}", 300)} == expected != set()


def test_a_phrase_is_required_of_neighbours_too(dense_of):
    records = random_records(200)
    hits = dense_of(records).search('αετός "छत घाट"', 200, settings=Settings(dense_cutoff=2))
    assert {hit.id for hit in hits} == {x["id"] for x in records if "छत घाट" in x["text"]}
    assert "पतंग" in hits[0].document["text"]


@pytest.mark.parametrize("lines", [5, 600])
@pytest.mark.parametrize("separator", ["\n", " । "])
def test_the_snippet_is_the_nearest_sentence(lines, separator, dense_of, records):
    filler = ["यह लंबी पंक्ति किसी के बारे में कुछ भी नहीं कहती और फिर भी चलती ही चली जाती है बहुत दूर"]
    sentence = "सुबह बाज़ार में बहुत भीड़ थी और सब लोग अपने अपने घरों के लिए सामान ख़रीदते फिर रहे थे"
    text = separator.join([*filler * lines, sentence, *filler * 3])
    hit = dense_of([*records, {"id": "long", "title": "कथा", "text": text}]).search("αγορά")[0]
    assert hit.id == "long" and hit.snippet.rstrip(" ।") == sentence
    assert hit.position.start == text.index(sentence)
    assert hit.position.line == text.count("\n", 0, hit.position.start) + 1


def test_close_neighbours_count_as_matches(dense_of, records):
    more = [{"id": "kite 2", "text": "पतंग कट गई", "year": 1970}]
    index = dense_of([*records, *more, {"id": "far", "text": "पतंग नदी नाव बादल किताब बाज़ार"}])
    results = index.search("αετός", facets=["year"])
    assert {hit.id for hit in results if results.is_match(hit)} == {"kite 2", "kite"}
    assert results[2].id == "far" and results.total == 2 and results.is_close
    for value in results.facets["year"]:
        assert index.search("αετός", filters=[value.filter]).total == value.count == 1
    assert [hit.id for hit in index.search("αετός", sort="year")] == ["kite", "kite 2"]
    assert {hit.id for hit in index.search("αετός", min_similarity=0.8)} == {"kite", "kite 2"}
    assert not index.search("αετός -year:1960 -year:1970").is_close
    copy = pickle.loads(pickle.dumps(results))
    assert [x.to_dict() | x.parts for x in copy] == [x.to_dict() | x.parts for x in results]


def test_tiny_indexes(dense_of):
    assert not dense_of().search("αετός")
    assert not dense_of([{"id": "1", "text": " "}]).search("αετός")
    index = dense_of([{"id": "1", "text": "पतंग"}])
    assert [hit.id for hit in index.search("αετός")] == ["1"]
    assert len(index.search("")) == 1 and not index.search("???") + index.search("12 🙂")
    assert [hit.id for hit in index.search("αετός \udc80")] == ["1"]
