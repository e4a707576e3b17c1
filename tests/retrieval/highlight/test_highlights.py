import re
from difflib import SequenceMatcher
from itertools import groupby
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.errors import DamagedIndex
from lipisearch.kernels.ragged import Ragged
from lipisearch.retrieval.highlight.layout import MATCHED, PLACED_WORD
from lipisearch.retrieval.highlight.lines import line_spans
from lipisearch.retrieval.highlight.resemblance import common_letters, reading_masks
from lipisearch.retrieval.highlight.snippets import SNIPPET_LENGTH, densest
from lipisearch.retrieval.hit import highlight
from lipisearch.retrieval.pairing import paired_letters
from lipisearch.text.letters import NUMBERS
from lipisearch.text.tokens import WORD


def shown(text, spans):
    for start, end in reversed(spans):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("text", "query", "snippet"),
    [
        ("पहली पंक्ति\n  फिर चाँद की रात आई\nअंत", "chand ki raat", "फिर [चाँद] [की] [रात] आई"),
        ("ek din\r\nTeri Yaad aayi!\r\n", "तेरी याद", "[Teri] [Yaad] aayi!"),
        ("🙂 আমার গা\u09dcি, নতুন", "gari", "🙂 আমার [গা\u09dcি], নতুন"),
        ("la-" * 20 + "dil, mera dil", "dil mera", "la-" * 20 + "[dil], [mera] [dil]"),
        ("mera dilsa koi", "dil sa", "mera [dilsa] koi"),
        ("सुबह की धूप\nशाम की छाँव\nरात", "dhoop shaam", "सुबह की [धूप]\n[शाम] की छाँव"),
        ("the train\nlate food, cold tea\nbye", "tea food hot", "late [food], cold [tea]"),
        ("किताबें और किताबघर\nघर", "kitab", "[किताबें] और किताबघर"),
        (
            "purani kitabein, kitabghar aur kitabon",
            "किताब",
            "purani [kitabein], kitabghar aur [kitabon]",
        ),
        ("dil ki bas yahi kahani hai", "दिल की यही कहानी", "[dil] [ki] bas [yahi] [kahani] hai"),
    ],
)
def test_the_matching_line_and_words(index_of, text, query, snippet):
    (hit,) = index_of(text).search(query)
    assert shown(hit.snippet, hit.highlights) == snippet


@pytest.mark.parametrize(
    ("query", "snippet"),
    [
        ("दीवार पर आइना लगा", "[دیوار] [پر] [آئنہ] [لگا] ہے"),
        ("جلے گا تو دھواں", "chulha [jalega] [to] [dhuan] uthega"),
        ("കമ്മിറ്റി ഫോർ", "naya [committee] [for] school"),
        ("dhupp aur chhan", "[ਧੁੱਪ] [ਅਉਰ] [ਛਾਂ] ਦਾ ਖੇਲ"),
        # A word that is only a little like the query's is not marked.
        ("chand ki raat", "[चाँद] का टुकड़ा और राख"),
    ],
)
def test_a_word_is_marked_though_its_script_spells_it_otherwise(index_of, query, snippet):
    (hit,) = index_of(snippet.replace("[", "").replace("]", "")).search(query)
    assert shown(hit.snippet, hit.highlights) == snippet


def test_a_title_that_is_too_far_to_align_has_its_spelling_marked_too(index_of):
    record = {"id": "a", "title": "खिड़की में चिराग़", "text": "खिड़की में इक चिराग़ जलाया"}
    (hit,) = index_of(record).search("khirki mein ek charagh jalaya")
    assert shown(hit.title, hit.title_highlights) == "[खिड़की] [में] [चिराग़]"


@pytest.mark.parametrize(
    ("query", "snippet"),
    [
        ("kadalkarayil", "மாலையில் [கடற்கரையில்] நடந்தோம்"),
        ("poonthottatin", "രാവിലെ [പൂന്തോട്ടത്തിൽ] പാട്ട്"),
        ("gulistan", "شام کو [گلستانی] ہوا چلی"),
    ],
)
def test_a_hit_that_was_not_aligned_shows_a_word_that_is_much_like_the_query(
    index_of, query, snippet
):
    text = f"1 2 3\n{snippet}".replace("[", "").replace("]", "")
    (hit,) = index_of(text).search(query, align=False)
    assert shown(hit.snippet, hit.highlights) == snippet


@given(*[st.lists(st.sampled_from([NUMBERS[x] for x in "kmr"]), min_size=1, max_size=62)] * 2)
def test_common_letters_are_the_longest_common_subsequence(word, reading):
    masks = reading_masks(np.array([[0]]), *Ragged.of_bytes([bytes(reading)]))
    row = [0] * (len(word) + 1)
    for letter, _ in groupby(reading):
        above, row = row, [0]
        for i, other in enumerate(word):
            row.append(above[i] + 1 if letter == other else max(above[i + 1], row[i]))
    assert common_letters(np.array(word, np.uint8), masks[0, 0]) == row[-1]


def test_a_match_in_the_title_alone_shows_the_first_line(index_of):
    (hit,) = index_of({"id": "a", "title": "नीली पतंग", "text": "\nउड़ती है\nदूर"}).search("patang")
    assert shown(hit.title, hit.title_highlights) == "नीली [पतंग]"
    assert (hit.snippet, hit.highlights) == ("उड़ती है", [])


def test_a_long_line_is_cut_at_words_around_the_match(index_of):
    (hit,) = index_of("लंबी कहानी " * 200 + "नीली पतंग" + " और आगे" * 200).search("neeli patang")
    assert "[नीली] [पतंग]" in shown(hit.snippet, hit.highlights)
    assert hit.snippet[0] == hit.snippet[-1] == "…"
    assert SNIPPET_LENGTH - 20 < len(hit.snippet) <= SNIPPET_LENGTH + 2
    assert set(hit.snippet[1:-1].split()) == {"लंबी", "कहानी", "नीली", "पतंग", "और", "आगे"}


def test_lines_without_words_do_not_shift_the_snippet(index_of):
    record = {"id": "a", "title": "एक\nदो", "text": "\n***\nपहली बात\n\n।\nनीली पतंग\n--\nअंत"}
    for query in ("neeli patang", "gubbara rassi neeli machhli"):
        (hit,) = index_of(record).search(query)
        assert hit.snippet == "नीली पतंग" and hit.highlights[0] == (0, 4)


def test_a_word_that_only_starts_like_the_query_does_not_choose_the_line(index_of):
    (hit,) = index_of("पहली बात\nकिताबघर\nकिताबें").search("kitab machhli rassi gubbara")
    assert shown(hit.snippet, hit.highlights) == "[किताबें]"


@given(st.lists(st.sampled_from(["la ", "La ", "raat ", "chaandni ", "\n", "-" * 70])).map("".join))
def test_the_densest_run_of_marks_is_the_best_of_all_runs(text):
    marks = [word.span() for word in WORD.finditer(text)]
    runs = [
        [(a, b) for a, b in marks[i:] if a < end + SNIPPET_LENGTH and "\n" not in text[start:a]]
        for i, (start, end) in enumerate(marks)
    ]
    sizes = [sum(map(len, {text[a:b].lower() for a, b in run})) for run in runs]
    best = runs[sizes.index(max(sizes))] if runs else [(0, 0)]
    words = np.array([(a, b, hash(text[a:b].lower()), MATCHED) for a, b in marks], PLACED_WORD)
    assert densest(Ragged.of_strings([text]).values, words) == (best[0][0], best[-1][1])


@given(st.text("a1क।🙂北 -\n\u200d", max_size=30), st.integers(0, 5), st.integers(1, 3))
def test_lines_are_found_by_their_numbers_among_those_with_a_word(text, first, count):
    lines = [x.span() for x in re.finditer(".+", text) if WORD.search(x[0])][first : first + count]
    start, end = (lines[0][0], lines[-1][1]) if lines else (0, len(text))
    found = line_spans([text], np.array([[first, first + len(lines)] if lines else [0, 0]]))
    assert found.tolist() == [[start, end, text.count("\n", 0, start), len(text)]]


def test_hits_are_highlighted_alike_alone_in_order_and_across_queries(sample_index, sample_queries):
    def hits():
        return [hit for found in sample_index.search_many(sample_queries, 15) for hit in found]

    in_order, together = [hit.to_dict() for hit in hits()], hits()
    highlight(Random(0).sample(together, len(together)))
    assert [hit.to_dict() for hit in together] == in_order
    assert [hit.to_dict() for hit in reversed(hits())] == in_order[::-1]


def test_a_damaged_record_spoils_no_other_hit(index_of):
    index = index_of("neeli patang", "neeli patang udi aasman")
    path = index.search("patang")[0].address[0].file.path
    first, second = index.search("neeli patang")
    with path.open("r+b") as file:
        file.seek(path.read_bytes().index(b"aasman"))
        file.write(b"X")
    assert shown(first.snippet, first.highlights) == "[neeli] [patang]"
    with pytest.raises(DamagedIndex):
        second.to_dict()


@given(*[st.lists(st.integers(0, 3), max_size=30)] * 2)
def test_letters_pair_up_as_in_difflib(ours, theirs):
    blocks = SequenceMatcher(None, ours, theirs).get_matching_blocks()
    paired = paired_letters(np.array(ours, np.uint8), np.array(theirs, np.uint8), np.arange(4))
    assert np.flatnonzero(paired).tolist() == [a + i for a, _, size in blocks for i in range(size)]
