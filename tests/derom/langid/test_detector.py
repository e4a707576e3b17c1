import shutil

import numpy as np
import pytest

from lipisearch.derom import modelfiles
from lipisearch.derom.langid.detector import Detector, load_detector, trained_languages

LINES = {
    "bn": "amader barite aaj anek lok esheche tai ami byasto",
    "gu": "aaje amara ghare ghana loko aavya chhe etle hu kaam ma chhu",
    "hi": "aaj hamare ghar bahut log aaye hain isliye main vyast hoon",
    "kn": "ivattu namma manege tumba janaru bandiddare adakke nanage kelasa ide",
    "ml": "innu njangalude veettil orupadu aalukal vannittundu athukondu thirakkanu",
    "mr": "aaj amchya ghari khup lok aale aahet mhanun mala kaam aahe",
    "pa": "ajj saade ghar vich bahut lok aaye han is layi mainu ohna naal rehna painda",
    "ta": "indru engal veettukku niraiya per vanthirukkiraargal athanaal enakku velai irukkirathu",
    "te": "eeroju maa intiki chaala mandi vachcharu anduke naaku pani undi",
    "ur": "hukoomat ne is silsile mein mazeed iqdamat ka elaan kya hai taham awam mutmain nahi",
}
"""Model-written."""


@pytest.mark.parametrize("code", trained_languages())
def test_a_roman_line_is_detected(code):
    assert load_detector().languages([LINES[code]]) == [code]


def test_english_and_lines_without_words_are_taken_for_hindi():
    lines = ["the weather is fine today", "", "42 :)", "https://example.org/amader/barite"]
    assert load_detector().languages(lines) == ["hi"] * 4
    assert load_detector().languages([]) == []
    *indic, english = load_detector().scores(lines[:1])[0]
    assert english > max(indic)


def test_a_native_word_counts_for_the_languages_of_its_script():
    bn, hi, en = load_detector(("bn", "hi")).scores(["আমার", "मेरा"]).T
    assert bn[0] > max(hi[0], en[0]) + 3 and hi[1] > max(bn[1], en[1]) + 3


def test_a_line_is_scored_without_regard_to_the_others():
    lines = [*LINES.values(), "आज हमारे घर", ""]
    alone = np.vstack([load_detector().scores([line]) for line in lines])
    assert np.allclose(load_detector().scores(lines), alone)


def test_only_the_files_of_the_chosen_languages_are_read(tmp_path):
    (tmp_path / "bn").mkdir()
    shutil.copyfile(modelfiles.BUNDLED / "bn/detector.npz", tmp_path / "bn/detector.npz")
    assert trained_languages(tmp_path) == ("bn",)
    found = Detector(tmp_path, ["bn"]).scores([LINES["bn"]])
    assert np.array_equal(found, load_detector(("bn",)).scores([LINES["bn"]]))
