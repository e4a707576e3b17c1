"""Totals, facets and sorting, worked out from plain records, to compare any back end with."""

import random
from collections import Counter

from lipisearch import any_of

SINGERS = {
    "kishore": ["Kishore", "Kishor", "किशोर"],
    "nayyar": ["O. P. Nayyar", "OP Nayyar"],
    "lata": ["Lata", "LATA"],
    "mukesh": ["Mukesh"],
    "hemant": ["Hemant Kumar"],
    "hemant alone": ["Hemant"],
}
WHO = {spelling: who for who, spellings in SINGERS.items() for spelling in spellings}
WORDS = ["चाँद", "बादल", "सपना", "दरिया", "मौसम", "पत्थर"]
CODES = ["007", "7", "A+", "A-", "a+", 'x"y']
TYPES = {"singer": "names", "code": "code", "year": "number", "plays": "number", "day": "date"}
FILTERS = {
    'singer:="Kishor"': lambda x: "kishore" in values(x, "singer"),
    'singer:="Lata"|="Hemant"': lambda x: {"lata", "hemant alone"} & values(x, "singer"),
    '-singer:="Mukesh"': lambda x: "mukesh" not in values(x, "singer"),
    "year:1960..1969": lambda x: any(1960 <= y <= 1969 for y in values(x, "year")),
    "year:>1965": lambda x: any(y > 1965 for y in values(x, "year")),
    "plays:<100": lambda x: any(y < 100 for y in values(x, "plays")),
    "day:2020": lambda x: any(y.startswith("2020") for y in values(x, "day")),
}


def record(rng, id):
    singers = rng.choices(list(WHO), k=rng.randint(1, 3))
    fields = {
        "title": rng.choice(["Zeta", "alpha", "Beta 10", "beta 9"]),
        "singer": rng.choice([singers, ", ".join(singers), singers, "?"]),
        "code": rng.choice(CODES),
        "year": rng.choice([rng.randint(1955, 1975), str(rng.randint(1960, 1963)), "n/a"]),
        "plays": rng.choice([rng.randint(0, 20), 10 ** rng.randint(0, 7), 2.5, [3, 4, 500]]),
        "day": f"{rng.choice([2020, 2020, 1999])}-{rng.randint(1, 3):02}-{rng.randint(1, 28):02}",
    }
    kept = {name: value for name, value in fields.items() if rng.random() < 0.8}
    return {"id": id, "text": " ".join(rng.sample(WORDS, rng.randint(1, 4)))} | kept


def written(record, field):
    value = record.get(field, [])
    items = value.split(", ") if isinstance(value, str) else value
    return [x for x in (items if isinstance(items, list) else [items]) if x not in ("?", "n/a")]


def values(record, field):
    same = {"singer": WHO.get, "code": str.lower, "day": str}.get(field, float)
    return set(map(same, written(record, field)))


def matches(index, records, query):
    """The records that match a query of words, of one phrase or of one exclusion."""
    if query.startswith(('"', "-")):
        return [x for x in records if (query.strip('"-') in x["text"]) == (query[0] == '"')]
    if not query:
        return records
    if not (hits := index.search(query, 50)):
        return []
    words = {word for part in hits[0].query_parts if part.field for word in part.text.split()}
    close = {x.id for x in hits if x is hits[0] or x.parts["copy"]}  # no word here is misspelled
    return [x for x in records if x["id"] in close or (words and words <= set(x["text"].split()))]


def in_range(record, field, text):
    """Whether a record has a value in a range, as a facet's filter writes it."""
    low, _, high = text.partition("..")
    if field == "day":
        return any(low <= x[: len(low)] <= (high or low) for x in values(record, field))
    if high.startswith("<"):
        return any(float(low) <= x < float(high[1:]) for x in values(record, field))
    return any(float(low) <= x <= float(high or low) for x in values(record, field))


def check_facet(listed, field, found, records, size):
    counts = Counter(value for x in found for value in values(x, field))
    if TYPES[field] in ("number", "date"):
        ranges = [x for x in listed if not x.selected or x.filter[-1].isdigit()]
        texts = [x.filter.partition(":")[2] for x in ranges]
        kept = [(x, text) for x, text in zip(ranges, texts, strict=True) if text[0] not in "<>"]
        for value, text in kept:
            assert value.count == sum(in_range(x, field, text) for x in found), value
        for number in counts:
            assert any(in_range({field: number}, field, text) for _, text in kept), number
        return
    spellings = Counter(text for x in records for text in set(written(x, field)))
    expected = []
    for value, count in counts.items():
        alike = [text for text in spellings if values({field: [text]}, field) == {value}]
        expected.append((-count, min(alike, key=lambda text: (-spellings[text], text))))
    assert [(-x.count, x.value) for x in listed[: min(size, len(counts))]] == sorted(expected)[
        :size
    ]
    for extra in listed[min(size, len(counts)) :]:
        assert extra.selected and extra.count == counts[values({field: [extra.value]}, field).pop()]


def in_order(found, field, descending):
    def keys(x):
        if field in ("title", "singer", "id"):
            texts = written(x, field)
            return {text.lower().replace(" 9", " 09") for text in texts}
        return values(x, field)

    found = sorted(found, key=lambda x: x["id"], reverse=True)
    having = [x for x in found if keys(x)]
    having.sort(key=lambda x: (max if descending else min)(keys(x)), reverse=descending)
    return [x["id"] for x in having + [x for x in found if not keys(x)]]


def check_search(index, records, rng):
    one, other = rng.sample(WORDS, 2)
    query = rng.choice(["", "", one, f"{one} {other}", f'"{one} {other}"', f"-{one}"])
    filters, size = rng.sample(list(FILTERS), rng.randint(0, 2)), rng.choice([2, 10])
    field, descending = (
        rng.choice(["year", "plays", "day", "singer", "title", "id"]),
        rng.random() < 0.5,
    )
    offset, k = rng.choice([0, 0, 3]), rng.choice([2, 100])
    options = {"filters": filters, "facets": list(TYPES), "facet_size": size}
    results = index.search(query, k, offset=offset, sort="-" * descending + field, **options)
    unfiltered = matches(index, records, query)

    def passing(filters):
        return [x for x in unfiltered if all(FILTERS[text](x) for text in filters)]

    found = passing(filters)
    assert (results.total, results.total_is_exact) == (len(found), True)
    assert [x.id for x in results] == in_order(found, field, descending)[offset : offset + k]
    assert (results.has_more, results.stopped_short) == (len(found) > offset + k, None)
    ranked = index.search(query, 100, **options)
    assert (ranked.total, ranked.facets) == (results.total, results.facets)
    assert {x.id for x in ranked if ranked.is_match(x)} == {x["id"] for x in found}
    for name, listed in results.facets.items():
        others = [text for text in filters if not text.startswith(f"{name}:")]
        check_facet(listed, name, passing(others), records, size)
        if not listed:
            continue
        one, other = rng.choices(listed, k=2)
        clicked = index.search(query, filters=[*others, one.filter], facets=[name], facet_size=size)
        assert clicked.total == one.count, one
        assert [x.filter for x in clicked.facets[name] if x.selected] == [one.filter]
        both = index.search(query, filters=[*others, any_of([one.filter, other.filter])])
        assert max(one.count, other.count) <= both.total <= one.count + other.count


def check_through_changes(index, seed, steps=4, searches=3):
    """Add, replace and delete documents in an empty index, and search it after each change."""
    rng, records = random.Random(seed), {}
    index.set_fields(types=TYPES)
    records["kept"] = record(rng, "kept") | {"singer": "Lata", "code": "7", "year": 1961}
    records["kept"] |= {"plays": 1, "day": "2020-01-01"}  # a field must exist to be named
    index.add(records.values())
    for step in range(steps):
        if step % 2:
            doomed = rng.sample(sorted(records.keys() - {"kept"}), 4)
            index.delete(doomed)
            records = {id: x for id, x in records.items() if id not in doomed}
        else:
            added = [record(rng, f"d{n}") for n in rng.sample(range(40), rng.randint(5, 25))]
            index.add(added)
            records |= {x["id"]: x for x in added}
        for _ in range(searches):
            check_search(index, list(records.values()), rng)
