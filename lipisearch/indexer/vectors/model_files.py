"""Finding an encoder's files, and telling whether they are the ones that an index was built with.

An index may come from anybody. So the model that it names is only looked for on this machine, and
is loaded only if its fingerprint is right. Only a name that the user gives is ever downloaded.
"""

import os
import re
from functools import lru_cache
from hashlib import file_digest
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_128

from lipisearch.errors import LipisearchError, needing

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_REVISION = re.compile("[0-9a-f]{40}")
_DEFAULT_OWNER = "sentence-transformers"
_CONFIGURATION = (
    *("config.json", "modules.json", "config_sentence_transformers.json"),
    *("sentence_bert_config.json", "tokenizer_config.json"),
)
_ALTERNATIVES = (("*.safetensors", "*.bin"), ("tokenizer.json", "vocab.*", "*.model"))
"""The weights and the vocabulary. A download may have several forms of each, and the first that is
there gets loaded."""


class EncoderId(NamedTuple):
    """What an index keeps about its encoder."""

    name: str
    """A name on the Hugging Face Hub, or the absolute path of a folder."""
    revision: str
    """The commit on the hub, so that a newer one there does no harm. A folder has none."""
    fingerprint: str

    @classmethod
    def from_json(cls, stored: Any) -> "EncoderId":
        return cls._make(str(stored[name]) for name in cls._fields)

    @classmethod
    def of(cls, name: str, folder: Path) -> "EncoderId":
        return cls(name, "" if Path(name).is_absolute() else folder.name, fingerprint_of(folder))


def check_extra() -> None:
    """Importing the extra takes seconds, which only a text to encode is worth."""
    with needing("dense"):
        if not find_spec("sentence_transformers"):
            raise ModuleNotFoundError(name="sentence_transformers")


def full_name(given: str | os.PathLike[str]) -> str:
    """A folder's absolute path, or else a name on the hub with its owner."""
    path = Path(given).expanduser()
    if given and _is_folder(path):
        return str(path.resolve())
    if not (isinstance(given, str) and _HUB_NAME.fullmatch(given)):
        shown = repr(os.fspath(given)[:200])
        raise LipisearchError(f"the encoder {shown} is neither a folder nor a model's name")
    return given if "/" in given else f"{_DEFAULT_OWNER}/{given}"


def _is_folder(path: str | Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112  it may be too long


def folder_of(name: str, revision: str = "") -> Path | None:
    """Where a model is on this machine, if anywhere. The hub is not asked."""
    if not _HUB_NAME.fullmatch(name):
        return Path(name) if Path(name).is_absolute() and _is_folder(name) else None
    from huggingface_hub import try_to_load_from_cache

    cache = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    for commit in (*filter(_REVISION.fullmatch, [revision]), None):
        for file in ("modules.json", "config.json"):
            if isinstance(found := try_to_load_from_cache(name, file, cache, commit), str):
                return Path(found).parent
    return None


def verified_folder(encoder: EncoderId) -> Path:
    """The folder of an index's encoder. The error says what to do if it is gone or has changed."""
    try:
        check_extra()
        if not (folder := folder_of(encoder.name, encoder.revision)):
            raise LipisearchError("it is not on this machine")
        if fingerprint_of(folder) != encoder.fingerprint:
            raise LipisearchError("its files have changed since the documents were encoded")
    except LipisearchError as error:
        remedy = (
            "If you trust the model, `lipisearch reindex --encoder NAME_OR_FOLDER` fetches it or "
            "finds it elsewhere, and encodes again only if it differs. "
        ) * (error.__cause__ is None)
        raise LipisearchError(
            f"the index needs the encoder {encoder.name[:200]!r}, but {error}. {remedy}"
            "With --no-encoder, a search does without it, and `reindex` takes it off"
        ) from error
    return folder


def fingerprint_of(folder: Path) -> str:
    """A digest of the weights, the vocabulary and the configuration, of every module."""
    try:
        modules = [folder, *filter(Path.is_dir, folder.glob("[0-9]*_*"))]
        files = sorted(path for module in modules for path in _model_files(module))
        stats = [(path, path.stat()) for path in files]
        return _digest(folder, *((x, stat.st_size, stat.st_ctime_ns) for x, stat in stats))
    except OSError as error:
        raise LipisearchError(f"{error.filename}: {error.strerror}") from error


def _model_files(module: Path) -> list[Path]:
    found = [module / name for name in _CONFIGURATION]
    for patterns in _ALTERNATIVES:
        found += next(filter(None, (list(module.glob(pattern)) for pattern in patterns)), [])
    return list(filter(Path.is_file, found))


@lru_cache(16)
def _digest(folder: Path, *files: tuple[Path, int, int]) -> str:
    """Each file comes with its size and time, so it is read again only after a change."""
    digest = xxh3_128()
    for path, _, _ in files:
        with path.open("rb") as file:
            content = file_digest(file, xxh3_128)
        digest.update(os.fsencode(path.relative_to(folder).as_posix()) + content.digest())
    return digest.hexdigest()
