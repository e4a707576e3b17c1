"""Whether a query's best hit matches it closely, or is only the least bad."""

from lipisearch.retrieval.hit import Hit

CLOSE_SIMILARITY = 0.8


def is_close(best: Hit) -> bool:
    return best.similarity >= CLOSE_SIMILARITY
