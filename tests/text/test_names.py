import pytest

from lipisearch.text.names import name_keys, name_sounds

ONE_NAME = [
    "Kishore | Kishor | KISHORE | किशोर",
    "O. P. Nayyar | OP Nayyar | O P Nayar | O.P.Nayyar",
    "Shankar-Jaikishan | Shankar Jaikishan | शंकर जयकिशन",
    "Mohammed Rafi | Mohd. Rafi | Muhammad Rafi | मोहम्मद रफ़ी",
    "Manna Dey | Manna De | मन्ना डे",
    "Raj Kumar | Rajkumar | Raaj Kumar | राज कुमार",
    "D'Souza | dsouza",
    "Laxmi | Lakshmi | लक्ष्मी",
    "Aandhi | Andhi | आँधी",
    "Shailendra | शैलेन्द्र | शैलेंद्र",
    "Anand | आनंद",
    "Hasrat | हसरत",
    "Kamal | कमल | કમલ | ਕਮਲ | கமல் | കമൽ | کمل",
    "Kamla | कमला",
    "Purandara Dasa | ಪುರಂದರ ದಾಸ | పురందర దాస",
    "Sukumar Ray | Sukumar Roy | সুকুমার রায়",
    "Rabindranath Tagore | রবীন্দ্রনাথ ঠাকুর | रवीन्द्रनाथ ठाकुर",
    "Sunil Ganguly | সুনীল গঙ্গোপাধ্যায়",
    "No. 44 | no ४४",
    "Gulzar | Gulzaar | गुलज़ार",
    "Shraddha | Shradha | श्रद्धा",
    "Dhoom 4 | Dhoom IV",
    "北京",
]
OTHERS = [
    *("Rocky", "Rocky II", "Rocky III", "Funk", "Punk", "Dhoom", "Dum", "Raaz", "1.5 kg", "15 kg"),
    *("Amit Kumar", "Amita Kumar", "Pixel 8", "Pixel 8a"),
    "Anaadi",
    "Amar",
    "Amir",
    "Raj",
    "Raja",
    "Raj Kumari",
    "S D Burman",
    "R D Burman",
    "南京",
]


@pytest.mark.parametrize("spellings", ONE_NAME)
def test_spellings_of_a_name_share_a_key(spellings):
    assert len(set(name_keys(spellings.split(" | ")))) == 1


def test_other_names_have_other_keys():
    names = [row.split(" | ")[0] for row in ONE_NAME] + OTHERS + ["No. 4", "1 2", "12"]
    assert len(set(name_keys(names))) == len(names)


def test_a_key_does_not_depend_on_the_other_names():
    names = [*" | ".join(ONE_NAME).split(" | "), "", "?", "a\nb", "👍", "ं", "x" * 500]
    assert name_keys(names) == [name_keys([name])[0] for name in names]
    assert name_sounds(names) == [name_sounds([name])[0] for name in names]
    assert name_keys([]) == []
    assert name_keys(["?", ""]) == [b"", b""]
