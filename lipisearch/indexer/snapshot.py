"""One commit of an index, open for reading. Later commits do not change it."""

from pathlib import Path

import numpy as np

from lipisearch.derom.languages import LANGUAGES
from lipisearch.errors import LipisearchError
from lipisearch.indexer.analyzer import Analyzer
from lipisearch.indexer.manifest import Manifest
from lipisearch.indexer.segment import Segment


class Snapshot:
    """The segments, and statistics over their live documents."""

    def __init__(self, folder: Path) -> None:
        self.analyzer, self.segments = _open(folder)
        self.lang_counts = np.zeros(len(LANGUAGES), np.int64)
        self.total_terms = 0
        for segment in self.segments:
            self.lang_counts += np.bincount(
                segment.letters.langs[segment.live], minlength=len(LANGUAGES)
            )
            self.total_terms += int(segment.postings.lengths[segment.live].sum())
        self.doc_count = int(self.lang_counts.sum())


def _open(folder: Path) -> tuple[Analyzer, list[Segment]]:
    while True:
        manifest = Manifest.read(folder)
        try:
            segments = [Segment(folder / name, gone) for name, gone in manifest.segments.items()]
            return Analyzer(manifest.gram_sizes), segments
        except LipisearchError:
            # A writer may have committed, and removed a segment, since the manifest was read.
            if Manifest.read(folder) == manifest:
                raise
