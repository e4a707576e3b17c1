"""The page in Chromium, over an index on OpenSearch that changes under it."""

import re

from playwright.sync_api import expect

from lipisearch import Index, index_files
from lipisearch.cli.demo import SAMPLE

pytest_plugins = ["web_fixtures"]
TREE = {"id": "tree", "text": "गुलमोहर कभी नहीं खिला", "poet": "Gumnaam", "script": "Kaithi"}


def test_the_page_follows_the_cluster(url, visit, served, hold, compose):
    index_files([SAMPLE / "docs.jsonl"], url, shards=2, replicas=0)
    index = Index.open(url)
    page = visit(served(index))
    box, cards, status = (page.locator(x) for x in ("#q", "#hits > li", "#status"))
    compose(page, "gulmohar")
    compose(page, "गुलमोहर", commit=True)
    expect(status).to_contain_text("Nothing found")
    index.add([TREE])
    box.press("Enter")
    expect(cards).to_contain_text([TREE["text"]])
    expect(page.locator("#count")).to_contain_text("101 documents")
    expect(page.locator("#field option", has_text="poet")).to_have_count(1)

    box.fill("script:klingon ")
    expect(status).to_contain_text("unknown script 'klingon'")
    box.fill("script:kaithi gulmohar kabi")
    page.get_by_label("Search for कभी in place of kabi").click()
    expect(box).to_have_value("script:kaithi gulmohar कभी ")
    page.keyboard.press("ArrowDown")
    expect(cards.locator("a[data-id]")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#text mark")).to_have_text(TREE["text"])
    index.add([TREE | {"text": "गुलमोहर आज खिला"}])
    page.locator("#views").get_by_role("button", name="Roman").click()
    expect(page.locator("#text")).to_contain_text("aaj khila")
    index.delete(["tree"])
    page.get_by_role("button", name="Original").click()
    expect(page.locator("#note")).to_contain_text("This document is gone")
    expect(page.locator("#count")).to_contain_text("100 documents")
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("doc="))

    box.fill("hai")
    expect(cards).to_have_count(10)
    held = hold(page, "search")
    page.locator("#more").click()
    held.next().abort()
    expect(page.locator("#more-status")).to_have_text("The server cannot be reached.")
    expect(cards).to_have_count(10)
    held.end()
    page.locator("#more").click()
    best = index.search("hai", 20, prefix=True, collapse=True)
    expect(page.locator("#hits > li > a > .line")).to_have_text([hit.snippet for hit in best])

    box.fill("")
    page.get_by_label("Lalten Toli, 9 results").check()
    expect(status).to_have_text("9 results")
    page.get_by_label("Order").select_option("-plays")
    expect(cards.first).to_contain_text("पहली बारिश")
    cards.first.get_by_role("link", name="चौबारा").click()
    expect(status).to_have_text("6 results")
    cards.first.locator("> a").click()
    expect(page.locator("#similar a").first).to_be_visible()
