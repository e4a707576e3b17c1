"""What the API takes and gives. Its OpenAPI document is made from these."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from lipisearch.limits import MAX_CONDITIONS, MAX_DOCUMENT, MAX_ID
from lipisearch.retrieval.browse.options import FACET_SIZE
from lipisearch.text.languages import LANGUAGES

MAX_TEXT = 2000
MAX_LIMIT = 100
MAX_OFFSET = 10_000
MAX_FACETS = 20
MAX_FIELDS = 100
"""So many of an index's commonest fields are described."""
OFFERED_FACETS = "*"

Span = Annotated[tuple[int, int], Field(description="Start and end, in code points.")]
_Text = Annotated[str, Field(max_length=MAX_TEXT)]
_Id = Annotated[str, Field(max_length=MAX_ID, description="A hit's id.")]
_Limit = Annotated[int, Field(ge=1, le=MAX_LIMIT, description="How many to return.")]
_Filters = Annotated[
    tuple[_Text, ...],
    Field(
        max_length=MAX_CONDITIONS,
        description="Such as script:roman, year:1960 to 1969, singer:rafi|mukesh or -singer:rafi. "
        "May be repeated, and all must hold.",
    ),
]
_WithLinks = Annotated[
    bool, Field(description="Give a filter for each single value of the metadata.")
]
_Links = Annotated[
    dict[str, list["Link"]], Field(description="With links: by the metadata's key, its values.")
]


class _Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Matching(_Parameters):
    """Which documents match. What is left as None is the server's to decide."""

    q: _Text = Field(
        default="",
        description='Words of a line or of names, in any script. Also "a phrase", -word, '
        "title:word and field:value. An empty query lists every document.",
    )
    filter: _Filters = ()
    select: tuple[_Text, ...] = Field(
        default=(),
        max_length=MAX_LIMIT,
        description="A facet value's filter. May be repeated: for each field, one must hold.",
    )
    prefix: bool = Field(default=False, description="Treat the last word as a prefix.")
    plain: bool = Field(default=False, description="Read query syntax as ordinary text.")
    min_similarity: float | None = Field(
        default=None, ge=0, le=1, description="Drop hits that explain less of the query."
    )
    translate: bool | None = Field(
        default=None, description="Also search for the words' translations."
    )
    encoder: bool = Field(default=True, description="Also search by meaning, if the index can.")


class Search(Matching):
    limit: _Limit = 10
    offset: int = Field(default=0, ge=0, le=MAX_OFFSET, description="Hits to skip.")
    sort: _Text | None = Field(
        default=None, description="A field, as in year or -year. Empty for the best match first."
    )
    boost: _Text | None = Field(
        default=None, description="A numeric field, such as plays, that lifts hits. Empty for none."
    )
    facets: tuple[_Text, ...] | None = Field(
        default=None,
        description="Fields whose values are counted, repeated or between commas. "
        f"{OFFERED_FACETS} stands for those that the page shows. Empty for none.",
    )
    facet_size: int = Field(
        default=FACET_SIZE, ge=1, le=MAX_LIMIT, description="The most values of each facet."
    )
    total: bool | None = Field(
        default=None,
        description="Count the matches. By default, only where that costs nothing more: "
        "with facets, an order or an empty query.",
    )
    collapse: bool = Field(default=False, description="Group copies of a text under the best one.")
    explain: bool = Field(default=False, description="Say how the query was read.")
    links: _WithLinks = False

    @field_validator("facets")
    @classmethod
    def _split(cls, facets: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if facets is not None and len(facets := field_list(facets)) > MAX_FACETS:
            raise ValueError(f"at most {MAX_FACETS} fields are counted at once")
        return facets


def field_list(texts: Iterable[str]) -> tuple[str, ...]:
    """The distinct names in texts such as `singer, film`."""
    names = (name.strip() for text in texts for name in text.split(","))
    return tuple(dict.fromkeys(filter(None, names)))


class Suggest(Matching):
    field: _Text = Field(description="The field whose values are suggested.")
    text: str = Field(
        default="", max_length=200, description="The start of a value, in any script or spelling."
    )
    limit: _Limit = 10


class Similar(_Parameters):
    id: _Id
    limit: _Limit = 10
    filter: _Filters = ()
    copies: bool = Field(default=True, description="Include copies of the document, first.")
    links: _WithLinks = False


class Fetch(_Parameters):
    id: _Id
    script: Literal["original", "native", "roman"] = Field(
        "original", description="The script for its Indic words."
    )
    lang: str | None = Field(
        default=None,
        max_length=20,
        json_schema_extra={"enum": [*LANGUAGES]},
        description="For native script: the language of its Roman words. By default, as detected.",
    )
    start: int = Field(
        default=0, ge=0, le=MAX_DOCUMENT, description="Where a part of a long text starts."
    )
    end: int | None = Field(
        default=None, ge=0, description="Where that part ends. By default, where the text does."
    )
    links: _WithLinks = False


class Deromanize(_Parameters):
    text: str = Field(max_length=MAX_TEXT, description="Roman text, perhaps mixed with English.")
    lang: str = Field(
        json_schema_extra={"enum": [*LANGUAGES, "auto"]},
        description="Its Indic language, or auto to detect each line's.",
    )
    all: bool = Field(default=False, description="Convert English words too.")


class Link(BaseModel):
    text: str = Field(description="One value, such as one singer of a duet, as it is written.")
    filter: str = Field(description="Selects the documents that have it, in any spelling.")


class Position(BaseModel):
    start: int = Field(description="Of the matching words in the whole text, in code points.")
    end: int
    line: int = Field(description="From 1.")


class QueryPart(BaseModel):
    text: str
    start: int = Field(description="Its offset in the query.")
    end: int
    field: str | None = Field(description="title, text, a field, or null if the hit lacks it.")
    value: str | None = Field(description="The matched name, as the document writes it.")


class Hit(BaseModel):
    id: str
    score: float
    title: str
    snippet: str = Field(description="The matching line, as the document has it.")
    highlights: list[Span]
    title_highlights: list[Span]
    lang: str
    script: str
    metadata: dict[str, Any]
    metadata_highlights: dict[str, list[str]] = Field(description="The matched names, by key.")
    position: Position
    links: _Links = {}
    copies: list["Hit"] = Field([], description="With collapse, if it has any.")


class Word(BaseModel):
    text: str
    label: str = Field(description="Its language.")
    readings: dict[str, float] = Field(description="Native words and their probabilities.")
    translations: dict[str, float] = Field(description="And synonyms, with their weights.")
    weight: float = Field(description="Below 1 for a word that says little about the topic.")
    in_hits: list[str] = Field(description="The native words that the best hits have for it.")


class Reading(BaseModel):
    words: list[Word]
    required: list[str]
    excluded: list[str]
    spans: list[Span] = Field(description="Each word's offsets in the query.")
    lang: str | None
    parts: list[QueryPart] = Field(description="What each part of it matches in the first hit.")


class FacetValue(BaseModel):
    value: str = Field(description="Its commonest spelling, or a range.")
    count: int = Field(description="The matches that have it, if its field's filters are left out.")
    filter: str = Field(description="What to send as select, or as filter.")
    selected: bool


class Hits(BaseModel):
    hits: list[Hit]


class Results(Hits):
    next_offset: int | None = Field(description="The next page's offset, if there is one.")
    stopped_short: str | None = Field(description="Why there is none, though hits are left.")
    total: int | None = Field(description="The documents that match, if they were counted.")
    total_is_exact: bool | None = Field(description="If false, there are at least so many.")
    partial_ids: list[str] | None = Field(description="The hits that the total does not count.")
    is_close: bool = Field(description="False if nothing matches the query closely.")
    notes: list[str] = Field(description="On parts of the query that were not read as syntax.")
    sort: str | None = Field(description="The order of the hits, or null for the best first.")
    facets: dict[str, list[FacetValue]]
    query: Reading | None = Field(description="With explain.")


class Suggestions(BaseModel):
    values: list[FacetValue]


class Document(BaseModel):
    id: str
    title: str
    text: str
    lang: str
    script: str = Field(description="The script of the original text.")
    metadata: dict[str, Any]
    original_text: str | None = Field(description="The text as it was added, if text differs.")
    start: int = Field(description="Where this part starts in the original, in code points.")
    end: int = Field(description="Where it ends, and the next part starts.")
    line: int = Field(description="The number of its first line, from 1.")
    length: int = Field(description="The length of the whole original.")
    links: _Links = {}


class Deromanized(BaseModel):
    output: str
    tokens: list[dict[str, Any]] = Field(description="Each word's offsets, label and candidates.")


class Health(BaseModel):
    status: Literal["ok"]
    documents: int
    preset: str
    languages: dict[str, int]
    scripts: dict[str, int]
    fields: dict[str, int] = Field(description="How many documents have each metadata field.")


class TypedField(BaseModel):
    name: str
    type: str = Field(description="name, names, number, date, code or text.")
    is_year: bool
    documents: int
    distinct: int | None = Field(description="Its number of values, or null if they are many.")
    weight: float = Field(description="0 if plain queries do not search it.")
    examples: list[str]


class Fields(BaseModel):
    fields: list[TypedField] = Field(description=f"The {MAX_FIELDS} commonest, in that order.")


class Problem(BaseModel):
    error: str
