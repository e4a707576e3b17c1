"""What finds what, with default settings."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lipisearch import DFR, LipisearchError
from lipisearch.cli.demo import SAMPLE
from lipisearch.eval.measures import evaluate
from lipisearch.eval.runs import make_run
from lipisearch.eval.trec import read_qrels
from lipisearch.queries.topics import read_topics

OTHERS = ["हम बाज़ार गए", "আমরা বাজারে গেলাম", "we went shopping"]


def ids(index, query, **options):
    return [hit.id for hit in index.search(query, **options)]


def test_vowels_count(index_of):
    index = index_of("दिल", "दाल")
    assert ids(index, "दिल")[0] == ids(index, "dil")[0] == "0"
    assert ids(index, "दाल")[0] == ids(index, "daal")[0] == "1"


@pytest.mark.parametrize(
    "spellings",
    [
        ("ज़मीन", "जमीन"),
        ("चाँद", "चांद"),
        ("सुन्दर", "सुंदर"),
        ("রানী", "রাণী"),
        ("हैं", "है"),
        ("इस ज़मीन पर चलना", "इस जमीन पर चलना"),
        ("tera pyaar mila hai", "tera pyar mila hai"),
        ("pyaar", "pyar"),
        ("१९४२", "১৯৪২", "1942"),
    ],
)
@pytest.mark.parametrize("padding", ["", " बहुत दूर तक फैला खेत" * 20])
def test_variants_find_each_other_and_the_exact_spelling_is_first(index_of, spellings, padding):
    for exact, query in enumerate(spellings):
        texts = [word + padding * (i == exact) for i, word in enumerate(spellings)]
        found = ids(index_of(*texts, *OTHERS), query)
        assert found[0] == str(exact)
        assert sorted(found) == [str(i) for i in range(len(spellings))]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("रक्\u200dषा", "रक्षा"),
        ("रक्\u200cषा", "रक्षा"),
        ("গা\u09dcি", "গা\u09a1\u09bcি"),
        ("चलो।घर॥", "घर"),
        ("zindagī", "ज़िंदगी"),
        ("pyaaaaar", "प्यार"),
        ("MERA", "मेरा"),
        ("dilsa", "dil sa"),
        ("tuhi", "तू ही"),
        ("mujhse", "मुझ से"),
        ("doctor", "डॉक्टर"),
        ("computer", "কম্পিউটার"),
        ("hospital", "হসপিটাল"),
        ("ma", "माँ"),
        ("de", "দে"),
        ("мир", "Мир"),
        ("ह\u093e\u0947", "हो"),
        ("अ\u093e\u0948र", "और"),
        ("गर\u094dइ", "गई"),
        ("बड\u093e\u093c", "बड़ा"),
        ("दु:ख", "दुःख"),
        ("अत:", "अतः"),
        ("অ\u09beলো", "আলো"),
        ("zi.ndagii", "ज़िंदगी"),
        ("chaa.Nd", "चाँद"),
        ("ṛṣi", "ऋषि"),
        ("saṛak", "सड़क"),
        ("laṛkī", "लड़की"),
        ("100000", "1,00,000"),
        ("100,000", "१,००,०००"),
        ("❤", "❤️"),
    ],
)
def test_these_find_each_other_and_are_shown_unchanged(index_of, one, other):
    for query, text in ((one, other), (other, one)):
        assert [hit.snippet for hit in index_of(text, *OTHERS).search(query, translate=False)] == [
            text
        ]


@pytest.mark.parametrize("query", ["বৃষ্টি", "", "  ", "?!", "🙂", "1943", "мир", "ज़िंदगी"])
def test_nothing_in_common_gives_no_hits(index_of, sample_records, query):
    english = [record for record in sample_records if record["id"].startswith("en")]
    index = index_of(*english, "British trains, the first street in 1942, дом")
    assert ids(index, query, list_all=False) == []


@pytest.mark.parametrize(
    ("query", "typed", "alike"),
    [
        ("নাড়ী", "ছিঁড়ে গেল নাড়ী তার", "নারী"),
        ("চর", "নদীর বুকে চর জাগে", "চোর"),
        ("दीन", "वह दीन किसान", "दिन"),
        ("दीन", "वह दीन किसान", "din"),
        ("mera कम", "मेरा प्यार कम नहीं", "मेरा कमाल"),
        ("mera कम", "मेरा प्यार कम नहीं", "मेरा काम"),
        ("ज़मीन", "सूखी जमीन पर", "ज़ामिन"),
    ],
)
def test_a_native_word_beats_its_sound_alikes_even_as_titles(index_of, query, typed, alike):
    titled = ({"id": f"t{n}", "title": alike, "text": f"{alike}\n{alike}"} for n in range(300))
    assert ids(index_of(typed, *titled), query)[0] == "0"


def test_every_document_with_a_rare_word_is_before_its_sound_alikes(index_of):
    typed = ["ছিঁড়ে গেল নাড়ী তার " + "আকাশ বাতাস মাটি জল " * 40] * 120
    titled = ({"id": f"t{n}", "title": "নারী", "text": "নারী\nনারী"} for n in range(300))
    assert set(ids(index_of(*typed, *titled), "নাড়ী", k=120)) == set(map(str, range(120)))


def test_the_word_itself_in_another_script_is_no_sound_alike(index_of):
    film = {"id": "film", "title": "Deewaar", "text": "a film"}
    assert ids(index_of(*["घर की दीवार गिरी"] * 600, film), "दीवार")[0] == "film"


@pytest.mark.parametrize(
    ("query", "text", "other"),
    [
        ("北京", "我明天去北京看朋友", "北方的南京"),
        ("猫", "我家的猫很小", "我家的狗很小"),
        ("猫 鱼", "我家的猫很小", "我家的狗很小"),
        ("ラーメン", "今日はラーメンを食べた", "メロンパン"),
        ("ภาษา", "ฉันเรียนภาษาไทยทุกวัน", "รูปนี้สวยมาก"),
        ("🌙", "pehli line 🌞\nchand🌙raat", "suraj 🌞"),
        ("👍", "badhiya 👍🏽", "bekaar 👎🏽"),
    ],
)
def test_words_without_spaces_and_emoji_are_found_and_marked(index_of, query, text, other):
    (hit,) = index_of(text, other, *OTHERS).search(query)
    marked = "".join(hit.snippet[start:end] for start, end in hit.highlights)
    assert hit.id == "0" and marked.rstrip("🏽") == query.split()[0]


def test_emoji_in_a_query_leave_its_ranking_alone(sample_index):
    assert ids(sample_index, "chand ki raat 😍😍", k=3) == ids(sample_index, "chand ki raat", k=3)


def test_a_stray_gram_is_no_match(index_of):
    index = index_of("हमारी किताब")
    assert ids(index, "कुमारी कतरन सपने", align=False) == ["0"]
    assert ids(index, "कुमारी कतरन सपने") == []


def test_empty_documents_an_empty_index_and_a_large_k(index_of):
    assert ids(index_of(), "dil") == []
    assert ids(index_of("", "..."), "dil") == []
    index = index_of("", "मेरा दिल", "...")
    assert len(index) == 3
    assert ids(index, "dil", k=10**6) == ["1"]
    with pytest.raises(LipisearchError, match="at least 1"):
        index.search("dil", 0)


def test_a_roman_query_finds_either_language(index_of):
    index = index_of("तुम्हारी आँखें", "তোমার চোখ", "your eyes")
    assert [ids(index, q, translate=False) for q in ("tumhari aankhen", "tomar chokh", "eyes")] == [
        ["0"],
        ["1"],
        ["2"],
    ]


def test_words_in_order_beat_the_same_words_scattered(index_of):
    index = index_of("रात भर चाँद, दिन की धूप, रात और चाँद", "आज फिर वही चाँद की रात आई है दोस्तो")
    assert ids(index, "chand ki raat") == ["1", "0"]


def test_a_whole_title_beats_a_line(index_of):
    records = [{"id": "a", "title": "নদী", "text": "জল বয়ে যায়"}, {"id": "b", "text": "নদী"}]
    assert ids(index_of(*records), "nodi") == ["a", "b"]


def test_ties_go_by_falling_id_across_segments(index_of):
    index = index_of(*({"id": name, "text": "दिल"} for name in "bd"))
    index.add({"id": name, "text": "दिल"} for name in "ace")
    assert ids(index, "dil") == list("edcba")
    assert ids(index, "dil", k=2, align=False) == list("ed")


def test_the_order_does_not_depend_on_k_or_on_the_batch(index_of, sample_records, sample_queries):
    index = index_of()
    for part in (range(14), range(14, 16)):
        index.add({**r, "id": f"{r['id']}-{n}"} for r in sample_records for n in part)
    for query, hits in zip(sample_queries, index.search_many(sample_queries, 1600), strict=True):
        for k in (1, 20, 250):
            assert [(h.id, h.score) for h in index.search(query, k)] == [
                (h.id, h.score) for h in hits[:k]
            ]


def test_a_hit_behind_many_weak_candidates_is_found(index_of):
    filler = " हम बाज़ार गए" * 60
    index = index_of(*["कितनेसपाट कितनेसपाट"] * 300, *[f"बस{filler}"] * 2000)
    assert len(index.search("कितने सपने बस टूटकर बिखरे", 5)) == 5


SONG = "आज सवेरे खिड़की पर एक चिड़िया गाने आई थी"
RIVALS = ["खिड़की टूटी, चिड़िया उड़ी, एक गाड़ी आई", "सवेरे एक खिड़की खुली", "छत पर एक गुड़िया"]


@pytest.mark.parametrize(
    "query",
    [
        "khidki par chidiya gaane",
        "khidki par ek chhoti chidiya",
        "khidki par chidiya ek gaane",
        "savere darwaze par ek chidiya",
        "khirki pe ik chiriya gane ayi",
    ],
)
def test_misremembered_lines_find_the_song(index_of, query):
    assert ids(index_of(SONG, *RIVALS), query)[0] == "0"


def test_a_line_beats_words_across_a_line_break(index_of):
    assert ids(index_of("मेरा दिल तुम्हारा घर", "मेरा दिल\nतुम्हारा घर"), "dil tumhara") == ["0", "1"]


def test_a_native_word_finds_what_its_roman_spelling_is_read_as(index_of):
    (hit,) = index_of("yeh raat", "woh din").search("ये")
    assert hit.highlights == [(0, 3)]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("किताबों", "मेरी किताब गुम गई"),
        ("kitabon", "meri kitab gum gayi"),
        ("মানুষগুলোর", "সেই মানুষকে দেখলাম"),
        ("running", "she runs every day"),
        ("studies", "we study the river"),
    ],
)
def test_inflected_forms_are_found_and_marked(index_of, query, text):
    (hit,) = index_of(text, *OTHERS).search(query)
    assert hit.id == "0" and len(hit.highlights) == 1


def test_a_short_stem_makes_no_hit(index_of):
    assert ids(index_of("घर में", "मेरी माँ"), "माँ") == ["1"]


def test_explanations(sample_index):
    words, required, excluded, *_ = sample_index.explain('"chand ki" meeting রাত 7 -lang:bn')
    assert [(word.label, next(iter(word.readings))) for word in words[3:]] == [
        ("bn", "রাত"),
        ("other", "7"),
    ]
    assert (required, excluded) == (['"chand ki"'], ["lang:bn"])
    first, second = sample_index.explain("tumhari meeting").words
    assert (first.label, second.label, next(iter(second.readings))) == ("hi", "en", "मीटिंग")
    assert sum(first.readings.values()) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("options", [{}, {"scorer": DFR()}])
def test_the_sample_is_ranked_well(sample_index, options):
    run = make_run(sample_index, read_topics(SAMPLE / "topics.tsv"), **options)
    assert evaluate(read_qrels(SAMPLE / "qrels.txt"), run).means["nDCG@10"] > 0.95


@example("A")
@example("W")
@given(st.one_of(st.text(), st.text("aehikmnrt दिলা", max_size=300)))
def test_any_text_is_a_query(sample_index, query):
    hits = sample_index.search(query)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert all(hit.score == pytest.approx(sum(hit.parts.values())) for hit in hits)
    for hit in sample_index.search(query, plain=True, list_all=False, translate=False):
        marked = hit.highlights or hit.title_highlights or hit.metadata_highlights
        assert marked or hit.parts["copy"]


def test_a_long_loanword_outranks_a_translation_of_it(index_of):
    index = index_of("आज की जनसंख्या", "शहर की पॉपुलेशन", "एक और बात")
    best = index.search("population")[0]
    assert (best.id, best.parts["alignment"] > 2) == ("1", True)
