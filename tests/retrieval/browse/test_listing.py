"""Totals, sorting, boosts, paging and similar documents."""

import pickle

import pytest

from lipisearch import Index, LipisearchError, Settings
from lipisearch.retrieval.browse import collapse, pages
from lipisearch.retrieval.searcher import Retriever

VERSE = "नीले पर्वत के पीछे सूरज सोता है\nठंडी हवा चुपके से खिड़की खोलती है\nकोई मुसाफ़िर दीपक जलाता है"
ROMAN = """neele parvat ke peechhe sooraj sota hai
thandi hawa chupke se khidki kholti hai
koi musafir deepak jalata hai"""


def ids(hits):
    return [hit.id for hit in hits]


def played(index_of, text, plays, *others):
    return index_of(
        *({"id": str(i), "text": text, "plays": x} for i, x in enumerate(plays)), *others
    )


def test_a_blank_query_lists_everything_but_not_in_a_batch(songs):
    assert ids(songs.search(" ", 3)) == ["7", "6", "5"] and songs.search("").total == 8
    for nothing in (songs.search("?!"), songs.search("", list_all=False), *songs.search_many([""])):
        assert (nothing, nothing.total, nothing.has_more) == ([], 0, False)
    assert songs.search_many([""], list_all=True)[0].total == 8


def test_an_empty_index_lists_nothing(tmp_path):
    results = Index.create(tmp_path).search("", sort="title", facets=["script"], collapse=True)
    assert (results, results.total, results.facets) == ([], 0, {"script": []})


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("rafi", ["0", "1", "2", "6"]),
        ("रफ़ी", ["0", "1", "2", "6"]),
        ("rafi kinara", ["6"]),
        ("chand ki raat", ["0", "1"]),
        ("chand ki raat lyrics", ["0", "1"]),
        ("chandkiraat", ["0"]),
        ("chand lata", ["1"]),
        ('"ki" kishore', ["3", "4"]),
        ('"chand ki" -safar', ["0"]),
        ("safar songs", ["0", "1"]),
        ("qqq", []),
    ],
)
def test_matches_have_every_word_that_the_best_hit_explains(songs, query, expected):
    assert ids(songs.search(query, sort="id")) == expected
    assert songs.search(query, 1).total == len(expected)


def test_a_word_that_the_best_hit_has_only_as_a_name_must_be_a_name(index_of):
    songs = [("Toofan", "नाव चली"), ("Toofan", "लहर उठी"), ("Sawan", "कल रात बड़ा तूफ़ान आया था")]
    index = index_of(*({"id": str(i), "film": x, "text": y} for i, (x, y) in enumerate(songs)))
    assert ids(index.search("toofan songs", sort="id")) == ["0", "1"]
    assert ids(index.search("bada toofan", sort="id")) == ["2"]


def test_a_title_with_the_words_of_a_name_counts_beside_that_name(index_of):
    books = [("Rome", "History"), ("A Brief History of Time", "Science"), ("Roses", "Garden")]
    rows = [
        {"id": str(i), "title": x, "text": "a book", "genre": y} for i, (x, y) in enumerate(books)
    ]
    results = index_of(*rows).search("history", sort="id")
    assert ids(results) == ["0", "1"] and results.is_close


def test_an_unfinished_word_is_completed_in_the_matches(songs):
    assert ids(songs.search("chand ki ra", prefix=True, sort="id")) == ["0", "1"]


def test_a_filter_that_is_still_being_typed_can_be_explained(songs):
    assert [word.text for word in songs.explain("chand year:>", prefix=True).words] == ["chand"]


def test_without_alignment_every_hit_is_a_match(songs):
    results = songs.search("chand ki raat", 100, align=False)
    assert results.total == len(results) > 2


def test_a_long_document_counts_once(index_of):
    book = "\n".join([VERSE, "और फिर बहुत दिन बीत गए " * 40] * 20)
    index = index_of({"id": "book", "text": book, "year": 1950}, {"id": "a", "text": VERSE})
    results = index.search("musafir deepak", facets=["year"], sort="year")
    assert (ids(results), results.total, results.facets["year"][0].count) == (["book", "a"], 2, 1)
    assert all("दीपक" in hit.snippet and hit.highlights for hit in results)


@pytest.mark.parametrize("sort", ["-year", "year:desc", "Year DESC"])
def test_sorted_hits_have_missing_values_last_and_keep_their_highlights(songs, sort):
    hits = songs.search("kishore", sort=sort)
    assert ids(hits) == ["4", "3", "5"] and ids(songs.search("kishore", sort="year")) == list("345")
    assert hits[0].metadata_highlights == {"singer": ["Kishor Kumar"]}


@pytest.mark.parametrize(
    "options",
    [{}, {"sort": "film"}, {"boost": "plays"}, {"collapse": True}, {"min_similarity": 0.5}],
)
@pytest.mark.parametrize("query", ["ki", "rafi", ""])
def test_pages_join_up(songs, query, options):
    whole, paged = songs.search(query, 100, **options), []
    while (page := songs.search(query, 2, offset=len(paged), **options)).has_more:
        paged += page
    assert [(x.id, x.score) for x in paged + page] == [(x.id, x.score) for x in whole]
    assert page and page.total == whole.total and page.stopped_short is None


def test_paging_says_when_a_limit_stopped_it(songs, index_of, monkeypatch):
    monkeypatch.setattr(pages, "MAX_GROUPS", 3)
    page = songs.search("", 2, offset=2, collapse=True)
    assert (len(page), page.has_more) == (1, False) and "first 3 groups" in page.stopped_short
    assert songs.search("", 2, offset=4, collapse=True).stopped_short == page.stopped_short
    monkeypatch.setattr(collapse, "MAX_GROUPED", 100)
    page = index_of(*[VERSE] * 101).search("musafir", 2, collapse=True)
    assert (len(page), page.total) == (1, 101) and "are grouped" in page.stopped_short


def test_sorted_hits_that_the_ranking_has_are_not_searched_again(songs, monkeypatch):
    searches, search_batch = [], Retriever._search_batch
    monkeypatch.setattr(
        Retriever, "_search_batch", lambda *x: searches.append(x) or search_batch(*x)
    )
    results = songs.search("chand ki raat", sort="plays")
    assert ids(results) == ["1", "0"] and all(hit.highlights for hit in results)
    assert len(searches) == 1


def test_sorted_copies_are_grouped(index_of):
    texts = [(VERSE, 1990), ("मुसाफ़िर घर लौटा", 1970), (ROMAN, 1950)]
    index = index_of(*({"id": str(i), "text": x, "year": y} for i, (x, y) in enumerate(texts)))
    hits = index.search("musafir", sort="year", collapse=True)
    assert [(x.id, ids(x.copies)) for x in hits] == [("2", ["0"]), ("1", [])] and hits.total == 3


def test_a_boost_orders_equal_matches_whatever_the_numbers(index_of):
    index = played(index_of, "चाँद की रात", [5, None, 1e300, -1e300, 0, 6, -2])
    for query in ("chand ki raat", "", '"chand"'):
        assert ids(index.search(query, boost="plays")) == list("2504631")


def test_a_boost_beats_a_slightly_better_match_but_not_a_clearly_better_one(index_of):
    texts = ["चाँद की रात", "आज फिर वही चाँद की रात आई है सजन", "चाँद की बात रात भर", "रात"]
    plays = [10, 500_000, 10**6, 10**7]
    pairs = enumerate(zip(texts, plays, strict=True))
    index = index_of(*({"id": str(i), "text": x, "plays": y} for i, (x, y) in pairs))
    assert ids(index.search("chand ki raat")) == list("0123")
    hits = index.search("chand ki raat", boost="plays")
    assert ids(hits) == list("1023") and hits[0].score == pytest.approx(sum(hits[0].parts.values()))


def test_a_boost_orders_all_songs_of_a_name_not_just_those_that_rank(index_of):
    songs = ({"id": f"{n:02}", "text": "गीत", "singer": "Rafi", "plays": -n} for n in range(40))
    index = index_of(*songs, {"id": "x", "text": "गीत", "singer": "Lata", "plays": 99})
    options = {"settings": Settings(depth=5)}
    hits = index.search("rafi", 50, boost="plays", **options)
    assert ids(hits) == [f"{n:02}" for n in range(40)]
    hits = index.search("rafi", 50, min_similarity=0.9, **options)
    assert (len(hits), hits.total, hits.total_is_exact, hits.stopped_short) == (40, 40, True, None)


def test_min_similarity_keeps_close_hits_and_says_when_it_saw_too_few(songs, index_of):
    every = songs.search("chand ki raat")
    hits = songs.search("chand ki raat", min_similarity=0.9, facets=["film"])
    assert ids(hits) == [x.id for x in every if x.similarity >= 0.9] == ["0"]
    assert (hits.total, hits.facets["film"][0].count) == (1, 1)
    index = index_of(*(f"चाँद की रात {n}" for n in range(12)))
    hits = index.search("chand ki raat", 20, min_similarity=0.9, settings=Settings(depth=8))
    assert (hits.total, hits.total_is_exact) == (8, False) and "depth" in hits.stopped_short


def test_a_song_that_is_not_there_does_not_match_closely(songs):
    missing = songs.search("kesariya tera ishq ki piya")
    assert missing and not missing.is_close
    for query in ("chand ki rat", "dil ki baat lyrics", "kishore kinara", "year:1961", ""):
        assert songs.search(query).is_close, query


def test_a_topic_matches_closely_by_its_rare_words(songs):
    for query in (
        "chitthi sataye",
        "aayegi chitthi ghar",
        "majhi kis jagah par nadi mein milta hai",
    ):
        results = songs.search(query)
        assert results.is_close and results[0].similarity < 0.8
    assert not songs.search("bharat ki rajdhani kis jagah par hai").is_close


def test_results_are_a_list_that_pickles_with_all_it_shows(songs):
    results = songs.search("chand ki raat", 3, facets=["year"])
    copy = pickle.loads(pickle.dumps(results))
    assert isinstance(results, list) and ids(copy) == ids(results)
    assert copy.to_dict() == results.to_dict() and copy.total == 2 and copy.has_more
    assert list(map(copy.is_match, copy)) == [True, True, False]


def test_a_batch_equals_single_searches(songs):
    queries = ["rafi", "chand ki raat", "", "ki -raat", "dil year:1972"]
    options = {"filters": ["plays:>10"], "facets": ["singer", "plays"], "list_all": True}
    for query, batched in zip(queries, songs.search_many(queries, **options), strict=True):
        single = songs.search(query, **options)
        assert (ids(batched), batched.to_dict()) == (ids(single), single.to_dict())


def test_similar_documents_have_copies_first(index_of):
    index = index_of(VERSE, "पर्वत पर मुसाफ़िर ने दीपक देखा", ROMAN, "बाज़ार बंद रहा", "खिड़की टूटी", "")
    hits = index.similar("0")
    assert [(x.id, x.parts["copy"]) for x in hits] == [("2", 1), ("1", 0), ("4", 0)]
    assert ids(index.similar("0", 1, copies=False)) == ["1"] and index.similar("0", 2).has_more
    assert ids(index.similar("2", filters=["script:devanagari"], k=1)) == ["0"]
    assert index.similar("5") == [] == index.similar("3")
    with pytest.raises(LipisearchError, match="no document has the id 'x'"):
        index.similar("x")
