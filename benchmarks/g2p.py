"""Phonetisaurus and Sequitur, trained on lipisearch's real pairs as joint 6-gram models.

Each keeps its files in a folder, and is not trained again if they are there.
"""

import shutil
import subprocess
import sys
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
    def __init__(self, corpus: Corpus, work: Path, most_pairs: int | None = None) -> None:
        """With `most_pairs`, it is trained on an evenly spaced sample of the pairs."""
        name = f"{type(self).__name__.lower()}-{most_pairs or 'all'}"
        self.folder = work / corpus.language.code / name
        self.pairs = self.folder / "pairs.txt"
        if not self.pairs.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            pairs = corpus.distinct_pairs()
            sample = pairs[:: 1 + len(pairs) // most_pairs] if most_pairs else pairs
            atomic.write_file(self.pairs, (f"{r}\t{' '.join(n)}\n" for r, n in sample))

    def nbest(self, words: Sequence[str], count: int) -> dict[str, list[str]]:
        (self.folder / "words.txt").write_text("".join(f"{word}\n" for word in words))
        found = defaultdict(list)
        for line in self._apply(self.folder / "words.txt", count).splitlines():
            if len(fields := line.split("\t")) > 2:
                found[fields[0]].append(fields[-1].replace(" ", ""))
        return dict(found)

    @abstractmethod
    def _apply(self, words: Path, count: int) -> str:
        """Tab-separated lines that start with a word and end with its letters, best first."""


class Phonetisaurus(Peer):
    def __init__(self, corpus: Corpus, work: Path, most_pairs: int | None = None) -> None:
        super().__init__(corpus, work, most_pairs)
        self._env = phonetisaurus.guess_environment()
        if not (self.folder / "model.fst").exists():
            script = shutil.which("phonetisaurus-train", path=self._env["PATH"])
            options = ["--seq2_del", "--ngram_order", ORDER, "--dir_prefix", self.folder]
            _run([sys.executable, script, "--lexicon", self.pairs, *options], self._env)

    def _apply(self, words: Path, count: int) -> str:
        options = [f"--model={self.folder}/model.fst", f"--wordlist={words}", f"--nbest={count}"]
        return _run(["phonetisaurus-g2pfst", *options], self._env)


class Sequitur(Peer):
    """Sequitur's usual recipe takes hours on all the pairs. So the n-gram order is raised and the
    discounts are tuned on a sample, and only the last iterations use all the pairs.
    """

    def __init__(self, corpus: Corpus, work: Path, program: Path) -> None:
        super().__init__(corpus, work)
        self._command = [program, "--encoding", "UTF-8"]
        sample, lines = self.folder / "sample.txt", self.pairs.read_bytes().splitlines(True)
        sample.write_bytes(b"".join(lines[:: 1 + len(lines) // SEQUITUR_SAMPLE]))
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
