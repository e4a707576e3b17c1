"""Tests of questions: wrapped in pleas, and across languages from parallel text.

The parallel text is NTREX, news that was translated from English. No translation table is trained
on it. Two neighbouring sentences make a passage. A query is a run of seven words of one sentence,
in either language, and must find that sentence's passage. The first half of the file gives the dev
queries, and the second half the test queries.
"""

import random
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from benchmarks.query_sets import QuerySet, Topics, load
from lipisearch import Index, romanize
from lipisearch.formats.textfile import read_lines
from lipisearch.indexer.analysis.presets import DEFAULT
from lipisearch.text.languages import ENGLISH
from lipisearch.text.tokens import WORD

LANGS = ("hi", "bn")
WRAPPERS = Path(__file__).parent / "queries" / "wrappers.tsv"
QUERY_WORDS, PASSAGE_SENTENCES, OTHER_PASSAGES = 7, 2, 3000
QA_SETS = {"questions": ("hi", "native"), "hinglish": ("hi", "roman"), "english": ("en", "roman")}


def question_sets(data: Path, split: str) -> list[Topics]:
    """hi-qa's three sets and those from parallel text, each bare and, for some, wrapped."""
    sets = []
    for name, style in QA_SETS.items():
        sets += [
            topics := load(data, QuerySet("hi-qa", name), split),
            wrapped(topics, split, *style),
        ]
    for lang in LANGS:
        for topics in parallel_sets(data, lang, split):
            sets.append(topics)
            if topics.collection == "ntrex-bn" and topics.name in ("bn", "bn-mixed"):
                sets.append(
                    wrapped(topics, split, lang, "native" if topics.name == "bn" else "roman")
                )
    return sets


def wrapped(topics: Topics, split: str, lang: str, script: str) -> Topics:
    """The queries inside the wrappers of one split, language and script, which take turns."""
    rows = [line.rstrip("\n").split("\t") for _, line in read_lines(WRAPPERS)]
    texts = [row[3] for row in rows if row[:3] == [split, lang, script]]
    queries = {
        x: texts[i % len(texts)].format(topics.queries[x]) for i, x in enumerate(topics.queries)
    }
    return topics._replace(name=f"{topics.name}, wrapped", queries=queries)


def parallel_sets(data: Path, lang: str, split: str) -> Iterator[Topics]:
    """Queries for the passages in `lang`, and for the English ones. A mixed query has five
    words of the English query, and two of the romanized one.
    """
    pairs, rng = _pairs(data / f"parallel/ntrex/en-{lang}.tsv.gz"), random.Random(0)
    forms: dict[str, dict[str, str]] = {x: {} for x in (lang, ENGLISH, "roman", "mixed")}
    for n, pair in enumerate(pairs):
        sides = [WORD.findall(side) for side in pair]
        if (2 * n < len(pairs)) != (split == "dev") or min(map(len, sides)) < 2 * QUERY_WORDS:
            continue
        english, native = (x[rng.randrange(len(x) - QUERY_WORDS) :][:QUERY_WORDS] for x in sides)
        roman = romanize(" ".join(native)).split()
        mixed = [*english[:2], roman[0], *english[2:-2], roman[-1]]
        for queries, words in zip(forms.values(), (native, english, roman, mixed), strict=True):
            queries[str(n)] = " ".join(words)
    qrels = {qid: {str(int(qid) // PASSAGE_SENTENCES): 1} for qid in forms[lang]}
    for documents, form in (
        (lang, lang),
        (lang, "mixed"),
        (lang, ENGLISH),
        (ENGLISH, lang),
        (ENGLISH, "roman"),
    ):
        name = form if form in (lang, ENGLISH) else f"{lang}-{form}"
        yield Topics(f"ntrex-{documents}", name, forms[form], qrels)


def build_parallel(data: Path, scratch: Path, langs: Iterable[str] = LANGS) -> dict[str, Index]:
    """An index of the passages in each language. Sentences from Wikipedia fill it up."""
    indexes = {}
    for lang in (*langs, ENGLISH):
        path = scratch / DEFAULT / f"ntrex-{lang}"
        if not path.exists():
            Index.create(path).add(passages(data, lang))
        indexes[path.name] = Index(path)
    return indexes


def passages(data: Path, lang: str, others: int = OTHER_PASSAGES) -> Iterator[dict[str, str]]:
    if lang == ENGLISH:
        sentences = [english for english, _ in _pairs(data / "parallel/ntrex/en-hi.tsv.gz")]
        filling = (
            x
            for code in ("ta", "ur")
            for x, _ in _pairs(data / f"parallel/post2012/en-{code}.tsv.gz")
        )
    else:
        sentences = [native for _, native in _pairs(data / f"parallel/ntrex/en-{lang}.tsv.gz")]
        wikipedia = max(data.glob(f"text/{lang}/wikipedia*.txt.xz"), key=lambda x: x.stat().st_size)
        filling = (line for _, line in read_lines(wikipedia))
    for prefix, lines in (
        ("", sentences),
        ("other-", list(islice(filling, PASSAGE_SENTENCES * others))),
    ):
        for n, start in enumerate(range(0, len(lines), PASSAGE_SENTENCES)):
            yield {"id": f"{prefix}{n}", "text": " ".join(lines[start : start + PASSAGE_SENTENCES])}


def _pairs(path: Path) -> list[list[str]]:
    return [line.rstrip("\n").split("\t") for _, line in read_lines(path)]
