"""Search text in ten Indic languages, across their own scripts and Roman."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lipisearch.backends.building import index_files as index_files
    from lipisearch.backends.building import reindex as reindex
    from lipisearch.backends.locations import index_info as index_info
    from lipisearch.derom.adapt.adaptation import adapt as adapt
    from lipisearch.derom.deromanizer import Deromanizer as Deromanizer
    from lipisearch.derom.deromanizer import deromanize as deromanize
    from lipisearch.derom.deromanizer import label as label
    from lipisearch.derom.langid.labeller import Labeller as Labeller
    from lipisearch.derom.romanizer import Romanizer as Romanizer
    from lipisearch.derom.romanizer import romanize as romanize
    from lipisearch.errors import DamagedIndex as DamagedIndex
    from lipisearch.errors import LipisearchError as LipisearchError
    from lipisearch.errors import NotErased as NotErased
    from lipisearch.errors import Unavailable as Unavailable
    from lipisearch.eval.experiments import experiment as experiment
    from lipisearch.eval.exporting import export as export
    from lipisearch.eval.systems import Sweep as Sweep
    from lipisearch.eval.systems import System as System
    from lipisearch.index import Index as Index
    from lipisearch.indexer.analysis.analyzer import Analyzer as Analyzer
    from lipisearch.indexer.backups import backup as backup
    from lipisearch.indexer.backups import restore as restore
    from lipisearch.indexer.fields.catalog import FieldInfo as FieldInfo
    from lipisearch.indexer.inspection import check_index as check_index
    from lipisearch.indexer.readers.layout import Layout as Layout
    from lipisearch.queries.synonyms import Synonyms as Synonyms
    from lipisearch.retrieval.browse.facets import any_of as any_of
    from lipisearch.retrieval.browse.options import SearchOptions as SearchOptions
    from lipisearch.retrieval.browse.results import FacetValue as FacetValue
    from lipisearch.retrieval.browse.results import Results as Results
    from lipisearch.retrieval.feedback import RM3 as RM3
    from lipisearch.retrieval.feedback import Bo1 as Bo1
    from lipisearch.retrieval.fusion import Fusion as Fusion
    from lipisearch.retrieval.fusion import reciprocal_rank_fusion as reciprocal_rank_fusion
    from lipisearch.retrieval.fusion import weighted_fusion as weighted_fusion
    from lipisearch.retrieval.hit import Hit as Hit
    from lipisearch.retrieval.lexical.scorers import BM25 as BM25
    from lipisearch.retrieval.lexical.scorers import DFR as DFR
    from lipisearch.retrieval.query_parts import QueryPart as QueryPart
    from lipisearch.settings import Settings as Settings

# Imported on first use, so that `lipisearch --help` does not wait for NumPy and Numba.
_MODULES = {
    "backends.building": ("index_files", "reindex"),
    "derom.deromanizer": ("Deromanizer", "deromanize", "label"),
    "derom.langid.labeller": ("Labeller",),
    "derom.romanizer": ("Romanizer", "romanize"),
    "derom.adapt.adaptation": ("adapt",),
    "errors": ("DamagedIndex", "LipisearchError", "NotErased", "Unavailable"),
    "eval.experiments": ("experiment",),
    "eval.exporting": ("export",),
    "eval.systems": ("Sweep", "System"),
    "index": ("Index",),
    "indexer.analysis.analyzer": ("Analyzer",),
    "indexer.backups": ("backup", "restore"),
    "indexer.fields.catalog": ("FieldInfo",),
    "indexer.inspection": ("check_index",),
    "backends.locations": ("index_info",),
    "indexer.readers.layout": ("Layout",),
    "queries.synonyms": ("Synonyms",),
    "retrieval.browse.facets": ("any_of",),
    "retrieval.browse.options": ("SearchOptions",),
    "retrieval.browse.results": ("FacetValue", "Results"),
    "retrieval.feedback": ("Bo1", "RM3"),
    "retrieval.hit": ("Hit",),
    "retrieval.query_parts": ("QueryPart",),
    "retrieval.lexical.scorers": ("BM25", "DFR"),
    "retrieval.fusion": ("Fusion", "reciprocal_rank_fusion", "weighted_fusion"),
    "settings": ("Settings",),
}
__all__ = [name for names in _MODULES.values() for name in names]


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
