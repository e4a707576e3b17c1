"""A tiny encoder, whose vector for a text is the mean of its words' vectors.

Words of one meaning have the same vector, prompts have short ones, and all other words have zeros.
"""

from importlib.util import find_spec

import pytest

from lipisearch import Index
from lipisearch.indexer.vectors.encoder import Encoder

MEANINGS = [
    "αετός पतंग ঘুড়ি",
    "σύννεφο बादल মেঘ",
    "ποτάμι नदी",
    "βάρκα नाव",
    "βιβλίο किताब",
    "αγορά बाज़ार",
    "συνάντηση meeting",
    "query:",
    "passage:",
]
"""The first word of each is Greek, so no term or translation can find the others by it."""
MOST_TOKENS = 24


@pytest.fixture(scope="session")
def make_model(need, tmp_path_factory):
    need(find_spec("sentence_transformers"), "the dense extra")
    import torch
    from sentence_transformers import SentenceTransformer
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    def make(folder, seed=0):
        words = [("[UNK]", -1), *((x, n) for n, row in enumerate(MEANINGS) for x in row.split())]
        tokenizer = Tokenizer(models.WordLevel({x: i for i, (x, _) in enumerate(words)}, "[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        sizes = {"hidden_size": 64, "num_hidden_layers": 0, "num_attention_heads": 1}
        torch.manual_seed(seed)
        bert, meanings = BertModel(BertConfig(vocab_size=len(words), **sizes)), torch.randn(10, 64)
        meanings[-3:-1] *= 3e-7  # normalization leaves so small a vector at a third of the length
        meanings[-1] = 0
        for table in bert.embeddings.position_embeddings, bert.embeddings.token_type_embeddings:
            table.weight.data.zero_()
        bert.embeddings.word_embeddings.weight.data = meanings[[n for _, n in words]]
        bert.save_pretrained(plain := tmp_path_factory.mktemp("bert"))
        special = {"unk_token": "[UNK]", "pad_token": "[UNK]", "model_max_length": MOST_TOKENS}
        PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(plain)
        model = SentenceTransformer(
            str(plain), prompts={"query": "query: ", "passage": "passage: "}
        )
        model.save(str(folder), create_model_card=False)
        return folder

    return make


@pytest.fixture(scope="session")
def model(make_model, tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def records():
    texts = {
        "kite": "आज छत पर पतंग उड़ी",
        "roman": "kal shaam ko nadi bahut gehri thi",
        "mixed": "kal office mein meeting hai",
        "bengali": "আকাশে কালো মেঘ জমেছে",
        "boat": "घाट पर पुरानी नाव बँधी है",
        "blank": "",
    }
    rest = [{"id": f"other {n}", "text": f"यह पंक्ति {n} कुछ नहीं कहती"} for n in range(10)]
    titled = {"id": "titled", "title": "मेरी किताब", "text": "पहला पन्ना खाली है", "year": 1970}
    return [*({"id": id, "text": x, "year": 1960} for id, x in texts.items()), titled, *rest]


@pytest.fixture
def dense_of(model, tmp_path_factory):
    """Makes an index with the tiny encoder, by one commit for each list of records."""

    def make(*commits, encoder=model):
        index = Index.create(tmp_path_factory.mktemp("dense"), encoder=encoder)
        for records in commits:
            index.add(records)
        return index

    return make


@pytest.fixture
def encoded(monkeypatch):
    """The documents' sentences that any model is given from now on."""
    seen, real = [], Encoder._encoded

    def spy(self, texts, role):
        seen.extend(texts if role == "document" else [])
        return real(self, texts, role)

    monkeypatch.setattr(Encoder, "_encoded", spy)
    return seen
