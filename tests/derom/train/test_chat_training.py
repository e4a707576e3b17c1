import pytest

from lipisearch.derom.train.data.posts import read_translated

chat = pytest.importorskip("lipisearch.derom.train.decode.chat")


def test_haste_drops_vowels_before_it_drops_anything_else():
    forms = chat.shortenings("nahin", "नहीं", 1e-6)
    assert max(forms, key=forms.get) == "nhi" and forms["nhin"] > forms["ni"] > forms["n"]
    assert all(form.startswith("n") for form in forms) and sum(forms.values()) < 1
    assert chat.shortenings("nahin", "नहीं", 0.05).keys() == {
        x for x, p in forms.items() if p >= 0.05
    }
    assert "q" in chat.shortenings("kyun", "क्यों", 0.01) and "di" not in chat.shortenings(
        "din", "दिन", 1e-6
    )


def test_the_english_side_shows_which_words_are_english(tmp_path):
    rows = [f"Set alarm {i}\talarm {'k' * i} laga do" for i in range(1, 9)]
    rows += ["What do I have\tkya hai bata do", "Play what do you mean\twhat do you mean bajao"]
    (tmp_path / "pairs.tsv").write_text("\n".join(rows))
    sides = read_translated(tmp_path, ["pairs.tsv"], "hi")
    found = {post[-2][0]: [label for _, label in post] for side in sides for post in side}
    assert found["laga"] == ["en", "hi", "hi", "hi"]
    assert found["bata"] == ["hi", "hi", "hi", ""]
    assert found["mean"] == ["en", "en", "en", "en", "hi"]
