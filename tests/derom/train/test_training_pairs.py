"""Which pairs are trained on: no test word may leak in. This needs neither torch nor KenLM."""

from lipisearch.derom import modelfiles
from lipisearch.derom.train.data.corpus import STYLES, Corpus, sample_words
from lipisearch.derom.train.translit.known_pairs import known_pairs
from lipisearch.derom.translit.modelset import ModelSet
from lipisearch.text.languages import LANGUAGES


def test_held_out_words_stay_out_except_common_ones_in_the_lexicon(data):
    corpus = Corpus(data, LANGUAGES["hi"])
    corpus.frequencies = dict.fromkeys(["घर", "नदी", "मेरा"], 0.1)
    trained = {native for style in STYLES for _, native in corpus.pairs(style)}
    models = ModelSet(modelfiles.BUNDLED / "hi")
    known = known_pairs(corpus, models.channel, models.alphabet)
    listed = {native for pairs in known for _, native in pairs}
    assert "घर" in trained and not trained & {"नदी", "मेरा"}
    assert "मेरा" in listed and "नदी" not in listed


def test_made_up_words_are_never_held_out_ones():
    words = set(sample_words({"abcd": 1, "xbcy": 1, "held": 1}, {"held", "abcy"}, 200, 1))
    assert words == {"abcd", "xbcy", "xbcd"}
