"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

# The language files are only listed here, since loading them would slow `--help` by a tenth.
LANGS = "|".join(sorted(x.stem for x in Path(__file__).parents[1].glob("text/languages/*.toml")))

Json = Annotated[bool, Option("--json", help="Print one JSON object.")]

# Deromanizing and labelling
TextFile = Annotated[
    Path, Argument(metavar="[FILE]", help="Default: standard input.", show_default=False)
]
Lang = Annotated[str, Option(metavar=LANGS, help="The language of the Indic words.")]
Models = Annotated[
    Path | None, Option(metavar="DIR", help="Models from `adapt` or `train`. Default: the bundled.")
]
All = Annotated[bool, Option("--all", help="Convert English words too.")]
Accurate = Annotated[bool, Option("--accurate", help="Pool all transliterators. Slower.")]
Method = Annotated[
    Literal["discriminative", "joint", "attention", "pooled"] | None,
    Option(help="The transliterator. Default: discriminative."),
]
Words = Annotated[
    Path | None, Option(metavar="FILE", help="Your word list, which overrides the models.")
]

# Indexing
IndexFolder = Annotated[str, Option("--index", metavar="DIR", help="The index's folder.")]
IndexPath = Annotated[
    str,
    Option(
        "--index", metavar="DIR|URL", help="A folder, or http(s)://host:port/name on OpenSearch."
    ),
]
Backup = Annotated[str, Argument(metavar="BACKUP", help="The backup's folder.")]
DocumentLang = Annotated[
    str | None,
    Option(metavar=f"{LANGS}|auto", help="The Roman words' language. Default: detect each."),
]
Preset = Annotated[
    str | None, Option(metavar="NAME", help="The terms: default, fire-run1 to fire-run4, or plain.")
]
EncoderName = Annotated[
    str | None,
    Option(
        "--encoder",
        metavar="NAME|DIR",
        help="A sentence-transformers model, to search by meaning too. Needs the dense extra.",
    ),
]

# Searching and evaluating
K = Annotated[int, Option("-k", min=1, metavar="N", help="Hits per query, at most.")]
JsonLines = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Filters = Annotated[
    list[str] | None,
    Option("--filter", metavar="FIELD:VALUE", help="Keep only such documents. May be repeated."),
]
Translate = Annotated[
    bool,
    Option("--translate/--no-translate", help="Search words by their translations too."),
]
UseEncoder = Annotated[
    bool,
    Option("--encoder/--no-encoder", help="Search by meaning too, if the index has an encoder."),
]
SynonymFile = Annotated[
    Path | None,
    Option("--synonyms", metavar="FILE", help="Your words that are to find each other."),
]
Topics = Annotated[Path, Argument(metavar="TOPICS", help="qid<TAB>query lines, or FIRE topics.")]
Qrels = Annotated[Path, Argument(metavar="QRELS", help="Judgments in TREC form.")]
Fields = Annotated[
    str, Option(metavar="LIST", help="What a FIRE topic's query is made of: title,desc,narr.")
]
ScorerName = Annotated[
    Literal["bm25", "dfr", "dfr-g"] | None,
    Option("--scorer", help="The first stage's model. Default: the preset's."),
]
K1 = Annotated[float | None, Option("--k1", metavar="X", help="BM25's saturation.")]
B = Annotated[float | None, Option("--b", metavar="X", help="BM25's length normalization.")]
Mu = Annotated[float | None, Option("--mu", metavar="X", help="DFR's Dirichlet prior.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Change a ranking setting. May be repeated."),
]
Align = Annotated[
    bool | None,
    Option(
        "--align/--no-align",
        help="Rerank by alignment, and drop weak matches. Default: with the default preset.",
    ),
]
