import pytest

from lipisearch import Index

SONGS = [
    ("चाँद की रात", "चाँद की रात आई\nतारों ने गीत गाया", "Mohammed Rafi", "Safar", 1961, 900),
    ("रात का सफ़र", "रात भर चलते रहे\nचाँद की छाँव में", "Mohd Rafi, Lata", "Safar", 1961, 50),
    ("दिल की बात", "दिल की बात कहो\nआँखों से सुनो", "मोहम्मद रफ़ी", "Naya Ghar", 1972, 70_000),
    ("सुबह की धूप", "सुबह की धूप खिली\nपंछी उड़ चले", "Kishore Kumar", "Naya Ghar", 1972, 3),
    ("नदी की धार", "नदी की धार बहे\nमाझी पार करे", "Kishor Kumar, Lata", "Kinara", 1985, 1200),
    ("बरसात", "बादल गरजे बूँदें बरसीं\nमोर नाचने लगे", "Kishore Kumar", "Kinara", None, None),
    ("घर की याद", "घर की याद सताए\nचिट्ठी कब आएगी", "Mohammed Rafi", "Kinara", 1985, 15),
    ("मेला", "गाँव में मेला लगा\nझूले पड़ गए", "R. D. Sen", "Mela", 1990, 0),
]


@pytest.fixture(scope="session")
def songs(tmp_path_factory):
    """A small model-written catalogue. Its ids are "0", "1", ..."""
    index = Index.create(tmp_path_factory.mktemp("songs"))
    names = ("title", "text", "singer", "film", "year", "plays")
    index.add({"id": str(i)} | dict(zip(names, x, strict=True)) for i, x in enumerate(SONGS))
    return index
