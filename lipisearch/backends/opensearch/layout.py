"""How a document is stored on the cluster.

`record`, `language` and `file` are the document. Everything in `analysis` is derived from them:

| in `analysis` | holds | is |
|---|---|---|
| `terms`, `prefixes` | the preset's terms, and its grams' prefixes | ranked, by BM25 or in `.dfr` |
| `fields` | the metadata's terms, and the `numeric_terms` of its numbers | filtered, ranked |
| `values`, `partitions`, `shapes` | the metadata's `keywords` | counted |
| `sorted` | the keywords of its numbers and of its title | counted, in order |
| `script`, `label` | the codes of the detected script and language | filtered, counted |
| `packed` | the record, its letters, and some terms | fetched, for alignment and hits |
| `order` | the id | sorted by, among equal scores |
| `stamp` | the format, the preset and the analyzer's fingerprint | filtered |
| `models` | the code and the fingerprint of the language that it was read in | filtered, counted |
| `checksum` | of `packed` | summed, to notice changes |

Two kinds of cluster document are only a `part` of something. One holds the user's choices for
fields. The others are the passages of long documents, which have their document's `order`, and
what filters need of it. A long document has only its opening in `packed`, and also has:

| in `analysis` | holds | is |
|---|---|---|
| `whole` | all of it, packed | fetched, for a view |
| `version` | a digest of its record and its stamps, as its passages do | filtered, counted |
| `balance` | a number that its passages cancel | summed, to notice a missing or stale one |

Everything is kept in `_source`, from which OpenSearch's `_reindex` and `_update_by_query` index a
document anew. Fields have the paths that OpenSearch's dynamic mapping would give them, so a copy
in an index without our mapping answers the same queries.
"""

import re

from xxhash import xxh3_128_hexdigest

from lipisearch.derom.fingerprints import language_fingerprint
from lipisearch.indexer.analysis.analyzer import Analyzer

FORMAT = 4
TERMS, PREFIXES, FIELDS = "analysis.terms", "analysis.prefixes", "analysis.fields"
PACKED, WHOLE, CHECKSUM = "analysis.packed", "analysis.whole", "analysis.checksum"
BALANCE, NUMBER = "analysis.balance", "analysis.number"
LANGUAGE, PART = "language.keyword", "part.keyword"
KEYWORDS = (
    *("script", "label", "order", "stamp", "models", "version"),
    *("values", "partitions", "shapes", "sorted"),
)
SCRIPT, LABEL, ORDER, STAMP, MODELS, VERSION, VALUES, PARTITIONS, SHAPES, SORTED = (
    f"analysis.{name}.keyword" for name in KEYWORDS
)
PASSAGE, CHOICES = "passage", "choices"
"""The values of `part`."""
UNFILTERED, THIN = "unfiltered", "thin"
"""In a passage's `fields`: its document has too many terms there to repeat them, and it shares
fewer than `SURE_OVERLAP` consonants with the next passage."""
SURE_OVERLAP = 20

_PART_KEY = re.compile(rf"\t(?:{CHOICES}|v[0-9a-f]{{32}})/\d+")
_LONGEST_KEY = 512
"""OpenSearch's limit for an `_id`, in bytes."""
_ORDERED_CHARACTERS = 100
"""Dynamic mapping makes no keyword of a string with more than 256 UTF-16 units."""


def stamp_of(preset: str) -> str:
    """Marks the documents that this version of lipisearch has analyzed with this preset."""
    return f"{FORMAT}/{preset}/{Analyzer(preset).fingerprint()}"


def language_stamp(code: str) -> str:
    """Marks the documents that were read with the installed models of this language."""
    return f"{code}/{language_fingerprint(code)}"


def key_of(id: str) -> str:
    """A document's `_id`."""
    raw = id.encode(errors="backslashreplace")
    return raw.decode() if 0 < len(raw) <= _LONGEST_KEY else xxh3_128_hexdigest(raw)


def part_key(name: str, number: int = 0) -> str:
    """The `_id` of a part. No document's id has a tab."""
    return f"\t{name}/{number}"


def is_part_key(key: str) -> bool:
    return bool(_PART_KEY.fullmatch(key))


def order_of(id: str) -> str:
    """A unique string that sorts as the id does. Dynamic mapping cannot take it for a date."""
    raw, is_long = id.encode(errors="backslashreplace"), len(id) > _ORDERED_CHARACTERS
    return f"#{raw.decode()[:_ORDERED_CHARACTERS]}{xxh3_128_hexdigest(raw) if is_long else ''}"


def id_in(order: str) -> str | None:
    """The id that `order_of` made this of, unless that was cut."""
    return order[1:] if len(order) <= 1 + _ORDERED_CHARACTERS else None
