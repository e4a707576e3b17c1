import pytest

from lipisearch.retrieval.highlights import SNIPPET_LENGTH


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
