from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from lipisearch.derom.translit.lexicon_builder import build_lexicon, keyed, words_of


@given(st.dictionaries(st.text("abc", min_size=1, max_size=5), st.floats(1e-7, 1), min_size=1))
def test_a_stored_lexicon_regains_each_prefix_s_lowest_cost(frequencies):
    pairs = keyed(Counter([("x", min(frequencies))]))
    lexicon = build_lexicon("abc", frequencies, pairs, Counter(), {}).stored().completed()
    costs = dict(zip(words_of(lexicon), lexicon.costs.tolist(), strict=True))
    expected = [min(c for word, c in costs.items() if word.startswith(prefix)) for prefix in costs]
    assert lexicon.best_costs.tolist() == expected
