"""One unit of training, and the record of the data and settings that its models come from."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from lipisearch.formats import atomic

RECORD_FILE = "training.json"
_PACKAGES = ("lipisearch", "onnxruntime", "torch", "wordfreq")


class Job(NamedTuple):
    folder: Path
    """Where the models go."""
    work: Path
    """Where checkpoints and other intermediate files go."""
    effort: float

    def scaled(self, count: float) -> int:
        """A number of training steps or of synthetic examples, scaled by `effort`."""
        return max(1, round(self.effort * count))

    def checkpoints(self, name: str, record: Mapping[str, object]) -> "Job":
        """This job with a folder of checkpoints that is named after its data and settings.

        A run with other data or settings therefore never resumes from this one's checkpoints.
        """
        digest = hashlib.sha256(self._text(record).encode()).hexdigest()
        (work := self.work / f"{name}-{digest[:12]}").mkdir(parents=True, exist_ok=True)
        return self._replace(work=work)

    def start(self, name: str, **record: object) -> "Job":
        """Write the record beside the models, and return this job with its `checkpoints`."""
        self.write_record(record)
        return self.checkpoints(name, record)

    def write_record(self, record: Mapping[str, object]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / RECORD_FILE).write_text(self._text(record), encoding="utf-8")

    def once(self, name: str, record: Mapping[str, object], build: Callable[["Job"], None]) -> None:
        """Have `build` add models to `folder`, or copy those that it made in an earlier run.

        The models that are in `folder` already count as its inputs, beside the record.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        before = self._models()
        job = self.checkpoints(name, {**record, "models": file_hashes(self.folder, before)})
        if (finished := job.work / "models").exists():
            shutil.copytree(finished, self.folder, dirs_exist_ok=True)
            return
        build(job)
        with atomic.folder_draft(finished) as draft:
            for model in self._models() - before:
                shutil.copyfile(self.folder / model, draft / model)

    def _models(self) -> set[str]:
        return {path.name for path in self.folder.iterdir() if path.is_file()} - {RECORD_FILE}

    def _text(self, record: Mapping[str, object]) -> str:
        versions = {package: metadata.version(package) for package in _PACKAGES}
        return json.dumps({"versions": versions, "effort": self.effort, **record}, indent=2) + "\n"


def file_hashes(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """The SHA-256 of each named file."""
    return {x: hashlib.sha256((folder / x).read_bytes()).hexdigest() for x in sorted(names)}
