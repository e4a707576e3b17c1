"""Checking where a command will write before it does its work, and writing its results."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import typer

from lipisearch.errors import LipisearchError
from lipisearch.eval.provenance import Record, as_json
from lipisearch.formats import atomic
from lipisearch.formats.textfile import STDIN, expanded

RECORD_SUFFIX = ".meta.json"
_HOLD_THEIR_RECORD = ("--html", "--latex")


class Results:
    """A command's output files, keyed by their options, and the files of their record.

    The record goes to the file `record`. Without that, it goes beside each output that cannot hold
    it: trec_eval 9 and most other readers of runs take no comments.
    """

    def __init__(
        self, outputs: Mapping[str, Path | None], record: Path | None, inputs: Iterable[Path]
    ) -> None:
        self._outputs = {option: path for option, path in outputs.items() if path}
        beside = {
            f"the record of {option}": Path(f"{path}{RECORD_SUFFIX}")
            for option, path in self._outputs.items()
            if option not in _HOLD_THEIR_RECORD and not atomic.is_stream(expanded(path))
        }
        self._records = {"--record": record} if record else beside
        check_outputs(self._outputs | self._records, inputs)

    def write(self, contents: Mapping[str, Iterable[str]], record: Record) -> None:
        """Write the `contents` of each option that was given. `--output` defaults to stdout."""
        written: list[Record] = []

        def hashed(path: Path | None, pieces: Iterable[str]) -> Iterator[str]:
            digest = hashlib.sha256()
            for piece in pieces:
                digest.update(piece.encode(errors="backslashreplace"))
                yield piece
            written.append({"path": path and str(path), "sha256": digest.hexdigest()})

        def record_text() -> Iterator[str]:  # this runs once the outputs have been written
            yield as_json(record | {"outputs": written})

        if "--output" in contents and "--output" not in self._outputs:
            sys.stdout.writelines(hashed(None, contents["--output"]))
        files = [(path, hashed(path, contents[option])) for option, path in self._outputs.items()]
        atomic.write_files([*files, *((path, record_text()) for path in self._records.values())])


def without_records(runs: Iterable[Path]) -> list[Path]:
    """The runs that a pattern such as `runs/*` names, without the records that lie beside them."""
    names = dict.fromkeys(map(str, runs))
    records = {name + RECORD_SUFFIX for name in names}
    return [Path(name) for name in names if name not in records]


def check_outputs(outputs: Mapping[str, Path | None], inputs: Iterable[Path]) -> None:
    """Each output, keyed by its option, must be writable and be no input or other output."""
    sources, taken = list(inputs), set()
    for option, given in outputs.items():
        if given is None or atomic.is_stream(path := expanded(given)):
            continue
        if path.resolve() in taken or _is_input(path, sources):
            raise typer.BadParameter(f"{path} would be overwritten", param_hint=option)
        try:
            atomic.check_writable(path)
        except LipisearchError as error:
            raise typer.BadParameter(str(error), param_hint=option) from None
        taken.add(path.resolve())


def _is_input(path: Path, sources: list[Path]) -> bool:
    """Whether `path` is one of the files that are read, or a file in a folder that is read."""
    if not path.is_file():
        return False
    path_and_parents = [each.stat() for each in (path, *path.resolve().parents)]
    return any(is_same_file(source, other) for source in sources for other in path_and_parents)


def is_same_file(source: Path, other: os.stat_result) -> bool:
    try:
        found = os.fstat(sys.stdin.fileno()) if str(source) == STDIN else expanded(source).stat()
    except OSError:  # a preset's name or a URL, or a missing file that its reader will report
        return False
    return os.path.samestat(found, other)
