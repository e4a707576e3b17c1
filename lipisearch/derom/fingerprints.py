"""Digests of the bundled data and models that decide a document's letters and terms.

An index stores the shared digest and those of the languages that it holds. So adding or retraining
another language leaves it valid.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from xxhash import xxh3_64

from lipisearch.derom.modelfiles import BUNDLED
from lipisearch.text.languages import LANGUAGES, language
from lipisearch.text.letters import LINE_START, NUMBERS, WORD_START
from lipisearch.text.scripts import SCRIPTS
from lipisearch.text.stems import SNOWBALL_VERSION

_ANALYZER_MODELS = (
    *("network.onnx", "channel.onnx", "discriminative-1.npz", "discriminative-2.npz"),
    *("lexicon.npz", "letters.npz", "common.npz"),
    *("trigrams.npz", "register.npz", "tuning.npz", "detector.npz"),
)


@cache
def shared_fingerprint() -> str:
    """Covers every script and its stemmer, since any document may have a word in any script."""
    scripts = [(vars(x), [NUMBERS[name] for name in x.letters]) for x in SCRIPTS.values()]
    defaults = [LANGUAGES[x.language] for x in SCRIPTS.values() if x.language]
    stemmers = [(x.snowball, x.inflections) for x in defaults]
    rules = [scripts, stemmers, SNOWBALL_VERSION, WORD_START, LINE_START]
    return digest_of(rules, [BUNDLED / "detector.npz"])


@cache
def language_fingerprint(code: str) -> str:
    """Covers how this language is detected, and how Roman words are read in it."""
    lang = language(code)
    rules = [lang.scripts, lang.snowball, lang.inflections, lang.head_start, lang.read_as]
    return digest_of(rules, filter(Path.exists, (BUNDLED / code / x for x in _ANALYZER_MODELS)))


def digest_of(rules: object, files: Iterable[Path] = ()) -> str:
    digest = xxh3_64(json.dumps(rules).encode())
    for path in files:
        digest.update(path.read_bytes())
    return digest.hexdigest()
