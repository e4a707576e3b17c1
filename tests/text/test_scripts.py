"""The scripts' tables: encodings, letters, variants and stems. The words are model-written."""

import re
import unicodedata
from itertools import groupby, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.indexer.analysis.terms import GRAM_FOLD, SKELETON_FOLD, SOUND_FOLD
from lipisearch.text import normalization
from lipisearch.text.letters import NAMES, letters_of
from lipisearch.text.normalization import (
    alternations,
    normalized,
    plain_native,
    plain_word,
    variant_keys,
)
from lipisearch.text.scripts import SCRIPTS, script_of, scripts_in
from lipisearch.text.stems import native_stems
from lipisearch.text.tokens import WORD

CHARACTERS = {
    name: [x for x in re.findall(f"[{script.characters}]", every) if x.isprintable()]
    for every in ["".join(map(chr, range(0x600, 0x10000)))]
    for name, script in SCRIPTS.items()
}
RULES = {
    name: sorted(set(CHARACTERS[name]) & set(f"{x.respell}{x.look_alikes}{x.variants}{x.letters}"))
    for name, x in SCRIPTS.items()
}


def folded(words, fold):
    runs = (groupby(letters.translate(fold.tobytes())) for letters in letters_of(words))
    return {bytes(letter for letter, _ in run if letter) for run in runs}


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        ("അവന്\u200d", "അവൻ"),
        ("അവള്\u200dക്ക്", "അവൾക്ക്"),
        ("എന്\u200dറെ", "എന്റെ"),
        ("എൻ്റെ", "എന്റെ"),
        ("സ\u0d4cന്ദര്യം", "സ\u0d57ന്ദര്യം"),
        ("ദ\u0d46\u0d46വം", "ദൈവം"),
        ("അവ൪", "അവർ"),
        ("ದು:ಖ", "ದುಃಖ"),
        ("ಚ೦ದ್ರ", "ಚಂದ್ರ"),
        ("అ౦దం", "అందం"),
        ("ਅ\u0a3eਪ", "ਆਪ"),
        ("ੲ\u0a3fਕ", "ਇਕ"),
        ("ਕ\u0a71\u0a41ਤਾ", "ਕੁੱਤਾ"),
        ("\u0a36ਾਮ", "ਸ\u0a3cਾਮ"),
        ("અ\u0abeજ", "આજ"),
        ("அவ\u0bbe\u0bcd", "அவர்"),
        ("ଅ\u0b3eଜି", "ଆଜି"),
        ("वार्\u200dया", "वाऱ्या"),
        ("\u0643تاب", "کتاب"),
        ("زندگ\u064a", "زندگی"),
        ("\u0647م", "ہم"),
        ("د\u0650ل", "دل"),
        ("محب\u0651ت", "محبت"),
        ("کت\u0640\u0640اب", "کتاب"),
        ("\ufb90\ufe98\ufe8e\ufe8f", "کتاب"),
        ("ہو\u06d3", "ہوئے"),
        ("کو\u06cc\u0654ی", "کوئی"),
    ],
)
def test_a_word_has_one_encoding(typed, usual):
    assert WORD.findall(typed) == [typed]
    assert plain_native(typed) == plain_word(typed) == usual
    assert letters_of([typed]) == letters_of([usual])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("دل، جاں۔کیا؟ ۱۹۴۷ء", ["دل", "جاں", "کیا", "۱۹۴۷", "ء"]),
        ("ಪದ೦೧ ೧೦", ["ಪದ", "೦೧", "೧೦"]),
        ("ਰਹਾਉ॥੧॥ੴ", ["ਰਹਾਉ", "੧", "ੴ"]),
        ("ஆண்:வா தமிழ்ಕನ್ನಡ", ["ஆண்", "வா", "தமிழ்", "ಕನ್ನಡ"]),
    ],
)
def test_words(text, words):
    assert WORD.findall(text) == words


def test_a_number_has_the_same_letters_in_all_digits():
    assert (
        len(set(letters_of(["47", "४७", "੪੭", "૪૭", "୪୭", "௪௭", "౪౭", "೪೭", "൪൭", "۴۷", "٤٧"])))
        == 1
    )


@pytest.mark.parametrize("name", sorted(SCRIPTS.keys() - {"arabic", "bengali", "devanagari"}))
def test_a_syllable_has_the_letters_of_its_namesake_in_devanagari(name):
    """Unicode's names are the oracle. Odia speaks its ya as j, and Tamil its ca mostly as s."""
    ka, compared = unicodedata.lookup(f"{name} letter ka"), 0
    for character in CHARACTERS[name]:
        own = unicodedata.name(character).removeprefix(name.upper()).strip()
        sound = r"(LETTER|VOWEL SIGN) (?!VOCALIC L|YYA|RRA|RHA|FA)\w+( R)?"
        if re.fullmatch(sound, own) and character not in "ଯச":
            try:
                namesake = unicodedata.lookup(f"DEVANAGARI {own}")
            except KeyError:
                continue
            pair = [character, namesake] if "LETTER" in own else [ka + character, "क" + namesake]
            assert len(set(letters_of(pair))) == 1, own
            compared += 1
    assert compared > 30


@pytest.mark.parametrize(
    ("word", "letters"),
    [
        ("ਪੰਜਾਬ", "p n j aa b"),
        ("ਨਾਮੁ", "n aa m"),
        ("ਪੜ੍ਹ", "p ddh"),
        ("ಕೋಗಿಲೆ", "k o g i l e"),
        ("ಕೈ", "k ai"),
        ("అందం", "a n d m"),
        ("എന്റെ", "e n tt e"),
        ("അവൾ", "a v l"),
        ("வெற்றி", "v e tt r i"),
        ("நன்றி", "n n dd r i"),
        ("தங்கம்", "t n g m"),
        ("ஃபோன்", "ph o n"),
        ("ଓଡ଼ିଆ", "o dd i aa"),
        ("অসমীয়া", "a s m ii y aa"),
        ("آنکھ", "aa n kh"),
        ("ہاں", "h aa nasal"),
        ("دیوار", "d e v aa r"),
        ("زمانہ", "j m aa n aa"),
        ("فوراً", "ph o r n"),
        ("کوئی", "k o ii"),
    ],
)
def test_canonical_letters(word, letters):
    assert " ".join(NAMES[letter] for letter in letters_of([word])[0]) == letters


@pytest.mark.parametrize(
    "words",
    [
        "संगीत સંગીત ਸੰਗੀਤ ସଂଗୀତ ಸಂಗೀತ సంగీత സംഗീത சங்கீத",
        "कृष्ण કૃષ્ણ କୃଷ୍ଣ ಕೃಷ್ಣ కృష్ణ കൃഷ്ണ কৃষ্ণ",
        "आनंद આનંદ ਆਨੰਦ ଆନନ୍ଦ ಆನಂದ ఆనంద ആനന്ദ ஆனந்த آنند",
        "दुनिया ਦੁਨੀਆ દુનિયા",
        "दोस्ती دوستی",
        "ख़्वाबों خوابوں",
        "ये یہ",
        "लिए لیے لئے",
        "हुआ ہوا",
    ],
)
def test_one_word_has_the_same_grams_in_each_script(words):
    assert len(folded(words.split(), GRAM_FOLD)) == 1


@pytest.mark.parametrize("words", ["मोहब्बत محبت", "ज़िंदगी زندگی", "इश्क़ عشق", "मुसाफ़िर مسافر"])
def test_urdu_has_the_skeletons_of_hindi(words):
    assert len(folded(words.split(), SKELETON_FOLD)) == 1


VARIANTS = [
    "ਪੱਕਾ ਪਕਾ",
    "ਮੁੰਡਾ ਮੁਂਡਾ",
    "ਜ਼ੋਰ ਜੋਰ",
    "આનંદ આનન્દ",
    "ಚಂದ್ರ ಚನ್ದ್ರ",
    "సంతోషం సన్తోషమ్",
    "ആണ് ആണു്",
    "നന്മ നൻമ",
    "നൽകി നല്കി",
    "പാർട്ടി പാർടി",
    "ஃபோன் போன்",
    "वाऱ्या वार्या",
    "ॲप ऍप",
    "ৰাতি রাতি",
    "لیے لئے",
    "علما علماء",
    "ہے ھے",
    "اعلیٰ اعلی",
    "أحمد احمد",
    "فوراً فورا",
    "അദ്ധ്യാപകൻ അധ്യാപകൻ",
    "ડૉક્ટર ડોક્ટર",
]


def test_variants_share_a_key_that_no_other_word_has():
    others = ["അവൻ", "അവന്", "பல்", "பள்", "கரை", "கறை", "ماں", "مان", "کھا", "کہا", "ਦਿਨ", "ਦੀਨ"]
    keys = [set(variant_keys(row.split())) for row in VARIANTS + others]
    assert [row for row, own in zip(VARIANTS, keys, strict=False) if len(own) > 1] == []
    assert len(set.union(*keys)) == len(keys)


@pytest.mark.parametrize("row", VARIANTS)
def test_a_phrase_can_reach_each_variant_by_its_sound(row):
    for typed, written in permutations(row.split()):
        assert folded([written], SOUND_FOLD) <= folded([typed, *alternations(typed)], SOUND_FOLD)


@pytest.mark.parametrize(
    ("lang", "forms", "other"),
    [
        ("gu", "છોકરો છોકરાઓ છોકરાને છોકરાઓમાંથી", "છોડ"),
        ("kn", "ಪುಸ್ತಕ ಪುಸ್ತಕಗಳು ಪುಸ್ತಕದಲ್ಲಿ ಪುಸ್ತಕವನ್ನು", "ಪುಷ್ಪ"),
        ("ml", "പുസ്തകം പുസ്തകങ്ങൾ പുസ്തകത്തിൽ പുസ്തകങ്ങളുടെ", "പുഷ്പം"),
        ("mr", "पुस्तक पुस्तकाचा पुस्तकांमध्ये पुस्तकात", "पुष्प"),
        ("pa", "ਕਿਤਾਬ ਕਿਤਾਬਾਂ ਕਿਤਾਬੋਂ", "ਕਿਰਤ"),
        ("ta", "புத்தகம் புத்தகங்கள் புத்தகத்தில்", "புத்தர்"),
        ("te", "పుస్తకం పుస్తకాలు పుస్తకంలో పుస్తకానికి", "పుష్పం"),
        ("ur", "کتاب کتابیں کتابوں", "کاتب"),
    ],
)
def test_the_forms_of_a_word_share_a_stem(lang, forms, other):
    stems = native_stems(forms.split(), lang)
    assert len(folded(stems, SOUND_FOLD)) == 1
    assert len(folded([*stems, *native_stems([other], lang)], SOUND_FOLD)) == 2


def test_a_language_stems_only_its_own_script():
    words = ["पुस्तकाचा", "ਕਿਤਾਬਾਂ", "ଓଡ଼ିଆ"]
    assert native_stems(words, "ta") == native_stems(words) != native_stems(words, "mr")
    assert native_stems(words, "mr")[1:] == native_stems(words)[1:]


WORDS = st.sampled_from(sorted(RULES)).flatmap(
    lambda name: st.lists(st.text(RULES[name], min_size=1, max_size=4), min_size=2, max_size=20)
)


@given(WORDS, WORDS)
def test_no_rule_looks_past_its_own_word(some, more):
    words = some + more
    assert normalized("NFC", words) == list(map(plain_native, words))
    assert all(map(plain_native, words))
    assert letters_of(words) == [letters_of([word])[0] for word in words]
    assert variant_keys(words) == [variant_keys([word])[0] for word in words]
    assert {script.name for script in scripts_in(" ".join(words))} == set(map(script_of, words))


def test_a_text_pays_only_for_the_rules_of_its_scripts():
    normalization._rules.cache_clear()
    variant_keys(["ज़िंदगी", "বৃষ্টি", "rain"])
    assert normalization._rules.cache_info().currsize == 2
