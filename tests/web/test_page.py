"""The page in Chromium, on the sample."""

import pytest
from playwright.sync_api import expect

from lipisearch import Index

pytest_plugins = ["web_fixtures"]
MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'


@pytest.fixture(scope="module")
def url(browser, serving):
    with serving("demo", "--serve") as address:
        yield address


def first(page):
    return page.locator("#hits > li").first


def test_results_come_while_typing(visit, url):
    page = visit(url)
    expect(page.locator("#welcome")).to_be_visible()
    page.keyboard.type("purani chit", delay=30)
    expect(first(page).locator("h2").first).to_have_text("Purani chitthi")
    expect(first(page).locator(".line").first.locator("mark")).to_have_text(["puraani", "chithi"])
    first(page).get_by_text("1 more copy").click()
    expect(first(page).locator("li .line mark")).to_have_text(["पुरानी", "चिट्ठी"])


def test_a_reading_can_be_chosen_and_undone(visit, url):
    page = visit(f"{url}/?q=🙂 chand ki raat")
    page.get_by_label("Search for चाँद in place of chand").click()
    expect(page.locator("#q")).to_have_value("🙂 चाँद ki raat")
    page.go_back()
    expect(page.locator("#q")).to_have_value("🙂 chand ki raat")


def test_a_run_of_typing_is_one_step_back(visit, url):
    page = visit(url)
    for query in ("doctor", "brishti"):
        page.locator("#q").select_text()
        page.keyboard.type(query, delay=120)
        page.keyboard.press("Enter")
    expect(first(page)).to_contain_text("বৃষ্টি")
    page.go_back()
    expect(page.locator("#q")).to_have_value("doctor")
    expect(page.locator("#hits")).not_to_contain_text("বৃষ্টি")
    page.go_back()
    expect(page.locator("#welcome")).to_be_visible()
    page.go_forward()
    expect(page).to_have_title("doctor · lipisearch")


def test_filters_and_more_results(visit, url):
    page = visit(f"{url}/?q=hai")
    page.get_by_role("button", name="More results").click()
    expect(page.locator("#hits > li")).to_have_count(20)
    expect(page.locator("#hits > li > a").nth(10)).to_be_focused()
    page.get_by_role("button", name="देवनागरी").click()
    expect(page.locator("#hits")).not_to_contain_text("Roman")
    page.get_by_text("More filters").click()
    page.get_by_label("Field").select_option("kind")
    page.get_by_label("Value").fill("verse")
    page.keyboard.press("Enter")
    expect(page.locator("#filters [aria-pressed=true]")).to_have_count(2)
    shared = visit(page.url)
    for each in (page, shared):
        expect(each.locator("#filters [aria-pressed=true]")).to_have_count(2)
        expect(first(each)).to_contain_text("verse")
        expect(each.locator("#hits .about", has_not_text="verse")).to_have_count(0)


def test_a_document_by_keyboard_in_each_script(visit, url):
    page = visit(f"{url}/?q=thandi chai ke do pyale&filter=script:devanagari")
    expect(first(page)).to_contain_text("चाँद की रात")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#text mark")).to_have_text("ठंडी चाय के दो प्याले लिए बैठे हैं")
    for key in ("Shift+Tab", "Shift+Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#text mark")).to_contain_text("ke do")
    shared = visit(page.url, color_scheme="dark")
    expect(shared.locator("#text mark")).to_contain_text("ke do")
    page.keyboard.press("Escape")
    expect(first(page).locator("> a")).to_be_focused()
    expect(page).not_to_have_url(shared.url)
    page.keyboard.press("/")
    expect(page.locator("#q")).to_be_focused()
    page.go_forward()
    expect(page.locator("#document")).to_be_visible()
    page.go_back()
    expect(page.locator("#document")).to_be_hidden()


def test_on_a_phone_in_the_dark(visit, url):
    phone = {"viewport": {"width": 340, "height": 700}, "is_mobile": True, "has_touch": True}
    listing, page = (
        visit(f"{url}/?q=brishti bheja bik", color_scheme="dark", **phone) for _ in "12"
    )
    first(page).locator("a").first.tap()
    page.get_by_role("button", name="Native script").tap()
    expect(page.locator("#text")).to_contain_text("বৃষ্টি")
    for each in (listing, page):
        assert each.evaluate("document.documentElement.scrollWidth") <= 340
    paper = listing.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    assert max(map(int, paper[4:-1].split(","))) < 50


def test_documents_and_queries_stay_text(visit, serving, tmp_path):
    text = f"{MARKUP}\n🙂🙂 neeli patang {MARKUP}"
    record = {"id": f"../{MARKUP}&#", "title": MARKUP, "text": text, "<b>x</b>": MARKUP}
    Index.create(tmp_path).add([record])
    with serving("serve", "--index", tmp_path) as url:
        page = visit(url)
        page.locator("#q").fill("patang")
        expect(first(page).locator(".line mark")).to_have_text(["patang"])
        page.locator("#q").fill(MARKUP)
        page.keyboard.press("Enter")
        expect(page.locator("#reading")).to_contain_text("onerror")
        first(page).locator("> a").click()
        expect(page.locator("#title")).to_have_text(MARKUP)
        expect(page.locator("#facts")).to_contain_text("<b>x</b>")
        expect(page.locator("main img, main script, dialog img, dialog b")).to_have_count(0)
        assert page.evaluate("window.ran") is None
        page.keyboard.press("Escape")
    page.locator("#q").fill("dil")
    expect(page.locator("#status")).to_have_text("The server cannot be reached.")


def test_mistakes_in_a_link_are_shown(visit, url):
    page = visit(f"{url}/?q=dil&filter=poet:rafi&doc=nothing&n=x&view=y")
    expect(page.locator("#note")).to_contain_text("no document has the id")
    page.get_by_label("Close").click()
    expect(page.locator("#status")).to_contain_text("'poet'")
    page.get_by_role("button", name="poet:rafi").click()
    expect(first(page)).to_be_visible()


def test_the_api_can_be_tried_from_its_docs(visit, url):
    page = visit(f"{url}/docs")
    page.get_by_label("q", exact=True).first.fill("chand ki raat")
    page.keyboard.press("Enter")
    expect(page.locator("pre").first).to_contain_text("hi-verse-01")
