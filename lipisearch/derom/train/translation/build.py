"""The step of training that makes one language's `translation` folder."""

from lipisearch.derom import modelfiles, translations
from lipisearch.derom.decode.decoder import Decoder
from lipisearch.derom.train.data import english
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.train.job import Job, file_hashes
from lipisearch.derom.train.translation.recipes import COMPACT, FULL, Recipe
from lipisearch.derom.train.translation.sources import Bitext, is_held_out
from lipisearch.derom.train.translation.table import train_table
from lipisearch.derom.train.translation.usage import train_usage
from lipisearch.derom.train.translation.vectors import ENCODER, WordVectors
from lipisearch.formats.messages import log

_FEWEST_WORDS = 500


def train_translations(
    corpus: Corpus, english_text: english.EnglishText, decoder: Decoder, job: Job
) -> None:
    """The table between English and the language. All languages share the encoded words."""
    code, bitext = corpus.language.code, Bitext(corpus)
    log.info("%s: building the translation table", code)
    encode = WordVectors(job.work / ENCODER.replace("/", "--"))
    recipe = _scaled(FULL if corpus.size.is_accurate else COMPACT, job)
    files = file_hashes(corpus.data, {*corpus.files(), *english.FILES, *bitext.files()})
    job = job.start(f"{code}-translation", encoder=ENCODER, recipe=recipe._asdict(), data=files)
    texts = {name: x for name, x in corpus.sources["text"].items() if not is_held_out(name)}
    frequencies = corpus.mixture(texts)
    native = sorted(frequencies, key=lambda word: -frequencies[word])
    words = list(english_text.frequencies), native
    from_english, to_english = train_table(*words, bitext.pairs, encode, recipe, code)
    modelfiles.save(from_english, job.folder, translations.ENGLISH_FILE)
    modelfiles.save(to_english, job.folder, translations.NATIVE_FILE)
    modelfiles.save(train_usage(corpus, decoder, recipe), job.folder)


def _scaled(recipe: Recipe, job: Job) -> Recipe:
    english, native = (
        side._replace(encoded=max(job.scaled(side.encoded), _FEWEST_WORDS)) for side in recipe[:2]
    )
    return recipe._replace(english=english, native=native)
