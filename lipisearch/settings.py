"""The numbers that decide the ranking, and the range that each may take."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Real
from typing import Annotated, Any, NamedTuple, get_args

from lipisearch.errors import LipisearchError, many

# Each type gives the lowest and the highest value. Kernels check neither bounds nor overflow.
Count = Annotated[int, 1, 10_000]
Fraction = Annotated[float, 0, 1]
Factor = Annotated[float, 0, 10]
Weight = Annotated[float, 0, 1000]
Cost = Annotated[float, 0, 500]


class Settings(NamedTuple):
    """The settings of a search. The defaults serve every collection.

    `python -m benchmarks.tune` optimizes the groups marked "tuned" on the dev topics.
    """

    # Query analysis. A reading is a native word that a query word may stand for.
    readings: Annotated[int, 1, 6] = 4
    language_prior: Annotated[float, 0.001, 10] = 0.5
    """The exponent of a language's document count in the probability that a query is in it."""
    min_language_odds: Fraction = 0.1
    """A query is not read in a language whose odds against the likeliest are lower than this,
    divided by the number of the index's other languages."""
    prefix_letters: Annotated[int, 0, 10_000] = 7
    """A query of at most this many folded letters has few grams, so it gets prefix terms too."""
    short_query_words: Count = 4
    short_query_letters: Count = 20

    # First stage: the weight of each kind of term, where a gram has 1. Tuned.
    skeleton_weight: Weight = 1.3
    prefix_weight: Weight = 0.5
    sound_weight: Weight = 1.7
    stem_weight: Weight = 2.5
    spelling_weight: Weight = 0.1
    variant_weight: Weight = 0.1
    title_weight: Weight = 1.0
    english_stem_weight: Weight = 20.0
    english_spelling_weight: Weight = 7.0
    """These two are scaled by the probability that the query is plain English."""
    long_query_power: Annotated[float, 0, 5] = 2.0
    """Long queries are usually topical, so word terms gain by this power of the query's length."""
    rare_word_nats: Annotated[float, 1e-9, 100] = 14.0
    """A word whose negative log frequency in its language is lower weighs less, in proportion."""
    other_reading_power: Factor = 0.2
    """The terms of a reading are weighted by this power of its odds against the best reading."""

    # First stage: how much of the index it reads to choose the candidates for alignment.
    postings_budget: Weight = 1.0
    """The factor on the number of postings that it reads. At 0 it reads all, and is exact."""

    # Alignment: how many candidates it looks at.
    depth: Count = 200
    """Alignment reranks this many candidates. More gain a little, and cost time in proportion."""
    first_depth: Count = 24
    early_stop_similarity: Fraction = 0.92
    early_stop_matches: Count = 16
    early_stop_letters: Count = 9
    """It stops after `first_depth` candidates if between one and `early_stop_matches` of them
    reach `early_stop_similarity`, and the query has at least `early_stop_letters`."""
    close_similarity: Fraction = 0.9
    """If no candidate reaches this, other readings are tried, and spare words are looked for."""
    shortlist: Count = 96
    """The weighted edit distance scores 32 spans within `first_depth`, and this many after it."""
    shortlist_term_weight: Weight = 0.3
    """Tuned: how much the first stage's score counts in choosing those spans."""

    # Alignment: factors on the learned costs of letters, and further costs in nats. Tuned.
    gap_scale: Factor = 0.67  # a missing or extra letter
    alike_scale: Factor = 0.33  # letters that grams fold together, and a final nasal
    reading_cost_scale: Factor = 0.8  # how much less likely a reading is than the best
    boundary_cost: Cost = 3.5  # starting or ending inside a word
    end_boundary_scale: Fraction = 1.0  # the part of that cost which applies to ending there
    inside_line_cost: Cost = 1.0  # starting anywhere but at the start of a line
    line_cost: Cost = 3.0  # running on into the next line
    join_cost: Cost = 0.8  # a space that only one side has
    extra_word_cost: Cost = 6.0  # a word of the text that the query leaves out
    swap_cost: Cost = 10.0  # two neighbouring words in the other order
    missing_word_cost: Cost = 5.0  # a word inside the query that the text lacks
    missing_word_scale: Factor = 0.6  # the part of its letters' costs that such a word adds

    # Words at the start or end of a query that a document's text and names do not explain. Tuned.
    unexplained_cost: Cost = 2.0  # for any stretch of them
    unexplained_word_cost: Cost = 4.0  # for each
    unexplained_scale: Factor = 0.55  # and this part of its letters' costs

    # Spare words, which no document explains, and which are then left out for free. Tuned.
    max_spare_words: Annotated[int, 0, 64] = 4
    spare_word_cost: Cost = 1.0
    spare_scale: Factor = 0.28
    """While they are looked for, these two replace the three costs above."""
    text_cost: Cost = 3.0  # what a match by text loses to one by names, in choosing the suspects
    spare_misfit: Factor = 1.2
    spare_name_misfit: Factor = 0.68
    """What the suspects must cost in the best match of the whole query, as a fraction of their
    letters' costs, if the rest is text, and if it is names. These bonuses are added first."""
    spare_ending_bonus: Factor = 0.5  # they end the query
    spare_english_bonus: Factor = 0.45  # one of them is English
    spare_title_bonus: Factor = 0.3  # the rest is the first words of a title, three or more
    spare_doubt_cost: Factor = 0.3  # for each sign that they belong to the line after all

    # Names: stretches of a query that are the value of a field. Costs are in nats. Tuned.
    name_tolerance: Fraction = 0.24  # the most that a name may differ, as a fraction of its length
    name_cost: Cost = 0.1
    name_spelling_cost: Cost = 7.0  # for each consonant that differs
    crowd_cost: Cost = 2.5  # times the log of how many names a document has in that field
    partial_name_cost: Cost = 3.0  # the query has only a part of the name
    short_name_cost: Cost = 0.4  # the document has only a part of it
    mixing_cost: Cost = 6.0  # for each name beside a stretch of text
    min_name_nats: Cost = 3.0
    """A name is searched if its words' negative log frequency exceeds its cost by this much."""
    name_term_weight: Weight = 0.7  # in the first stage, for each nat of that excess

    # The final score, in which the best first-stage score counts 1. Tuned.
    alignment_weight: Weight = 4.5
    english_alignment: Fraction = 0.1
    """The factor on that weight for plain English, whose spellings say more than its sounds."""
    sharpness: Weight = 3.7
    """The exponent of a candidate's similarity."""
    long_query_sharpness: Factor = 2.5
    """`sharpness` grows by this power of a long query's length: such a query is either an almost
    exact quotation, or topical."""
    whole_title_weight: Weight = 0.45
    whole_title_sharpness: Weight = 3.3
    """The exponent of the fraction of the title that the query covers."""
    title_start_weight: Factor = 2.2
    title_start_words: Count = 4
    """Beside names or spare words, a title's first words count as this much of a whole title, or
    less in proportion if they are fewer than so many. Who adds such words has the title in mind."""
    name_weight: Weight = 5.5
    """The weight of a match by names alone. At 0, plain queries search no field."""
    name_decay: Annotated[float, 0.1, 500] = 10.0  # that weight falls to 1/e at this cost
    name_overlap: Fraction = 0.85
    """How much of the smaller part is lost, when names and text both explain the query."""
    copy_boost: Fraction = 0.8
    """How far the score of a copy of the best hit moves towards that hit's score."""

    # Translation.
    translation_weight: Factor = 1.0
    """The factor on the translations of a query's words. 0 turns them off."""
    native_synonym_weight: Fraction = 0.6
    """The factor on the synonyms that a question's native words get from the table."""
    topic_power: Factor = 0.6
    """The exponent of how much a word says about the topic. At 0, all words weigh alike."""

    # The vectors of an index that has an encoder. Tuned by `python -m benchmarks.encoder`.
    dense_weight: Weight = 1.3
    """The weight of a document's nearness in meaning. At 0, no encoder is loaded."""
    dense_cutoff: Annotated[float, 0, 2] = 0.7
    """The vectors have no say if a title, a line or names are this similar to the query."""

    # A query whose last word may be unfinished. Tuned by `python -m benchmarks.prefixes`.
    completions: Count = 32
    """This many of the commonest words that start with it are searched too."""
    completion_weight: Weight = 0.25
    prefix_end_boundary_scale: Fraction = 0.0  # replaces `end_boundary_scale`
    prefix_title_sharpness: Weight = 0.5  # replaces `whole_title_sharpness`

    # Not tuned: these uphold the behaviour that the manual describes.
    native_strictness: Factor = 1.5
    """The factor on `sharpness` when query and document are both in native script. The learned
    costs forgive transliteration errors, and then there are none."""
    exact_weight: Weight = 0.5
    """The bonus for having the query's words as typed. It outweighs a document's length."""
    exact_sharpness: Annotated[int, 1, 1000] = 16
    """The exponent of the fraction of those words, so that having only some earns little."""
    sound_alike_cost: Fraction = 0.5
    """The similarity that a document loses if it only sounds like the query's native words."""
    rare_native_weight: Weight = 10.0
    """This is added to the weight of a rare native word, so its documents become candidates."""
    sound_alike_letters: Count = 6
    """In longer queries that weight fades, and so does `sound_alike_cost` across scripts."""
    min_similarity: Fraction = 0.75
    """A hit must have a whole word of the query, or align at least this well."""
    copies: Count = 10
    """How many documents are tested for being a copy of the best hit, that hit included."""

    @classmethod
    def parse(cls, assignments: Iterable[str]) -> "Settings":
        """The defaults, changed by strings such as `depth=500`."""
        values: dict[str, Any] = {}
        for assignment in many(assignments):
            name, _, value = map(str.strip, assignment.partition("="))
            if name not in cls._fields:
                choices = ", ".join(get_close_matches(name, cls._fields) or cls._fields)
                raise LipisearchError(f"unknown setting {name[:60]!r}; try {choices}")
            try:
                values[name] = float(value)
            except ValueError:
                raise LipisearchError(f"give {name} as {name}=NUMBER, not {value[:60]!r}") from None
        return cls(**values).checked()

    def checked(self) -> "Settings":
        """Refuse a value that is out of range, and give each value its field's exact type.

        Numba would compile the kernels anew for an int in place of a float.
        """
        values = []
        for (name, kind, low, high), value in zip(_RANGES, self, strict=True):
            is_number = type(value) is kind or (isinstance(value, Real) and type(value) is not bool)
            if not (is_number and low <= value <= high and kind(value) == value):
                wanted = f"a {'whole ' * (kind is int)}number from {low:g} to {high:,}"
                raise LipisearchError(f"the setting {name} must be {wanted}, not {value!r}")
            values.append(kind(value))
        return Settings(*values)

    def changes(self) -> dict[str, float]:
        """The settings that differ from the defaults."""
        return {name: x for name, x in self._asdict().items() if x != self._field_defaults[name]}


_RANGES: list[Any] = [(name, *get_args(kind)) for name, kind in Settings.__annotations__.items()]
