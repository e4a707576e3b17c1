"""Phonetisaurus and Sequitur, trained on lipisearch's real pairs as joint 6-gram models.

Each keeps its files in a folder, and is not trained again if they are there.
"""

import subprocess
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import phonetisaurus

from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.formats import atomic

ORDER = 6
SEQUITUR_ITERATIONS = 3
SEQUITUR_SAMPLE = 12_000


def _run(command: Sequence[object], env: dict[str, str] | None = None) -> str:
    arguments = list(map(str, command))
    return subprocess.run(arguments, env=env, check=True, capture_output=True, text=True).stdout


class Peer(ABC):
    def __init__(self, corpus: Corpus, work: Path) -> None:
        self.folder = work / corpus.language.code / type(self).__name__.lower()
        self.pairs = self.folder / "pairs.txt"
        if not self.pairs.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            pairs = corpus.distinct_pairs()
            atomic.write_file(self.pairs, (f"{r}\t{' '.join(n)}\n" for r, n in pairs))

    def nbest(self, words: Sequence[str], count: int) -> dict[str, list[str]]:
        (self.folder / "words.txt").write_text("".join(f"{word}\n" for word in words))
        found = defaultdict(list)
        for line in self._apply(self.folder / "words.txt", count).splitlines():
            if len(fields := line.split("\t")) > 2:
                found[fields[0]].append(fields[-1].replace(" ", ""))
        return dict(found)

    def _sample(self, size: int) -> Path:
        """A file with at most `size` evenly spaced pairs."""
        path, lines = self.folder / "sample.txt", self.pairs.read_bytes().splitlines(True)
        path.write_bytes(b"".join(lines[:: 1 + len(lines) // size]))
        return path

    @abstractmethod
    def _apply(self, words: Path, count: int) -> str:
        """Tab-separated lines that start with a word and end with its letters, best first."""


class Phonetisaurus(Peer):
    """The steps of `phonetisaurus-train`. Nearly all of their time goes into learning to align.

    With `sample`, that is learned from so many pairs. All pairs are still aligned and modelled,
    since a model of fewer pairs would be several times as fast.
    """

    def __init__(self, corpus: Corpus, work: Path, sample: int | None = None) -> None:
        super().__init__(corpus, work)
        self._env = phonetisaurus.guess_environment()
        self._model = self.folder / f"model-{sample or 'all'}.fst"
        if not self._model.exists():
            aligned, arpa = self._align(sample), self.folder / "model.arpa"
            _run(["estimate-ngram", "-o", ORDER, "-t", aligned, "-wl", arpa], self._env)
            with atomic.file_draft(self._model) as draft:
                _run(["phonetisaurus-arpa2wfst", f"--lm={arpa}", f"--ofile={draft}"], self._env)

    def _align(self, sample: int | None) -> Path:
        aligned, learned = self.folder / "aligned.txt", self.folder / "aligner.fst"
        command = ["phonetisaurus-align", f"--ofile={aligned}", "--seq1_del=false", "--grow=false"]
        command += ["--seq2_del=true", "--seq1_max=2", "--seq2_max=2"]
        if sample:
            _run(
                [*command, f"--input={self._sample(sample)}", f"--write_model={learned}"], self._env
            )
            command += ["--iter=0", "--load_model", f"--model_file={learned}"]
        _run([*command, f"--input={self.pairs}"], self._env)
        return aligned

    def _apply(self, words: Path, count: int) -> str:
        options = [f"--model={self._model}", f"--wordlist={words}", f"--nbest={count}"]
        return _run(["phonetisaurus-g2pfst", *options], self._env)


class Sequitur(Peer):
    """Sequitur's usual recipe takes hours on all the pairs. So the n-gram order is raised and the
    discounts are tuned on a sample, and only the last iterations use all the pairs.
    """

    def __init__(self, corpus: Corpus, work: Path, program: Path) -> None:
        super().__init__(corpus, work)
        self._command = [program, "--encoding", "UTF-8"]
        sample = self._sample(SEQUITUR_SAMPLE)
        for order in range(1, ORDER + 1):
            lower = ["--model", self.folder / f"model-{order - 1}", "--ramp-up"] * (order > 1)
            self._train(f"model-{order}", "--train", sample, "--devel", "5%", *lower)
        self._train("model", "--train", self.pairs, "--model", self.folder / f"model-{ORDER}")

    def _train(self, name: str, *options: object) -> None:
        if not (self.folder / name).exists():
            limits = ["--min-iterations", 1, "--max-iterations", SEQUITUR_ITERATIONS]
            _run([*self._command, *options, *limits, "--write-model", self.folder / name])

    def _apply(self, words: Path, count: int) -> str:
        options = ["--model", self.folder / "model", "--variants-number", count, "--apply", words]
        return _run([*self._command, *options])
