import gzip
import json
import lzma
import random
import shutil
import sys

import numpy as np
import pytest

from lipisearch.derom.train.data import english
from lipisearch.derom.train.data.corpus import STYLES
from lipisearch.text.languages import LANGUAGES

PAIRS = {
    "hi": "mera मेरा ghar घर yahan यहाँ hai है pani पानी thanda ठंडा raat रात lambi लंबी",
    "bn": "amar আমার bari বাড়ি ekhane এখানে ache আছে jol জল thanda ঠান্ডা raat রাত boro বড়",
    "mr": "majha माझा ghar घर ithe इथे aahe आहे pani पाणी thanda थंड nadi नदी lamb लांब",
}
HELD_OUT = {
    "hi": "nadi\tनदी\t1\nmera\tमेरा\t1\n",
    "bn": "nodi\tনদী\t1\namar\tআমার\t1\n",
    "mr": "vara\tवारा\t1\nmajha\tमाझा\t1\n",
}
COMPRESSORS = {".xz": lzma.compress, ".gz": gzip.compress}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A tiny data folder with every file that three languages name, and English."""
    folder, files = tmp_path_factory.mktemp("data"), {}
    for code in PAIRS:
        words, names, rng = PAIRS[code].split(), LANGUAGES[code].train, random.Random(0)
        pairs = list(zip(words[::2], words[1::2], strict=True))
        sentences = [rng.sample(pairs, 4) for _ in range(60)]
        listed = "".join(f"{r}\t{n}\t2\n" for r, n in pairs) + HELD_OUT[code]
        files |= dict.fromkeys([name for style in STYLES for name in names[style]], listed)
        files |= dict.fromkeys(names["held_out"], HELD_OUT[code])
        sides = [[" ".join(side) for side in zip(*s, strict=True)] for s in sentences]
        tokens = "".join("".join(f"{r}\t{code}\t{n}\n" for r, n in s) + "\n" for s in sentences)
        for name in names["running"] + names["running_unsplit"]:
            files[name] = "\n".join(map("\t".join, sides)) if ".sentences." in name else tokens
        for name in names["labelled"]:
            files[name] = files.get(name, "") + tokens.replace("\n\n", "\nphone\ten\n\n")
        for name in {*names["text"], *names.get("supplement", ())} - {"wordfreq", "running"}:
            files[name] = "\n".join(native for _, native in sides)
            if name.startswith("text/") and ".tsv" in name:
                files[name] = f"{words[1]}\t5\n"
            elif name.startswith("parallel/"):
                files[name] = f"house\t{words[3]}\n"
            elif name.startswith("dict/"):
                files[name] = json.dumps({"word": words[3], "glosses": []}, ensure_ascii=False)
        files |= dict.fromkeys(names.get("translated", ()), "cold water\tthanda water\n")
    files |= dict.fromkeys(english.SENTENCE_FILES, "The water is cold.\n")
    files[english.COUNT_FILE] = "water\t5\n"
    glosses = ["house (of a family); to live", "plural of x", "a place where one was born"]
    files["dict/wiktionary/hi-en.jsonl"] = json.dumps({"word": "घर", "glosses": glosses})
    files["parallel/tales/en-hi.tsv"] = "The night's water.\tरात, पानी।\n"
    files["parallel/ntrex/en-hi.tsv"] = "long\tलंबी\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(COMPRESSORS.get(name[-3:], bytes)(text.encode()))
    return folder


class RandomEncoder:
    """Stands in for LaBSE, which is too large to download. It stops after `left` words."""

    left = 10**9

    def tokenizer(self, words):
        return {"input_ids": words}

    def encode(self, words, **options):
        if (left := self.left - len(words)) < 0:
            raise SystemExit
        self.left = left
        rows = np.array([np.random.default_rng(list(x.encode())).normal(size=16) for x in words])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def encoder():
    with pytest.MonkeyPatch.context() as patch:
        made = RandomEncoder()
        patch.setattr("lipisearch.derom.train.translation.vectors.load_encoder", lambda _: made)
        yield made


@pytest.fixture(scope="session")
def lmplz(need):
    need(shutil.which("lmplz"), "KenLM's lmplz")


@pytest.fixture(autouse=True)
def subnormal_floats():
    """Training has the processor flush subnormal floats to zero, which later tests must not see."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)
