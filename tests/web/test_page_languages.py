"""The page in Chromium, in all the languages, of which Urdu runs from right to left."""

import pytest
from playwright.sync_api import expect

from lipisearch import Index, index_files
from lipisearch.cli.demo import COLLECTIONS
from lipisearch.indexer.analysis.detection import LABELS, SCRIPTS
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.scripts import SCRIPTS as NATIVE_SCRIPTS

pytest_plugins = ["web_fixtures"]
PHONE = {"viewport": {"width": 340, "height": 700}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def url(browser, serving, tmp_path_factory):
    index_files([x / "docs.jsonl" for x in COLLECTIONS], folder := tmp_path_factory.mktemp("all"))
    with serving("serve", "--index", folder) as address:
        yield address


def lefts(locator):
    return [each.bounding_box()["x"] for each in locator.all()]


def test_the_page_knows_every_script_and_language(visit, url):
    known = visit(url).evaluate("import('./static/languages.js').then((x) => ({ ...x }))")
    assert set(known["SCRIPTS"]) == set(SCRIPTS) and set(known["LANGUAGES"]) == set(LABELS)
    for code, language in LANGUAGES.items():
        listed = known["LANGUAGES"][code]
        assert (listed["name"], listed["script"]) == (language.name, language.scripts[0])
        assert language.writes(listed["example"][1])
    for name, script in NATIVE_SCRIPTS.items():
        assert script.language in (None, known["SCRIPTS"][name]["language"])


def test_an_urdu_query_and_its_hit_run_from_right_to_left(visit, url):
    page = visit(f"{url}/?filter=script:arabic")
    page.locator("#q").fill("چائے کی دو پیالیاں")
    marks = page.locator("#hits .line").first.locator("mark")
    expect(marks).to_have_text(["چائے", "کی", "دو", "پیالیاں"])
    expect(page.locator("#q")).to_have_css("direction", "rtl")
    for words in (marks, page.locator("#reading .typed")):
        assert len(found := lefts(words)) == 4 and found == sorted(found, reverse=True)
    expect(page.locator("#hits h2").first).to_have_attribute("lang", "ur")
    page.locator("#q").fill("chai")
    expect(page.locator("#q")).to_have_css("direction", "ltr")


def test_each_line_has_the_direction_of_most_of_its_words(visit, url):
    page = visit(f"{url}/?q=پرانی کتابیں&doc=ur-post-01")
    expect(page.locator("#text mark")).to_have_text("کیا آپ کے پاس پرانی کتابیں ہیں؟")
    lines = page.locator("#text .own-line")
    expect(lines.first).to_contain_text("WhatsApp")
    assert [x.get_attribute("dir") for x in lines.all()] == ["rtl", "rtl", "ltr"]
    page.get_by_role("dialog").get_by_role("button", name="Roman").click()
    expect(page.locator("#text")).to_have_attribute("lang", "ur-Latn")
    expect(page.locator("#text")).to_have_css("direction", "ltr")


@pytest.mark.parametrize("code", ["mr", "ta", "ur"])
def test_a_roman_song_is_shown_in_a_chosen_language(visit, url, code):
    page = visit(f"{url}/?doc={code}-verse-02&view=native&lang=bn")
    expect(page.locator("#text")).to_have_attribute("lang", "bn")
    page.locator("#lang").select_option(label=LANGUAGES[code].name)
    expect(page.locator("#text")).to_have_attribute("lang", code)


def test_rare_scripts_and_languages_are_folded_away(visit, url):
    page = visit(url, **PHONE)
    expect(page.locator("#filters button")).to_have_count(8)
    page.get_by_role("button", name="more scripts").tap()
    expect(page.get_by_role("button", name="Fewer scripts")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.get_by_role("button", name="தமிழ்").tap()
    expect(page.locator("#hits .line")).to_have_count(2)
    expect(page.locator("#hits .line[lang=ta]")).to_have_count(2)
    expect(page.locator("#filters button")).to_have_count(9)


def test_the_advice_is_in_the_index_s_languages(visit, served, tmp_path):
    (index := Index.create(tmp_path)).add([{"id": "1", "text": "ஜன்னல் ஓரம் மழை"}])
    page = visit(served(index))
    expect(page.locator("#advice")).to_contain_text("Type Tamil or English, in any script. mazhai")
    expect(page.locator("#scripts")).to_have_text("லிபி · lipi")
