"""How large a language's models are, and how long they train. Its `[train]` table names a size."""

from typing import NamedTuple


class Recipe(NamedTuple):
    """How a network is trained on one language."""

    steps: int
    synthetic: float = 0.0
    """The fraction of a batch whose Roman spellings are sampled from the reverse model."""
    invented: float = 0.0
    """The fraction of those whose native word is made up."""


class Size(NamedTuple):
    """A limit of None keeps everything."""

    networks: dict[str, Recipe]
    """Without the attention models, a language has none of the models that `--accurate` uses."""
    trie_nodes: int
    """The lexicon takes the commonest words until they have this many distinct prefixes."""
    pairs: int | None
    """The most pairs of a spelling and a word in the lexicon."""
    vocabulary: int
    """The most words in the word model."""
    tokens_per_file: int | None
    """The word model learns from a sample of a longer text, so no source outweighs the rest."""
    ngrams: int
    """The word model is pruned until it has at most this many n-grams."""
    letter_pruning: tuple[int, ...]
    """For each order of the model of letters, the highest count that is dropped."""
    common_spellings: int
    """So many Roman spellings are read in advance."""
    common_words: int
    """So many native words are expanded in advance."""

    @property
    def is_accurate(self) -> bool:
        return "attention" in self.networks

    def record(self) -> dict[str, object]:
        networks = {name: recipe._asdict() for name, recipe in self.networks.items()}
        return {**self._asdict(), "networks": networks}


SIZES = {
    "small": Size(
        networks={"channel": Recipe(500), "network": Recipe(1_000, 0.5, 0.4)},
        trie_nodes=800_000,
        pairs=16_000,
        vocabulary=20_000,
        tokens_per_file=300_000,
        ngrams=75_000,
        letter_pruning=(0, 0, 2, 4, 6),
        common_spellings=4_000,
        common_words=2_500,
    ),
    "large": Size(
        networks={
            "channel": Recipe(2_500),
            "reverse-attention": Recipe(4_000),
            "network": Recipe(6_000, 0.7, 0.5),
            "attention": Recipe(5_000, 0.6, 0.4),
        },
        trie_nodes=2_000_000,
        pairs=None,
        vocabulary=60_000,
        tokens_per_file=None,
        ngrams=900_000,
        letter_pruning=(0, 0, 1, 2, 3),
        common_spellings=30_000,
        common_words=16_000,
    ),
}
