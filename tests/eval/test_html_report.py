"""The experiment's HTML report."""

import json
import logging
import subprocess
import sys
from importlib import metadata

import pytest

from lipisearch import experiment

pytest_plugins = ["web_fixtures"]
TEXTS = {"heart": "dil ki baat", "night": "चाँद की रात", "rain": "baarish ka mausam"}
LOST = [f"lost-{number}" for number in range(12)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Topics named `lost` have a judgment that no system can meet."""
    folder = tmp_path_factory.mktemp("report")
    topics = {"1": "dil ki baat", "2": "chand ki raat", "unjudged": "dil"}
    topics |= dict.fromkeys(LOST, "chand")
    qrels = ["1 0 heart 1", "1 0 gone 1", "2 0 night 1", "absent 0 heart 1"]
    contents = {
        "docs.jsonl": [json.dumps({"id": name, "text": text}) for name, text in TEXTS.items()],
        "topics.tsv": [f"{qid}\t{query}" for qid, query in topics.items()],
        "qrels.txt": qrels + [f"{qid} 0 rain 1" for qid in LOST],
        "my.run": ["1 Q0 rain 1 2 x", "1 Q0 heart 2 1 x"],
    }
    for name, lines in contents.items():
        (folder / name).write_text("\n".join(lines), encoding="utf-8")
    return [str(folder / name) for name in contents]


@pytest.fixture
def page(browser):
    return browser.new_page(viewport={"width": 375, "height": 700})


def opened_rows(page, summary):
    details = page.locator("details", has=page.locator("summary", has_text=summary)).first
    if details.get_attribute("open") is None:
        details.locator("summary").click()
    return [row.inner_text().split("\t") for row in details.get_by_role("row").all()[1:]]


def test_failed_topics_what_was_run_and_warnings(page, files):
    *inputs, run = files
    page.set_content(experiment(*inputs, [run, "default,k1=2"], k=50).html())

    terms, values = (page.locator(tag).all_inner_texts() for tag in ("dt", "dd"))
    assert dict(zip(terms, values, strict=True)) == {
        "Version": f"lipisearch {metadata.version('lipisearch')}",
        "Collection": f"{inputs[0]}: 3 documents",
        "Topics": f"{inputs[1]}: 15 topics, searched by title",
        "Qrels": f"{inputs[2]}: 15 judgments for 14 topics",
        f"System {run}": f"the run in {run}",
        "System default,k1=2": "preset default, BM25(k1=2.0, b=0.65), with alignment, "
        "up to 50 hits a topic",
    }
    warnings = page.locator(".warnings").inner_text()
    assert "not among the topics: absent" in warnings and "such as 'gone'" in warnings
    assert "default,k1=2: topics without judgments are left out: unjudged" in warnings

    assert opened_rows(page, "12 topics") == [[qid, "chand", "rain"] for qid in LOST]
    worst = opened_rows(page, "default,k1=2: 13 topics below 1, 12 at 0")
    assert (len(worst), worst[0]) == (10, ["lost-0", "chand", "0.000", "not found", "rain"])
    page.get_by_text("the hashes of the inputs").click()
    assert json.loads(page.locator("pre").inner_text())["k"] == 50
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_one_system_has_its_worst_topics_too(page, files):
    topics, qrels = {"1": "dil", "2": "raat"}, {"1": {"heart": 1}, "2": {"night": 1}}
    run = {"1": {"rain": 3.0, "night": 2.0, "heart": 1.0}}
    page.set_content(experiment(files[0], topics, qrels, {"mine": run}).html("MRR"))
    assert opened_rows(page, "mine") == [
        ["2", "raat", "0.000", "no hits", "night"],
        ["1", "dil", "0.333", "rank 3", "heart"],
    ]


def test_recorded_warnings_are_still_shown(files, caplog):
    *inputs, run = files
    with caplog.at_level(logging.WARNING):
        assert experiment(*inputs, [run]).warnings == caplog.messages
    code = f"import lipisearch; lipisearch.experiment(*{inputs!r}, [{run!r}])"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stderr.splitlines() == caplog.messages and len(caplog.messages) == 3
