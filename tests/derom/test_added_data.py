"""Languages, scripts and letters that are added as data alone, to a copy of the package."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lipisearch
from lipisearch.text.letters import NAMES

PROBE = """
import json
from lipisearch import Analyzer, romanize
from lipisearch.derom.confusions import load_confusions
from lipisearch.derom.fingerprints import language_fingerprint, shared_fingerprint
from lipisearch.text.letters import letters_of

texts = ["किताबें पढ़ो", "আমাদের গানগুলো", "mera नाम kya hai", "amar sonar bangla", "the door"]
print(json.dumps({
    "terms": Analyzer().many(texts),
    "roman": list(map(romanize, texts)),
    "letters": [list(x) for x in letters_of(["কমল", "कमल", "କମଳ"])],
    "languages": [language_fingerprint(code) for code in ("bn", "hi")],
    "shared": shared_fingerprint(),
    "gaps": load_confusions("hi").gaps.tolist(),
}))
"""


def probe(folder):
    command = [sys.executable, "-c", PROBE]
    return json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)


@pytest.fixture(scope="module")
def before():
    return probe(Path(lipisearch.__file__).parents[1])


@pytest.fixture
def package(tmp_path, before):
    return shutil.copytree(Path(lipisearch.__file__).parent, tmp_path / "lipisearch")


def test_more_languages_in_the_same_scripts_change_nothing(package, before):
    for code, script, like in [("as", "bengali", "bn"), ("ne", "devanagari", "hi")]:
        rules = f'name = "{code}"\nscripts = ["{script}"]\ninflections = ["র"]\nhead_start = -0.1'
        (package / f"text/languages/{code}.toml").write_text(rules, encoding="utf-8")
        shutil.copytree(package / "derom/models" / like, package / "derom/models" / code)
    assert probe(package.parent) == before


def test_a_new_script_with_a_new_letter_keeps_the_old_numbers(package, before):
    with (package / "text/letters.toml").open("a", encoding="utf-8") as file:
        file.write(f"ll = {len(NAMES)}\n")
    rules = "characters = '\\u0B00-\\u0B63'\n[letters]\nk = 'କ'\nm = 'ମ'\nll = 'ଳ'"
    (package / "text/scripts/oriya.toml").write_text(rules, encoding="utf-8")
    after = probe(package.parent)
    assert after.pop("letters") == [[32, 35, 34], [32, 35, 34], [32, 35, len(NAMES)]]
    assert after.pop("shared") != before["shared"]
    assert after == {key: before[key] for key in after}
