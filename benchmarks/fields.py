"""The CPU time and peak memory of commands on very varied or very wide metadata. Linux only.

python -m benchmarks.fields [--documents N]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import print_table

NAMES, FIELDS, FIELDS_PER_DOCUMENT = 100_000, 5_000, 20
_CONSONANTS = "k", "g", "ch", "j", "t", "d", "n", "p", "b", "m", "r", "l", "v", "sh", "s", "h"
_SYLLABLES = [consonant + vowel for consonant in _CONSONANTS for vowel in "aeiou"]

Record = dict[str, object]


def _names(rng: random.Random) -> list[str]:
    names: dict[str, None] = {}
    while len(names) < NAMES:
        words = ("".join(rng.choices(_SYLLABLES, k=rng.randint(2, 3))) for _ in range(2))
        names[" ".join(words).title()] = None
    return list(names)


def varied(count: int, names: list[str], rng: random.Random) -> Iterator[Record]:
    """Each document has a cast, a code, a number of plays and a link that no other has."""
    for n in range(count):
        yield {
            "singer": rng.choice(names),
            "cast": ", ".join(rng.sample(names, 3)),
            "year": 1940 + n % 80,
            "code": f"LP-{n:08}",
            "plays": 7 * n,
            "url": f"https://example.org/{n}",
        }


def wide(count: int, names: list[str], rng: random.Random) -> Iterator[Record]:
    """Each document has a few of several thousand fields."""
    for _ in range(count):
        fields = rng.sample(range(FIELDS), FIELDS_PER_DOCUMENT)
        yield {f"f{field}": rng.choice(names[:1000]) for field in fields}


def _measure(arguments: list[str], folder: Path) -> list[object]:
    """This process imports little, since a child's peak starts at the memory of its parent."""
    command = [sys.executable, "-m", "lipisearch", *arguments, "--index", "index"]
    with (folder / "messages").open("w+") as messages:
        child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=messages)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        messages.seek(0)
        refusal = messages.read().strip().splitlines()[-1] if child.returncode else ""
    seconds = usage.ru_utime + usage.ru_stime
    return [f"`{' '.join(arguments)}`", f"{seconds:.1f}", usage.ru_maxrss >> 10, refusal]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=2_000_000, help="the wide set has a 20th")
    count, rng = parser.parse_args().documents, random.Random(0)
    name = (names := _names(rng))[0].lower()
    searches = {
        varied: [
            ["raat", "--set", "name_weight=0"],
            [f"raat {name}"],
            [f'cast:"{name}"'],
            ["code:LP-00000007 plays:>10"],
            ["", "--facets", "cast", "--sort", "plays"],
            ["", "--facets", "code"],
        ],
        wide: [[f"raat {name}"], [f'f7:"{name}"']],
    }
    for make, size in ((varied, count), (wide, count // 20)):
        with tempfile.TemporaryDirectory() as scratch:
            with (Path(scratch) / "docs.jsonl").open("w") as file:
                for n, record in enumerate(make(size, names, rng)):
                    print(json.dumps({"id": n, "text": "रात की बात"} | record), file=file)
            commands = [
                ["index", "docs.jsonl"],
                ["info"],
                *(["search", *x] for x in searches[make]),
            ]
            rows = [_measure(command, Path(scratch)) for command in commands]
        print(f"\n{size:,} documents. {make.__doc__}\n")
        print_table(["Command", "CPU, s", "Peak, MB", "Refused with"], rows)


if __name__ == "__main__":
    main()
