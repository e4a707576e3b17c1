"""A server compiles no kernel during a request. Loading one from the disk counts too."""

import json
from itertools import cycle
from random import Random

from compile_watch import watching

from lipisearch import Index
from lipisearch.cli.demo import COLLECTIONS
from lipisearch.queries.topics import read_topics
from lipisearch.text.languages import LANGUAGES

RECORDS = [json.loads(x) for each in COLLECTIONS for x in (each / "docs.jsonl").open("rb")]
TOPICS = [x for each in COLLECTIONS for x in read_topics(each / "topics.tsv").values()]
QUERIES = [
    *("", "d", "ki", "zzxq wvvk", "2017", "北京", "🙂", "αετός", "chaa.Nd", "raat " * 70),
    *("chand ki raat lyrics", "lalten toli", "chand ki raat lalten toli", "chaubara 2016"),
    *("how many boats are on the river", "nadi ki depth kitni thi", "नदी कितनी गहरी है"),
    *('"ki"', '"chand ki raat"', '"चाँद की रात"', '"gulmohar ke neeche"', 'raat -"ki raat" -chai'),
    *("title:chand", 'title:"chand ki"', "-title:raat", "gulmohar ke neeche", "sitar gulmohar 9"),
    *("singer:lalten", "singer:लालटेन|mukesh", 'singer:="Lalten Toli"', "singer:* raat", "tags:sad"),
    *(
        "year:>2016",
        "raat year:2010s",
        "plays:10..<9000",
        "released:2020-02",
        "code:AB-7",
        "note:old",
    ),
    *("script:roman raat", "lang:ta OR lang:ur", "-lang:hi", "note:पुरानी"),
]
OPTIONS = [
    {"prefix": 1, "collapse": 1, "explain": 1, "links": 1, "facets": "*"},
    {"facets": "singer,year,plays,released,code,tags,lang,script", "filter": "year:>2000"},
    {"total": 1, "translate": 0, "encoder": 0, "offset": 3, "limit": 100},
    {"min_similarity": 0.5, "total": 1, "select": "kind:verse", "facets": "kind"},
    *({"sort": field} for field in ("-year", "singer", "title", "-id", "released")),
    {"boost": "plays", "plain": 1},
]


def later_records():
    """With more kinds of fields, enough documents for common terms, copies, and long texts."""
    lines, random = [x for record in RECORDS for x in record["text"].splitlines()], Random(0)
    for n in range(600):
        yield {
            "id": f"later-{n}",
            "text": "\n".join(random.choices(lines, k=4)),
            "tags": random.sample(["sad", "old", "live", "folk"], 2),
            "released": f"{2000 + n % 25}-02-{1 + n % 28:02}",
            "code": f"AB-{n}",
            "note": f"यह एक पुरानी रिकॉर्डिंग है and the tape number {n} is a very old one",
        }
    for id, between in ("lines", "\n"), ("flat", " "):
        text = [*random.choices(lines, k=900), "gulmohar ke neeche sitar", *lines[:200]]
        yield {"id": id, "title": "Kitab", "text": between.join(text)}
    yield {"id": "other", "text": "北京 αετός 🙂 2017"}


def ask_widely(get):
    """Returns the statuses."""
    replies = [get("search", q=q, **options) for q in QUERIES for options in ({}, *OPTIONS)]
    replies += [get("search", q=q, **x) for q, x in zip(TOPICS, cycle(OPTIONS[:3]), strict=False)]
    replies += [get("search", q=f'"{q}"') for q in TOPICS]
    for field in ("singer", "tags", "year", "released", "code"):
        replies += [get("suggest", field=field, text=x, q=x) for x in ("", "la", "लाल", "20")]
    for id in ("hi-verse-01", "hi-verse-11", "ta-verse-02", "ur-verse-01", "lines", "other"):
        replies += [get("similar", id=id, copies=copies, links=1) for copies in (0, 1)]
        replies += [get("document", id=id, script=x, end=9000) for x in ("native", "roman")]
    return {status for status, _ in (*replies, get("fields"), get("health"))}


def test_nothing_is_compiled_for_an_index_that_starts_empty_and_grows(tmp_path):
    index = Index.create(tmp_path / "index")
    (synonyms := tmp_path / "synonyms.txt").write_text("raat, rain\nchand ki => poonam\n")
    with watching(index, tmp_path / "log", "--synonyms", synonyms) as get:
        for records in (RECORDS[:100], ()):
            assert 200 in {get("search", q=q, **OPTIONS[0])[0] for q in QUERIES}
            index.add(records)
        index.add(later_records())
        index.add(RECORDS[100:])
        assert ask_widely(get) == {200}
        for lang in (*LANGUAGES, "auto"):
            for all in (0, 1):
                text = "kal meeting hai, qxjuvraanam h\nnaanga romba nalla"
                assert get("deromanize", text=text, lang=lang, all=all)[0] == 200


def test_nothing_is_compiled_for_another_preset(tmp_path):
    index = Index.create(tmp_path / "index", preset="fire-run2")
    index.add([{"id": "a", "text": "dil"}])
    with watching(index, tmp_path / "log") as get:
        index.add([*RECORDS[:100], *later_records()])
        for options in ({}, OPTIONS[0], OPTIONS[2]):
            assert 200 in {get("search", q=q, **options)[0] for q in QUERIES}
