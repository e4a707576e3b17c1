"""Plain queries that mix a line, names and other words. The catalogue is model-written."""

import pickle
import random

import pytest

from lipisearch import Index, Settings

COLUMNS = ("id", "title", "text", "film", "singer", "cast", "year")
SONGS = [
    (
        "lamp",
        "दीया जलता रहा",
        "दीया जलता रहा\nरात ढलती रही",
        "Purvaai",
        "Champa",
        "Sarovar, Tara",
        1961,
    ),
    ("boat", "नाव किनारे लगी", "नाव किनारे लगी\nमाझी घर को चला", "Purvai", "Neelkanth", None, 1961),
    ("lamp2", "दीया जलता रहा", "दीया जलता रहा\nकोई आया नहीं", "Sarovar", "Nilkanth", None, 1975),
    ("field", "खेत हरे हो गए", "खेत हरे हो गए\nचली पुरवाई आज", "Sarovar", "Champa", None, 1975),
    (
        "road",
        "रास्ता लंबा है",
        "रास्ता लंबा है\nसाथ चलते चलो",
        "Dhoop Chhaon",
        "Champa Mandali",
        None,
        1980,
    ),
    (
        "kite",
        "पतंग उड़ चली",
        "पतंग उड़ चली\nडोर टूट गई",
        "Dhoop",
        "Bansuri Mandali",
        "Gulmohar, Tara",
        1961,
    ),
    ("junk", "Lyrics masti", "lyrics masti song download\nnaav wali", None, None, None, None),
    ("well", "कुएँ का पानी", "कुएँ का पानी मीठा\nदीया जलता रहा वहीं", "Kalash", "Gulmohar", None, 1990),
    ("rain", "বৃষ্টি নামল", "বৃষ্টি নামল মাঠে\nনদী ভরে গেল", "মেঘমালা", "শালিক সম্প্রদায়", None, 1990),
]


def records():
    return [{k: x for k, x in zip(COLUMNS, song, strict=True) if x} for song in SONGS]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = Index.create(tmp_path_factory.mktemp("catalogue"))
    index.add(records())
    return index


def first(index, query, count=1, **options):
    return {hit.id for hit in index.search(query, count, **options)}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("purvai", {"lamp", "boat"}),  # the film, and not the song that has the word
        ("purwai songs", {"lamp", "boat"}),
        ("purvai ke gaane", {"lamp", "boat"}),
        ("best songs of purvai", {"lamp", "boat"}),
        ("पुरवाई", {"lamp", "boat"}),
        ("sarovar songs", {"lamp2", "field"}),  # a film before a member of a cast
        ("neelkanth purvai", {"boat"}),
        ("nilkanth 1975", {"lamp2"}),
        ("१९७५ चंपा", {"field"}),
        ("champa mandali 1961", {"lamp"}),  # a fuller name than the record's
        ("dhoop chaon", {"road"}),
        ("bansuri", {"kite"}),  # a part of a name
        ("meghmala", {"rain"}),
        ("shalik somprodai 1990", {"rain"}),
        ("diya jalta raha sarovar nilkanth", {"lamp2"}),
        ("purvai diya jalta", {"lamp"}),
        ("diya jalta raha kalash", {"well"}),
        ("gulmohar diya jalta raha", {"well"}),
        ("naav kinare lyrics", {"boat"}),
        ("naav kinare lagi song download", {"boat"}),
        ("download naav kinare lagi", {"boat"}),
        ("naav kinare lagi sunao", {"boat"}),
    ],
)
def test_the_documents_that_explain_most_come_first(index, query, expected):
    assert first(index, query, len(expected)) == expected


def parts(hit):
    return [(x.text, x.field, x.value) for x in hit.query_parts]


def test_a_hit_tells_the_parts_of_the_query(index):
    query = "Neelkanth, diya jalta raha - sarovar lyrics"
    (hit,) = index.search(query, 1)
    assert parts(hit) == [
        ("Neelkanth", "singer", "Nilkanth"),
        ("diya jalta raha", "title", None),
        ("sarovar", "film", "Sarovar"),
        ("lyrics", None, None),
    ]
    assert all(query[x.start : x.end] == x.text for x in hit.query_parts)
    assert hit.metadata_highlights == {"singer": ["Nilkanth"], "film": ["Sarovar"]}
    assert hit.to_dict()["metadata_highlights"] == hit.metadata_highlights
    copy = pickle.loads(pickle.dumps(hit))
    assert (parts(copy), copy.metadata_highlights) == (parts(hit), hit.metadata_highlights)


def test_a_word_that_only_resembles_a_matched_name_is_not_marked(index_of):
    singer = {"singer": "Lalten Toli"}
    index = index_of(
        {"id": "like", "text": "पहली बारिश\nसूखी तुलसी आँगन में", **singer},
        {"id": "has", "text": "pehli baarish\nek toli aayi", **singer},
    )
    hits = {hit.id: hit for hit in index.search("lalten toli")}
    assert (hits["like"].snippet, hits["like"].highlights) == ("पहली बारिश", [])
    assert hits["like"].metadata_highlights == {"singer": ["Lalten Toli"]}
    assert (hits["has"].snippet, hits["has"].highlights) == ("ek toli aayi", [(3, 7)])


def test_scattered_words_count_as_text(index):
    (hit,) = index.search("majhi kinare rocket", 1)
    assert parts(hit) == [("majhi kinare", "text", None), ("rocket", None, None)]


def test_a_name_that_the_best_hit_has_is_never_spare(index):
    best, second = index.search("mandali dhoop", 2)
    assert best.id == "kite"
    assert [field for _, field, _ in parts(best)] == ["singer", "film"]
    assert second.score < best.score - 0.5


def test_spare_words_leave_the_similarity_as_it_is(index):
    plain, wish = (index.search(x, 1)[0] for x in ("patang ud chali", "patang ud chali video"))
    assert wish.id == plain.id == "kite"
    assert wish.similarity == pytest.approx(plain.similarity, abs=0.02)


def test_a_year_matches_only_itself(index):
    assert first(index, "1961", 10) == {"lamp", "boat", "kite"}
    assert first(index, "1962", 10) == set()


def test_names_can_be_turned_off(index):
    assert first(index, "kalash", 1) == {"well"}
    assert "well" not in first(index, "kalash", 10, settings=Settings(name_weight=0))
    assert not any(hit.parts["names"] for hit in index.search("kalash", align=False))


def test_a_heavier_field_wins(tmp_path):
    index = Index.create(tmp_path)
    index.add(records())
    index.set_fields(weights={"cast": 5})
    assert first(index, "sarovar") == {"lamp"}
    index.set_fields(weights={"cast": 0})
    assert "lamp" not in first(index, "sarovar", 10)


def test_every_document_with_a_name_is_a_hit_past_the_depth(tmp_path):
    index = Index.create(tmp_path)
    index.add(
        {"id": str(i), "text": f"geet {i}", "singer": "AB"[i % 2] + "hilya"} for i in range(60)
    )
    hits = index.search("bhilya", 100, settings=Settings(depth=5))
    assert {hit.id for hit in hits} >= {str(i) for i in range(1, 60, 2)}
    assert all(parts(hit) == [("bhilya", "singer", "Bhilya")] for hit in hits[:30])


def test_results_depend_neither_on_segments_nor_on_k_nor_on_the_batch(index, tmp_path):
    pieces, rng = Index.create(tmp_path), random.Random(0)
    for record in records()[::-1]:
        pieces.add([record])
    text = "diya jalta raha purvai champa mandali 1961 songs lyrics ke naav dhoop नाव 👍"
    words = text.split()
    queries = [" ".join(rng.choices(words, k=rng.randint(1, 7))) for _ in range(80)]
    for query, expected in zip(queries, index.search_many(queries, 9), strict=True):
        hits = pieces.search(query, 3)
        assert [x.id for x in hits] == [x.id for x in expected[:3]]
        assert [x.score for x in hits] == pytest.approx([x.score for x in expected[:3]])
        for hit in expected:
            assert " ".join(x.text for x in hit.query_parts) == query
            assert sum(hit.parts.values()) == pytest.approx(hit.score, rel=1e-5)


def test_in_english_a_title_comes_before_a_name_and_a_name_before_a_mention(tmp_path):
    books = [
        ("title", "Heather", "A walk over the moor in late summer.", "Bramble Press"),
        (
            "name",
            "The Old Mill",
            "The wheel stands still, and the stream runs on.",
            "Heather Press",
        ),
        (
            "mention",
            "Notes",
            "Bees work the heather all day. Heather Press sells it.",
            "Fern Books",
        ),
        ("other", "Harbours", "Ships wait for the tide.", "Fern Books"),
    ]
    index = Index.create(tmp_path)
    index.add(dict(zip(("id", "title", "text", "publisher"), x, strict=True)) for x in books)
    assert index.search("heather")[0].id == "title"
    assert [hit.id for hit in index.search("heather press", 2)] == ["name", "mention"]
    assert index.search("fern tide")[0].id == "other"
    assert index.search("ships waiting for a tide")[0].id == "other"


def test_a_topic_in_english_has_no_spare_words(index_of):
    index = index_of(
        "This library reads compressed archives.",
        "Python bindings. The library that they wrap reads and writes compressed archives.",
        "A small editor for plain text.",
    )
    hits = index.search("library reads compressed archives python bindings")
    assert hits[0].id == "1"
    assert not hits[0].source.queries.parts.words["is_spare"].any()
