"""The page in Chromium: keys, input methods, the mouse, the history and a phone's screen."""

import re

import pytest
from playwright.sync_api import expect

pytest_plugins = ["web_fixtures"]
CARDS = "#hits > li"
PHONE = {"viewport": {"width": 340, "height": 640}, "is_mobile": True, "has_touch": True}


def answered(page, query):
    expect(page).to_have_title(f"{query} · lipisearch")
    expect(page.locator("#hits")).to_have_attribute("aria-busy", "false")


def test_a_chosen_last_word_is_finished(visit, served, index_of):
    index = index_of("वह कभी इधर नहीं आया", "कबीरा खड़ा बाज़ार में", "कभीकभार मिलते हैं")
    page = visit(f"{served(index)}/?q=kabi")
    expect(page.locator("#hits")).to_contain_text("कबीरा")
    page.get_by_label("Search for कभी in place of kabi").click()
    expect(page.locator("#q")).to_have_value("कभी ")
    expect(page.locator(f"{CARDS} .line")).to_have_text([x.snippet for x in index.search("कभी")])
    expect(page.locator(CARDS).first).to_contain_text("वह कभी इधर")
    page.keyboard.type("nahi")
    expect(page.locator("#q")).to_have_value("कभी nahi")


def test_arrows_reach_copies_and_more_results(visit, site):
    page = visit(f"{site}/?q=hai")
    expect(page.locator("#more")).to_be_visible()
    page.locator("#hits details").first.evaluate("details => details.open = true")
    stops = page.locator("#hits :is(a[data-id], summary):visible, #more").all()
    assert len(stops) > 13
    for key, order in (("ArrowDown", stops), ("ArrowUp", [*stops[-2::-1], page.locator("#q")])):
        for stop in order:
            page.keyboard.press(key)
            expect(stop).to_be_focused()


def test_an_input_method_keeps_its_keys(visit, site, compose):
    page = visit(site)
    compose(page, "chand")
    answered(page, "chand")
    entries, requests = page.evaluate("history.length"), []
    page.on("request", lambda request: requests.append(request.url))
    for key in ("ArrowDown", "ArrowUp", "Enter", "Escape"):
        page.keyboard.press(key)
        expect(page.locator("#q")).to_be_focused()
        expect(page.locator("#q")).to_have_value("chand")
    assert requests == []
    compose(page, "चाँद")
    compose(page, "चाँद", commit=True)
    page.keyboard.type(" ")
    compose(page, "ki")
    compose(page, "की", commit=True)
    answered(page, "चाँद की")
    expect(page.locator("#q")).to_have_value("चाँद की")
    assert page.evaluate("history.length") == entries
    page.keyboard.press("ArrowDown")
    expect(page.locator(f"{CARDS} > a:focus")).to_contain_text("चाँद की रात")


def test_an_input_methods_enter_adds_no_filter(visit, site, compose):
    page = visit(site)
    page.get_by_text("More filters").click()
    page.get_by_label("Value").focus()
    compose(page, "ver")
    page.keyboard.press("Enter")
    compose(page, "verse", commit=True)
    page.keyboard.press("Enter")
    expect(page.locator("#filters [aria-pressed=true]")).to_have_text(["kind:verse"])


def test_a_reading_can_be_chosen_in_the_middle_of_a_composition(visit, site, compose):
    page = visit(site, **PHONE)
    page.locator("#q").tap()
    compose(page, "chand")
    page.get_by_label("Search for चाँद in place of chand").tap()
    answered(page, "चाँद")
    expect(page.locator("#q")).to_have_value("चाँद ")


@pytest.mark.parametrize(
    "keys",
    [["ControlOrMeta+a", "Backspace"], ["ControlOrMeta+a"], ["Backspace"] * 13, ["Backspace"] * 11],
    ids=["cleared", "typed over", "erased", "nearly erased"],
)
def test_back_returns_to_a_search_that_was_typed_over(visit, site, keys):
    page = visit(site)
    page.keyboard.type("chand ki raat")
    answered(page, "chand ki raat")
    for key in keys:
        page.keyboard.press(key, delay=100 * (len(keys) == 13))
    page.keyboard.type("brishti")
    answered(page, second := page.locator("#q").input_value())
    page.go_back()
    expect(page.locator("#q")).to_have_value("chand ki raat")
    expect(page.locator(CARDS).first).to_contain_text("चाँद की रात")
    page.go_forward()
    expect(page.locator("#q")).to_have_value(second)


def test_a_correction_is_no_new_search(visit, site):
    page = visit(site)
    page.keyboard.type("chand ki baat")
    answered(page, "chand ki baat")
    for _ in "baat":
        page.keyboard.press("Backspace")
    page.keyboard.type("raat")
    answered(page, "chand ki raat")
    page.go_back()
    expect(page.locator("#welcome")).to_be_visible()


def test_reloading_and_going_back_keep_the_place(visit, site, hold):
    page = visit(f"{site}/?q=hai")
    page.locator("#hits summary").first.click()
    page.locator("#more").click()
    expect(page.locator(CARDS)).to_have_count(20)
    page.evaluate("scrollTo(0, 900)")

    def is_back_in_place():
        expect(page.locator(CARDS)).to_have_count(20)
        expect(page.locator("#hits details[open]")).to_have_count(1)
        expect(page.locator("#count")).not_to_be_empty()
        assert page.evaluate("scrollY") == pytest.approx(900, abs=2)

    held = hold(page, "search")
    page.reload()
    held.next()
    page.reload()  # before the hits have come
    held.next().continue_()
    held.end()
    is_back_in_place()
    page.get_by_role("button", name="Bengali").dispatch_event("click")
    expect(page.locator("#hits")).not_to_contain_text("देवनागरी")
    page.go_back()
    is_back_in_place()
    page.goto(f"{site}/docs")
    page.go_back()
    is_back_in_place()


def test_reloading_keeps_the_place_in_a_document(visit, served, index_of):
    index = index_of("patang\n" + "ek aur pankti\n" * 200)
    page = visit(f"{served(index)}/?q=patang&doc=0")
    expect(page.locator("#text mark")).to_be_visible()
    page.locator("article").evaluate("article => article.scrollTop = 2000")
    page.reload()
    expect(page.locator("#text mark")).to_be_attached()
    assert page.locator("article").evaluate("article => article.scrollTop") == 2000


def test_selecting_past_the_dialogs_edge_does_not_close_it(visit, site):
    page = visit(f"{site}/?doc=hi-verse-11")
    expect(page.locator("#text")).to_contain_text("chaand")
    text = page.locator("#text").bounding_box()
    inside, outside = (text["x"] + 1, text["y"] + 15), (1200, text["y"] + 60)
    for start, end in ((outside, inside), (inside, outside)):
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=5)
        page.mouse.up()
        expect(page.locator("#document")).to_be_visible()
    two_lines = page.locator("#text").inner_text().split("\n")[:2]
    assert page.evaluate("String(getSelection())").split("\n") == two_lines
    page.mouse.click(*outside)
    expect(page.locator("#document")).to_be_hidden()


def test_every_part_of_a_card_opens_it(visit, site):
    page = visit(f"{site}/?q=chand ki raat")
    for card in (page.locator(CARDS, has=page.locator("summary")).first, page.locator(CARDS).last):
        card.scroll_into_view_if_needed()
        size, id = card.bounding_box(), card.get_attribute("data-id")
        for x, y in ((0.5, 0.4), (0.9, 0.8), (0.5, 0.96), (0.01, 0.5)):
            card.click(position={"x": x * size["width"], "y": y * size["height"]})
            expect(page).to_have_url(re.compile(f"doc={id}$"))
            page.keyboard.press("Escape")
            expect(page).not_to_have_url(re.compile("doc="))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone_has_one_row_of_readings_and_active_filters_first(visit, site, scheme):
    page = visit(f"{site}/?filter=lang:hi&filter=year:2000..2030", color_scheme=scheme, **PHONE)
    page.locator("#q").fill(query := "chand ki raat hai chhat pe akele baithe")
    answered(page, query)
    words = page.locator("#reading .word")
    expect(words).to_have_count(8)
    assert page.locator("#reading").bounding_box()["height"] < 60
    expect(words.last).to_be_in_viewport(ratio=0.99)
    chips = page.locator("#filters button")
    for chip, label in zip(chips.all(), ("Hindi", "year:2000..2030"), strict=False):
        expect(chip).to_have_text(label)
        expect(chip).to_be_in_viewport(ratio=1)
    expect(page.locator(CARDS).first).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Filter", exact=True).tap()
    page.get_by_text("More filters").tap()
    page.get_by_label("Value").focus()
    expect(page.get_by_role("button", name="Add")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_the_docs_try_several_filters_and_show_the_url_and_status(visit, site):
    page = visit(f"{site}/docs")
    form = page.locator("section", has_text="GET /api/search")
    form.get_by_label("filter", exact=True).fill("script:bengali")
    form.get_by_label("filter 2").fill("kind:verse")
    page.keyboard.press("Enter")
    url = f"{site}/api/search?filter=script%3Abengali&filter=kind%3Averse"
    expect(form.get_by_role("link")).to_have_text(url)
    expect(form.get_by_role("status")).to_have_text("Status 200 OK")
    expect(form.locator("pre")).to_contain_text('"id": "bn-verse')
    expect(form.locator("pre")).not_to_contain_text('"script": "roman"')
    form.get_by_label("filter 3").fill("script:klingon")
    page.keyboard.press("Enter")
    expect(form.get_by_role("status")).to_have_text("Status 400 Bad Request")
    expect(form.locator("pre")).to_contain_text("choose arabic, bengali, devanagari")


def test_an_unknown_script_is_named(visit, site):
    page = visit(f"{site}/?q=script:klingon dil")
    expect(page.locator("#status")).to_contain_text("unknown script 'klingon'; choose arabic")
    expect(page.locator("#retry")).to_be_hidden()
