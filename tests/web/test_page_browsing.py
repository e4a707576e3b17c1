"""The page in Chromium as a catalogue: facets, names, orders, translations and books."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from lipisearch.web import replies
from lipisearch.web.defaults import Defaults

pytest_plugins = ["web_fixtures"]
CARDS = "#hits > li"
CHIPS = "#filters [aria-pressed=true]"
PHONE = {"viewport": {"width": 340, "height": 640}, "is_mobile": True, "has_touch": True}


@pytest.fixture
def url(served, sample_index):
    return served(sample_index)


def facet(page, name):
    return page.get_by_role("group", name=name, exact=True)


def test_browsing_by_facets(visit, url):
    page = visit(url)
    status = page.locator("#status")
    expect(status).to_have_text("100 documents")
    expect(page.locator("#facets legend")).to_have_text(
        ["Album", "Singer", "Kind", "Year", "Plays"]
    )
    page.get_by_label("Lalten Toli, 9 results").focus()  # in three spellings, alone and in duets
    page.keyboard.press("Space")
    expect(status).to_have_text("9 results")
    expect(page.get_by_label("Lalten Toli, 9 results")).to_be_focused()
    page.get_by_label("Kulhad Mandali, 8 results").check()
    expect(status).to_have_text("16 results")
    page.get_by_label("Chaubara, 5 results").check()
    expect(status).to_have_text("5 results")
    expect(page.locator(CHIPS)).to_have_text(
        ["Singer: Lalten Toli", "Singer: Kulhad Mandali", "Album: Chaubara"]
    )
    page.go_back()
    for each in (page, visit(page.url)):
        expect(each.locator("#status")).to_have_text("16 results")
        expect(each.locator("#facets input:checked")).to_have_count(2)
    page.locator(CHIPS).first.click()
    expect(status).to_have_text("8 results")


def test_values_are_suggested_in_any_script(visit, url):
    page = visit(url)
    albums = facet(page, "Album")
    expect(albums.get_by_role("checkbox")).to_have_count(6)
    albums.get_by_role("button", name="More").click()
    expect(albums.get_by_label("Sirhana, 4 results")).to_be_visible()
    albums.get_by_label("Find album").fill("झरो")
    expect(albums.locator("li")).to_have_text(["Jharokha 6"])
    albums.get_by_role("checkbox").check()
    expect(page.locator("#status")).to_have_text("6 results")
    page.get_by_text("More filters").click()
    page.get_by_label("Field").select_option("singer")
    page.get_by_label("Value").fill("kul")
    expect(page.locator("#suggested button")).to_have_text([re.compile("Kulhad Mandali 4")])
    page.locator("#suggested button").click()
    expect(page.locator("#status")).to_have_text("4 results")


def test_ranges_as_people_type_them(visit, served, index_of):
    years = range(1950, 2000)
    page = visit(served(index_of(*({"id": x, "text": f"geet {x}", "year": x} for x in years))))
    box = page.get_by_label("Range of year")
    totals = {"1960 to 1969": 10, "1960-64": 5, ">1990": 9, "1970s": 10, "१९८० – १९८२": 3}
    for typed, total in totals.items():
        box.fill(typed)
        box.press("Enter")
        expect(page.locator(CHIPS)).to_have_text([f"year:{typed}"])
        expect(page.locator("#status")).to_have_text(f"{total} results")
    box.fill("long ago")
    box.press("Enter")
    expect(facet(page, "Year").get_by_role("status")).to_contain_text("long ago")
    expect(box).to_have_value("long ago")
    expect(page.locator("#status")).to_have_text("3 results")


def test_dates_and_codes_are_exact(visit, served, index_of):
    rows = [("2020-02-02", "A+"), ("2020-01-02", "A-"), ("2021-03-15", "A+")]
    index = index_of(*({"id": x, "text": "dil", "date": x, "grade": y} for x, y in rows))
    page = visit(served(index))
    for typed, total in {"2020-02-02": "1 result", "2020-01 to 2020-12": "2 results"}.items():
        page.get_by_label("Range of date").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_have_text(total)
    page.get_by_label("A+, 1 result").check()
    expect(page.locator(f"{CARDS} > .about")).to_contain_text(["2020-02-02"])
    expect(page.locator(CARDS)).to_have_count(1)


def test_a_half_typed_filter_waits(visit, url):
    page = visit(f"{url}/?q=chand year:>")
    expect(page.locator("#notes")).to_contain_text("year:>")
    expect(page.locator(CARDS).first).to_be_visible()


def test_a_click_on_a_singer_of_a_duet(visit, url):
    page = visit(f"{url}/?q=pehli baarish&filter=script:roman")
    page.locator(CARDS).first.get_by_role("link", name="Laalten Toli").click()
    expect(page.locator("#status")).to_have_text("9 results")
    expect(page.locator("#q")).to_be_empty()
    page.get_by_label("Lalten Toli, 9 results").uncheck()  # the facet has another spelling
    expect(page.locator("#status")).to_have_text("100 documents")
    page = visit(f"{url}/?doc=hi-verse-03")
    page.locator("#facts").get_by_role("link", name="चौबारा").click()
    expect(page.locator("#document")).to_be_hidden()
    expect(page.locator("#status")).to_have_text("6 results")


def test_the_parts_of_a_query(visit, url):
    page = visit(f"{url}/?q=adhoori baatein gilehri band download ")
    expect(page.locator("#parts > *")).to_have_text(
        ["Title adhoori baatein", "Singer Gilahari Band", "Not matched download"]
    )
    expect(page.locator(CARDS).first.locator(".about mark")).to_have_text(["Gilahari Band"])
    page.locator("#parts button").click()
    expect(page.locator("#q")).to_have_value("adhoori baatein download ")
    expect(page.locator(CHIPS)).to_have_text(["Singer: Gilahari Band"])
    page.locator("#q").fill("chand ki raat")
    expect(page.locator("#parts")).to_be_hidden()


def test_a_song_that_is_not_there(visit, url):
    page = visit(f"{url}/?q=sunehri dhoop mein tera aanchal lehraya")
    expect(page.locator("#status")).to_contain_text("Nothing matches closely")
    page.locator("#q").fill("chand ki raat lyrics")
    expect(page.locator("#status")).to_contain_text("2 results")


def test_orders(visit, served, sample_index):
    page = visit(served(sample_index, defaults=Defaults(sort="-plays")))
    first, menu = page.locator(CARDS).first, page.get_by_label("Order")
    expect(first).to_contain_text("Plays 102300")
    expect(menu).to_have_value("-plays")
    menu.select_option(label="Year, oldest first")
    expect(first).to_contain_text("Year 2008")
    page.locator("#more").click()
    expect(page.locator(CARDS)).to_have_count(20)
    years = page.locator(f"{CARDS} > .about").get_by_role("link", name="20").all_inner_texts()
    assert len(years) == 20 and years == sorted(years)
    page.go_back()
    expect(menu).to_have_value("-plays")


def test_the_list_says_when_it_stops_short(visit, url, monkeypatch):
    monkeypatch.setattr(replies, "MAX_OFFSET", 15)
    page = visit(url)
    page.locator("#more").click()
    expect(page.locator("#more-status")).to_contain_text("Narrow the search")
    expect(page.locator("#more")).to_be_hidden()


def test_a_column_called_script_is_metadata(visit, served, index_of):
    rows = enumerate(["dil ki baat", "दिल की बात"])
    page = visit(
        served(index_of(*({"id": n, "text": x, "Script": "Qalam Mandali"} for n, x in rows)))
    )
    page.get_by_role("button", name="Roman").click()
    expect(page.locator("#status")).to_have_text("1 result")
    expect(page.locator(CARDS)).to_contain_text(["dil ki baat"])


def test_facets_on_a_phone(visit, url):
    page = visit(url, **PHONE)
    expect(page.locator("#facets")).to_be_hidden()
    page.get_by_role("button", name="Filter", exact=True).tap()
    page.get_by_label("Jharokha, 6 results").tap()
    expect(page.locator("#sheet-status")).to_have_text("6 results")
    page.get_by_role("button", name="Show results").tap()
    expect(page.locator("#narrow")).to_be_focused()
    expect(page.locator(CHIPS)).to_be_in_viewport(ratio=1)
    expect(page.locator(CARDS).first).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_similar_documents_open_in_turn(visit, url, sample_index):
    page = visit(f"{url}/?q=chand ki raat")
    page.locator(f"{CARDS} > a").first.click()
    id = parse_qs(urlsplit(page.url).query)["doc"][0]
    other = sample_index.similar(id, copies=False)[0]
    page.locator("#similar a").first.click()
    expect(page.locator("#text")).to_have_text(other.document["text"])
    expect(page.locator("article")).to_be_focused()
    page.go_back()
    expect(page.locator("#text")).to_have_text(sample_index.get(id)["text"])
    page.go_forward()
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("doc="))


def test_the_native_views_language_can_be_chosen(visit, url):
    page = visit(f"{url}/?doc=hi-verse-11&view=native")
    expect(page.locator("#text")).to_contain_text("रात")
    page.get_by_label("Read as").select_option(label="Bengali")
    for each in (page, visit(page.url)):
        expect(each.locator("#text")).to_contain_text("রাত")
        expect(each.locator("#text")).to_have_attribute("lang", "bn")
    page.get_by_role("button", name="Original").click()
    expect(page.get_by_label("Read as")).to_be_hidden()


def test_translations_are_shown_and_can_be_turned_off(visit, url):
    page = visit(f"{url}/?q=blue kite ")
    expect(page.locator(CARDS).first.locator(".line mark")).to_have_text(["नीली", "पतंग"])
    expect(page.get_by_label("Search for the translation पतंग in place of kite")).to_be_visible()
    page.get_by_label("Translations").uncheck()
    expect(page.locator("#reading .translation")).to_have_count(0)
    expect(page.locator("#hits mark", has_text="पतंग")).to_have_count(0)
    shared = visit(page.url)
    shared.get_by_label("Translations").check()
    expect(shared.locator(CARDS).first).to_contain_text("पतंग")


@pytest.mark.parametrize(
    ("q", "native"), [("gulmohar ke neeche", "नीचे"), ("ajayabghar mein sitar", "सितार")]
)
def test_a_book_opens_at_the_line_and_comes_in_parts(visit, served, books, q, native):
    page = visit(f"{served(books)}/?q={q}")
    text, mark = page.locator("#text"), page.locator("#text mark")
    page.locator(f"{CARDS} > a").first.click()
    for each in (page, visit(page.url)):
        expect(each.locator("#text mark")).to_contain_text(q)
        expect(each.locator("#text mark")).to_be_in_viewport()
    page.get_by_role("button", name="Native script").click()
    expect(mark).to_contain_text(native)
    expect(mark).to_be_in_viewport()
    assert len(text.text_content()) < 15_000
    page.get_by_role("button", name="Original").click()
    expect(mark).to_contain_text(q)
    for count, name in enumerate(["Earlier text", "Read on", "Read on"], 2):
        page.get_by_role("button", name=name).click()
        expect(text.locator("> div")).to_have_count(count)
    assert text.text_content() in books.search(q)[0].document["text"]
    last = text.locator("> div").last
    last.evaluate("part => part.scrollIntoView()")
    reading = last.text_content()
    page.locator("article").evaluate("article => article.scrollTop += 50")
    page.reload()
    expect(text).to_have_text(reading)
