"""Metadata as strings, so that a few fields of the mapping hold any number of its fields.

A keyword starts with a letter and with its field's digest. The keywords of one field therefore lie
together in the cluster's order, and dynamic mapping takes none for a number or a date.

| keyword | is | example |
|---|---|---|
| value | `w` if whole or `p` for a part, the field, a partition, the text | `p81c…3fRafi` |
| partition | the same without the text | `p81c…3f` |
| shape | `s`, the shape, a colon, the field's name | `s0:singer` |
| title | `t`, the title's sort key | `tchand ki raat` |
"""

from functools import lru_cache

from xxhash import xxh3_64_hexdigest, xxh32_intdigest

PARTITIONS, PARTITION_DIGITS = 256, 2
TITLE_PREFIX, SHAPE_PREFIX = "t", "s"


@lru_cache(1024)
def values_prefix(field: str, split: bool) -> str:
    """What the keywords of a field's whole values start with or, if `split`, those of its parts."""
    return f"{'p' if split else 'w'}{xxh3_64_hexdigest(field.encode())}"


def value_keyword(field: str, split: bool, text: str) -> str:
    partition = xxh32_intdigest(text.encode()) % PARTITIONS
    return f"{values_prefix(field, split)}{partition:0{PARTITION_DIGITS}x}{text}"


def partition_of(keyword: str) -> str:
    return keyword[: len(values_prefix("", False)) + PARTITION_DIGITS]


def shape_keyword(field: str, shape: int) -> str:
    return f"{SHAPE_PREFIX}{shape}:{field}"
