"""The user's choices for fields, in a document of their own.

Unlike the mapping's `_meta`, a document is copied by `_reindex`, shows in `Counts` when it changes,
and can be written only if no other client has changed it since it was read.
"""

import json

from xxhash import xxh32_intdigest

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.cluster import CONFLICT, Cluster, unchanged_since
from lipisearch.backends.opensearch.transport import Json, Refused, reason
from lipisearch.errors import Unavailable
from lipisearch.indexer.fields.choices import NO_CHOICES, Choices

_KEY = layout.part_key(layout.CHOICES)


def read_choices(cluster: Cluster) -> Choices:
    return _choices_in(cluster, cluster.get([_KEY], ["record"]))


def update_choices(cluster: Cluster, new: Choices) -> None:
    while new != NO_CHOICES:
        found = cluster.get([_KEY], ["record"])
        record = json.dumps(_choices_in(cluster, found).updated(new).to_json())
        checksum = {"checksum": xxh32_intdigest(record.encode())}
        source = {"part": layout.CHOICES, "record": record, "analysis": checksum}
        target = {"_id": _KEY} | (unchanged_since(found[0]) if found else {})
        (item,) = cluster.bulk([[{"index" if found else "create": target}, source]])
        if "error" not in item:
            cluster.refresh()
            return
        if item["status"] != CONFLICT:
            raise Refused(f"{cluster.url}: the fields were not set: {reason(item['error'])}")


def _choices_in(cluster: Cluster, found: list[Json]) -> Choices:
    try:
        return Choices.from_json(json.loads(found[0]["_source"]["record"]) if found else None)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise Unavailable(
            f"{cluster.url}: another program has changed the document {_KEY!r}, which holds the "
            "fields' types and weights. Delete it on the cluster, and set them again"
        ) from error
