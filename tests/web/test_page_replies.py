"""The page in Chromium, when the index changes and when replies are slow or fail."""

import re

import pytest
from playwright.sync_api import expect

pytest_plugins = ["web_fixtures"]
KITE = {"id": "kite", "title": "Neeli patang", "text": "neeli patang udi\ndoor gagan mein"}
CARDS = "#hits > li"


def ids(page):
    return page.locator(f"{CARDS} > a").evaluate_all("links => links.map(x => x.dataset.id)")


def test_enter_searches_again_and_the_counts_follow(visit, site, songs):
    page = visit(f"{site}/?q=gulmohar")
    expect(page.locator("#status")).to_contain_text("Nothing found")
    page.get_by_text("More filters").click()
    page.get_by_label("Field").select_option("year")
    songs.add([{"id": "tree", "text": "गुलमोहर खिला", "poet": "Gumnaam"}])
    page.locator("#q").press("Enter")
    expect(page.locator(CARDS)).to_contain_text(["गुलमोहर खिला"])
    expect(page.locator("#count")).to_contain_text("101 documents")
    expect(page.locator("#field option", has_text="poet")).to_have_count(1)
    expect(page.get_by_label("Field")).to_have_value("year")
    songs.delete(["tree"])
    page.locator("#q").press("Enter")
    expect(page.locator(CARDS)).to_have_count(0)
    expect(page.locator("#count")).to_contain_text("100 documents")
    expect(page.locator("#field option", has_text="poet")).to_have_count(0)


def test_an_open_document_follows_the_index(visit, site, songs):
    songs.add([KITE])
    page = visit(f"{site}/?q=neeli patang udi&doc=kite")
    expect(page.locator("#text mark")).to_have_text("neeli patang udi")
    songs.add([KITE | {"title": "Lal patang", "text": "kal raat\nlal patang kati"}])
    page.get_by_role("button", name="Native script").click()
    expect(page.locator("#text")).to_contain_text("कल रात")
    expect(page.locator("#text mark")).to_have_count(0)
    page.get_by_role("button", name="Original").click()
    expect(page.locator("#text")).to_have_text("kal raat\nlal patang kati")
    expect(page.locator("#title")).to_have_text("Lal patang")
    expect(page.locator("#note")).to_be_empty()
    songs.delete(["kite"])
    for view in ("Native script", "Original"):
        page.get_by_role("button", name=view).click()
        expect(page.locator("#note")).to_contain_text("This document is gone")
        expect(page.locator("#text")).to_be_empty()
    expect(page.locator("#hits [data-id=kite]")).to_have_count(0)


def test_a_document_that_fails_can_be_tried_again(visit, site, hold):
    page = visit(f"{site}/?doc=hi-verse-11")
    expect(page.locator("#text")).to_contain_text("chaand ki raat")
    held = hold(page, "document")
    page.get_by_role("button", name="Native script").click()
    request = held.next()
    expect(page.locator("#note")).to_have_text("Loading…")
    request.abort()
    expect(page.locator("#note")).to_have_text("The server cannot be reached.")
    expect(page.locator("#text")).to_be_empty()
    held.end()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#text")).to_contain_text("की रात")


def test_a_stalled_search_is_visibly_waiting_and_then_an_error(visit, site, hold):
    page = visit(f"{site}/?q=chand")
    reading = page.get_by_label("Search for चाँद in place of chand")
    expect(reading).to_be_visible()
    place = reading.bounding_box()
    page.clock.install()
    held = hold(page, "search")
    page.locator("#q").fill("brishti")
    held.next()
    expect(page.locator("#status")).to_have_text("Searching…")
    expect(page.locator("#hits")).to_have_css("opacity", "0.4")
    page.mouse.click(place["x"] + 5, place["y"] + 5)
    expect(page.locator("#q")).to_have_value("brishti")
    with page.expect_event("requestfailed"):  # so the server can drop it
        page.clock.fast_forward(15_000)
    expect(page.locator("#status")).to_have_text("The server did not answer in 15 seconds.")
    expect(page.locator(CARDS)).to_have_count(0)
    expect(page.locator("#reading")).to_be_hidden()
    held.end()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(CARDS).first).to_contain_text("বৃষ্টি")
    expect(page.locator(f"{CARDS} > a").first).to_be_focused()
    expect(page.locator("#retry")).to_be_hidden()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"status": 502, "body": "<h1>Bad Gateway</h1>"}, "The server answered with status 502."),
        ({"status": 200, "body": "<h1>Please log in</h1>"}, "The server's answer cannot be read."),
        ({"status": 429, "json": {"error": "try again soon"}}, "try again soon"),
    ],
)
def test_a_failed_search_leaves_no_old_hits(visit, site, hold, reply, message):
    page = visit(f"{site}/?q=chand")
    expect(page.locator(CARDS).first).to_be_visible()
    held = hold(page, "search")
    page.locator("#q").fill("brishti")
    held.next().fulfill(**reply)
    expect(page.locator("#status")).to_have_text(message)
    expect(page.locator(CARDS)).to_have_count(0)
    expect(page.locator("#retry")).to_be_visible()


def test_a_late_reply_does_not_replace_a_newer_one(visit, site, hold):
    page = visit(site)
    held = hold(page, "search")
    page.locator("#q").fill("chand")
    early = held.next()
    page.locator("#q").fill("brishti")
    held.next().continue_()
    expect(page.locator(CARDS).first).to_contain_text("বৃষ্টি")
    early.continue_()
    page.locator(f"{CARDS} > a").first.click()
    expect(page.locator("#text")).to_contain_text(re.compile("বৃষ্টি|brishti"))
    expect(page.locator("#hits")).not_to_contain_text("चाँद")


def test_what_is_typed_survives_a_click_before_the_search_starts(visit, site):
    page = visit(f"{site}/?q=chand")
    button = page.get_by_role("button", name="देवनागरी")
    expect(page.locator(CARDS).first).to_be_visible()
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.locator("#q").fill("barish")
    button.click()
    expect(page).to_have_url(re.compile(r"q=barish&filter=script%3Adevanagari$"))
    expect(page.locator("#q")).to_have_value("barish")


def test_what_is_typed_before_the_script_loads_is_searched(visit, site):
    page, scripts = visit(site), []
    page.route("**/page.js", lambda request: scripts.append(request))
    page.reload(wait_until="commit")
    page.locator("#q").fill("brishti")
    scripts[0].continue_()
    expect(page.locator(CARDS).first).to_contain_text("বৃষ্টি")


def test_down_before_the_reply_goes_to_the_first_new_hit(visit, site, hold):
    page = visit(f"{site}/?q=chand")
    expect(page.locator(CARDS).first).to_be_visible()
    held = hold(page, "search")
    page.locator("#q").fill("brishti")
    page.keyboard.press("ArrowDown")
    request = held.next()
    expect(page.locator("#q")).to_be_focused()
    request.continue_()
    expect(page.locator(f"{CARDS} > a:focus")).to_contain_text("বৃষ্টি")
    expect(page.locator(f"{CARDS} > a").first).to_be_focused()


def test_typing_on_takes_back_an_early_down(visit, site, hold):
    page = visit(site)
    held = hold(page, "search")
    page.keyboard.insert_text("brish")
    page.keyboard.press("ArrowDown")
    held.next()
    page.keyboard.insert_text("ti")
    held.next().continue_()
    expect(page.locator(CARDS).first).to_contain_text("বৃষ্টি")
    expect(page.locator("#q")).to_be_focused()


def test_more_results_can_fail_and_be_tried_again(visit, site, hold):
    page = visit(f"{site}/?q=hai")
    page.locator("#hits summary").first.click()
    before, held = ids(page), hold(page, "search")
    page.locator("#more").click()
    page.locator("#more").click()
    held.next().fulfill(status=503, json={"error": "the index cannot be read"})
    expect(page.locator("#more-status")).to_have_text("the index cannot be read")
    assert ids(page) == before and held.requests == [] and "n=" not in page.url
    held.end()
    page.get_by_role("button", name="try again").click()
    expect(page.locator(CARDS)).to_have_count(20)
    expect(page.locator("#hits details[open]")).to_have_count(1)
    expect(page.locator("#more")).to_have_text("More results")
    shared = visit(page.url)
    expect(shared.locator(CARDS)).to_have_count(20)
    assert ids(page) == ids(shared) and ids(page)[:10] == before


def test_the_second_half_of_a_double_click_opens_and_closes_nothing(visit, site):
    page = visit(f"{site}/?q=hai")
    page.locator("#more").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator(CARDS)).to_have_count(20)
        expect(page.locator(CARDS).nth(10)).to_have_css("pointer-events", "auto")
    expect(page.locator("#document")).to_be_hidden()
    page.locator(f"{CARDS} > a").first.dblclick(position={"x": 4, "y": 20})
    expect(page.locator("#text")).not_to_be_empty()
    expect(page.locator("#document")).to_be_visible()


def test_a_second_tap_on_more_results_opens_no_hit(visit, site):
    page = visit(f"{site}/?q=hai")
    page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 0})
    page.locator("#more").hover()
    for _ in range(2):
        page.mouse.down()
        page.mouse.up()
        expect(page.locator(CARDS)).to_have_count(20)
    expect(page.locator("#document")).to_be_hidden()


def test_more_results_after_a_change_miss_and_repeat_nothing(visit, site, songs):
    page = visit(f"{site}/?q=hai")
    expect(page.locator(CARDS)).to_have_count(10)
    songs.delete(ids(page)[:3])
    page.locator("#more").click()
    expect(page.locator(CARDS)).to_have_count(20)
    assert ids(page) == [hit.id for hit in songs.search("hai", 20, prefix=True, collapse=True)]
