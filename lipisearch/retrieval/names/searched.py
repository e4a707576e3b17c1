"""The names that stretches of a query may stand for."""

from collections.abc import Sequence

import numpy as np

from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.fields.catalog import Values
from lipisearch.indexer.fields.field import Field
from lipisearch.kernels.compiler import Array, argmax, inner, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.kernels.settings_record import record_of
from lipisearch.queries.analysis import QueryBatch
from lipisearch.queries.weights import WeightedTerms, with_terms
from lipisearch.retrieval.names.distance import SPACE
from lipisearch.retrieval.names.lookup import MAX_WORDS, Forms, NameIndex, are_people, matches
from lipisearch.retrieval.searchable import Searchable
from lipisearch.settings import Settings
from lipisearch.text.names import word_sounds

MAX_NAMES = 64
"""The most names for one query. A candidate has a bit for each."""
SAME_NAME = 0.4
"""Within this distance, words are taken for just another spelling of a name."""
NAME = np.dtype(
    [
        ("first", np.int32),  # it stands for the query's words `first:end`
        ("end", np.int32),
        ("entry", np.int32),  # its index in `SearchedNames`
        ("cost", np.float32),  # in nats, for being misspelled, incomplete, or one of many
        ("distance", np.float32),  # between the words and the name
        ("score", np.float32),  # about what its term adds to a first-stage score
        ("field_weight", np.float32),
        ("term", np.int64),
        ("weight", np.float64),  # of its term in the first stage
    ],
    align=True,
)
_ENTRY = np.dtype(
    [
        ("term", np.int64),
        ("field", np.int32),
        ("weight", np.float32),
        ("crowd", np.float32),  # the log of how many names a document has in its field
        ("share", np.float32),  # of the index's documents that have it
        ("is_exact", np.bool_),  # a number or a code, which has no other spellings or parts
        ("is_person", np.bool_),
    ],
    align=True,
)
_PER_FORM = 24
"""Of the many names that may share a word, only the commonest are searched."""
_ENGLISH_FACTOR = 4.0  # the terms of English words are about this much heavier
_SURE_NATS = 12.0
_TF_PART = 0.7  # of BM25, for one occurrence in a document of average length
_ROOM = 1024
_ALIKE_NATS = 4.0
_DISCOUNT, _MOST_DISCOUNT = 0.75, 8.0


class SearchedNames:
    """The values of all the fields that plain queries search."""

    def __init__(self, searched: Sequence[tuple[Field, Values]], doc_count: int) -> None:
        self.fields = [field.name for field, _ in searched]
        self.texts = [text for _, values in searched for text in values.texts]
        self.entries, start = np.zeros(len(self.texts), _ENTRY), 0
        counts = np.zeros(len(self.texts), np.int64)
        for number, (field, values) in enumerate(searched):
            rows, start = slice(start, start + len(values.texts)), start + len(values.texts)
            entries, counts[rows] = self.entries[rows], values.counts
            named = values.counts[np.unique(values.terms, return_index=True)[1]].sum()
            entries["term"], entries["field"] = values.terms, number
            entries["weight"], entries["crowd"] = (
                field.weight,
                np.log(max(named / field.documents, 1)),
            )
            entries["is_exact"] = field.is_numeric or field.type == "code"
            entries["is_person"] = field.type.startswith("name") and are_people(values.texts)
        self.entries["share"] = np.maximum(counts, 1) / max(doc_count, 1)
        self._forms = NameIndex(self.texts, counts).forms if self.texts else None

    def find(self, batch: QueryBatch, settings: Settings) -> Ragged:
        """A row of `NAME` records for each query."""
        words, ids, starts = batch.texts.tokens
        if self._forms is None:
            return Ragged(np.zeros(0, NAME), np.zeros_like(starts))
        sounds = _joined(Ragged.of_bytes([b"", *word_sounds(words[1:])]), ids, starts)
        queries = sounds, batch.analysis, batch.traits
        return Ragged(*_find(self._forms, self.entries, *queries, record_of(settings)))


NO_NAMES = SearchedNames([], 0)


def searched_names(index: Searchable) -> SearchedNames:
    """They are built once for each snapshot of an index."""
    fields = index.fields
    return fields.kept(SearchedNames, lambda: SearchedNames(fields.searched, index.doc_count))


def with_names(batch: QueryBatch, names: Ragged) -> WeightedTerms:
    """Add each query's names to its terms, so that the documents which have them are candidates."""
    if not len(names.values):
        return batch.terms
    added, weights = (np.ascontiguousarray(names.values[x]) for x in ("term", "weight"))
    return with_terms(batch.terms, Ragged(added, names.starts), weights)


@kernel
def _joined(words: Ragged, ids: Array, starts: Array) -> Ragged:
    """Each query's sounds, with a space after each word. The last two arrays are of `Tokens`."""
    size = len(ids)
    for word in ids:
        size += words.starts[word + 1] - words.starts[word]
    sounds, ends, size = np.empty(size, np.uint8), np.zeros(len(starts), np.int64), 0
    for query in range(len(starts) - 1):
        for word in ids[starts[query] : starts[query + 1]]:
            for i in range(words.starts[word], words.starts[word + 1]):
                sounds[size], size = words.values[i], size + 1
            sounds[size], size = SPACE, size + (word > 0)
        ends[query + 1] = size
    return Ragged(sounds, ends)


@kernel
def _find(
    forms: Forms, entries: Array, sounds: Ragged, analysis: Analysis, traits: Array, record: Array
) -> tuple[Array, Array]:
    settings: Settings = record[0]
    kept, starts = np.empty(len(traits) * MAX_NAMES, NAME), np.zeros(len(traits) + 1, np.int64)
    names, gains = np.empty(_ROOM, NAME), np.empty(_ROOM)
    information = np.full((len(traits), 2 * MAX_WORDS), settings.rare_word_nats)
    for row, query in enumerate(analysis.texts):  # a word is as common as it is in any language
        rarities = analysis.rarities[analysis.starts[row] : analysis.starts[row + 1]]
        for w, rarity in enumerate(rarities[: 2 * MAX_WORDS]):
            information[query, w] = min(information[query, w], rarity)
    for query, nats in enumerate(information):
        text, size = sounds.values[sounds.starts[query] : sounds.starts[query + 1]], 0
        for match in matches(forms, text, settings.name_tolerance):
            size = _add(forms, entries, match, settings, names, size)
        size, english = _add_short_forms(settings, names, size), traits[query].english
        _discount_likeliest(entries, settings, 1 - english, names[:size])
        for i in range(size):
            gains[i] = -names[i].cost
            for w in range(names[i].first, names[i].end):
                gains[i] += nats[w]
        chosen = _choose(entries, settings, english, names[:size], gains, kept[starts[query] :])
        starts[query + 1] = starts[query] + chosen
    return kept[: starts[-1]].copy(), starts


@inner
def _choose(
    entries: Array, settings: Settings, english: float, names: Array, gains: Array, out: Array
) -> int:
    """Write the names with the highest gains to `out`, and weigh their terms; return how many."""
    for count in range(min(len(names), MAX_NAMES)):
        best = argmax(gains[: len(names)])
        if gains[best] < settings.min_name_nats:
            return count
        out[count], entry = names[best], entries[names[best].entry]
        weight = settings.name_term_weight * entry.weight * gains[best]
        weight *= 1 + _ENGLISH_FACTOR * english
        # A common word of a line must not flood the candidates with a film of that name.
        weight *= min(gains[best] / _SURE_NATS, 1) ** 2
        # All the names for some words count as equally rare, so a rare spelling does not win.
        weight *= np.log1p(1 / _share(entries, names, names[best]))
        for earlier in out[:count]:  # a term counts once, for its best match
            weight *= earlier.term != entry.term
        out[count].term, out[count].score = entry.term, _TF_PART * weight
        out[count].weight, gains[best] = weight / np.log1p(1 / entry.share), -np.inf
    return min(len(names), MAX_NAMES)


@inner
def _share(entries: Array, names: Array, name: np.void) -> float:
    """The share of documents with a name that stands for the same words, and about as well."""
    share = 0.0
    for other in names:
        is_alike = other.first == name["first"] and other.end == name["end"]
        share += entries[other.entry].share * (
            is_alike and other.cost <= name["cost"] + _ALIKE_NATS
        )
    return share


@inner
def _add(
    forms: Forms, entries: Array, match: np.void, settings: Settings, names: Array, size: int
) -> int:
    """Append the names that have a matched form, and return the new size.

    Until the names are chosen, `weight` is a whole name's share of the documents with its form.
    """
    runs = forms.runs[forms.starts[match["form"]] : forms.starts[match["form"] + 1]]
    documents, whole = forms.documents[match["form"]], 0
    for run in runs[:_PER_FORM]:
        whole += forms.counts[run.name] * (run.coverage == 1)
    for run in runs[: min(_PER_FORM, len(names) - size)]:
        entry, name = entries[run.name], names[size]
        name.first, name.end, name.entry = match["first"], match["end"], run.name
        name.distance, name.field_weight = match["distance"], entry.weight
        name.cost = settings.name_cost + settings.name_spelling_cost * name.distance
        name.cost += settings.crowd_cost * (entry.crowd - np.log(entry.weight))
        name.weight = whole / documents * (run.coverage == 1 and entry.is_person)
        if run.coverage < 1:
            name.cost += settings.partial_name_cost * (2 - run.coverage)
            name.cost += np.log(documents / forms.counts[run.name])
        size += not entry.is_exact or (run.coverage == 1 and match["distance"] == 0)
    return size


@inner
def _add_short_forms(settings: Settings, names: Array, size: int) -> int:
    """Where the query has a full name that some document has, `Lata` stands for `lata mangeshkar`.

    It costs more the more other names share that word.
    """
    count = size
    for short in names[:count]:
        best = -1
        for i, full in enumerate(names[:count] if short.weight else names[:0]):
            is_around = full.first <= short.first and short.end <= full.end
            is_longer = full.end - full.first > short.end - short.first
            if (
                is_around
                and is_longer
                and full.weight
                and (best < 0 or full.cost < names[best].cost)
            ):
                best = i
        if best >= 0 and size < len(names):
            names[size] = short
            name, size = names[size], size + 1
            name.first, name.end = names[best].first, names[best].end
            name.cost += settings.short_name_cost - 2 * np.log(short.weight)
            name.cost += settings.name_spelling_cost * max(names[best].distance - short.distance, 0)
    return size


@kernel
def _discount_likeliest(entries: Array, settings: Settings, share: float, names: Array) -> None:
    """Being one of several singers, or being called by a surname, only decides between names. So
    the likeliest person for some words pays little for that, and all others pay as much less.
    Only a `share` of that applies in English, where many surnames are ordinary words.
    """
    least = np.full((2 * MAX_WORDS, 2 * MAX_WORDS + 1), _MOST_DISCOUNT + 1)
    for name in names:
        extra = name.cost - settings.name_cost - settings.name_spelling_cost * name.distance
        if name.distance <= SAME_NAME and (entries[name.entry].is_person or extra <= 0):
            least[name.first, name.end] = min(least[name.first, name.end], max(extra, 0))
    for name in names:
        if least[name.first, name.end] <= _MOST_DISCOUNT:
            name.cost -= share * _DISCOUNT * least[name.first, name.end]
