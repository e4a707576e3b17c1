"""The steps of training. Each language is one, and the models that all share are another."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from lipisearch.derom import modelfiles, translations
from lipisearch.derom.decode import expansions
from lipisearch.derom.decode.decoder import Decoder, load_decoder
from lipisearch.derom.langid.detector import BACKGROUND, DETECTOR_FILE, Spellings
from lipisearch.derom.langid.labeller import FOLDER as LABELLER_FOLDER
from lipisearch.derom.langid.word_features import WordFeatures
from lipisearch.derom.train.data import english
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.train.decode.confusions import count_confusions
from lipisearch.derom.train.decode.precomputed import common_expansions, common_words
from lipisearch.derom.train.job import Job, file_hashes
from lipisearch.derom.train.langid import labeller, tagger
from lipisearch.derom.train.langid.detector import train_spellings
from lipisearch.derom.train.langid.labelled_words import LabelledWords
from lipisearch.derom.train.langid.synthetic_queries import tagger_sources
from lipisearch.derom.train.lmplz import find_lmplz
from lipisearch.derom.train.translation.sources import Bitext, is_held_out
from lipisearch.derom.train.translation.table import train_table
from lipisearch.derom.train.translation.usage import train_usage
from lipisearch.derom.train.translation.vectors import ENCODER, WordVectors
from lipisearch.derom.train.translit import transliterators
from lipisearch.formats import atomic
from lipisearch.formats.messages import log
from lipisearch.text.languages import ENGLISH, LANGUAGES, language

TAGGER_INPUTS = ("english.npz", "spellings.npz")
"""The shared models that every tagger takes features from."""
NATIVE_WORDS, _FEWEST_WORDS = 50_000, 500
"""So many of a language's commonest words are encoded for its translation table."""


def train(
    data: Path,
    output: Path,
    work: Path,
    effort: float,
    langs: Sequence[str],
    shared: bool,
    only_translations: bool = False,
) -> None:
    """Build the models of `langs` and, if `shared`, those that all languages share. With
    `only_translations`, build nothing but the translation tables of `langs`.

    A model that is needed but not built here comes from `output`, or else from the package.
    Nothing in `output` is replaced until all the new models are complete.
    """
    corpora = {code: Corpus(data, language(code)) for code in langs}
    english_text = english.EnglishText(data)
    if not only_translations:
        find_lmplz()
    with atomic.folder_draft(output) as draft:

        def newest(name: str, inside: str = "") -> Path:
            built = (x / name for x in (draft, output) if (x / name / inside).exists())
            return next(built, modelfiles.BUNDLED / name)

        def decoder_of(code: str) -> Decoder:
            return load_decoder(newest(code, "network.onnx"))

        def labelled(code: str) -> LabelledWords:
            corpus = corpora.get(code) or Corpus(data, LANGUAGES[code])
            return LabelledWords(corpus, english_text, decoder_of(code))

        for code, corpus in corpora.items():
            if not only_translations:
                _train_decoder(corpus, english_text, Job(draft / code, work, effort))
            job = Job(draft / code / translations.FOLDER, work, effort)
            _train_translations(corpus, english_text, decoder_of(code), job)
        if only_translations:
            return
        languages = {code: labelled(code) for code in {*langs, *(BACKGROUND if shared else ())}}
        kept = [name for name in TAGGER_INPUTS if not shared and (output / name).exists()]
        if shared:
            _train_shared([languages[code] for code in BACKGROUND], Job(draft, work, effort))
        else:
            for name in TAGGER_INPUTS:
                shutil.copyfile(newest(name), draft / name)
        for code in corpora:
            _train_identification(languages[code], Job(draft / code, work, effort))
        for name in kept:
            (draft / name).unlink()


def _record(corpus: Corpus) -> dict[str, object]:
    """The settings and the data of one language's models."""
    return {
        "networks": {name: recipe._asdict() for name, recipe in transliterators.RECIPES.items()},
        "tagger": tagger.LANGUAGE_TAGGER._asdict(),
        "sources": corpus.sources,
        "data": file_hashes(corpus.data, {*corpus.files(), *english.FILES}),
    }


def _train_decoder(corpus: Corpus, english_text: english.EnglishText, job: Job) -> None:
    """Everything that reads the language's Roman words as native ones."""
    log.info("%s: training the transliterators", corpus.language.code)
    job = job.start(corpus.language.code, **_record(corpus))
    transliterators.train_networks(corpus, job)
    transliterators.train_ngrams(corpus, job)
    transliterators.train_weights(corpus, job.folder)
    decoder, frequencies = load_decoder(job.folder), english_text.frequencies
    modelfiles.save(count_confusions(corpus, decoder, list(frequencies)), job.folder)
    modelfiles.save(common_words(corpus, decoder.models, frequencies), job.folder)
    modelfiles.save(common_expansions(corpus, decoder.models), job.folder, expansions.FILE)


def _train_translations(
    corpus: Corpus, english_text: english.EnglishText, decoder: Decoder, job: Job
) -> None:
    """The table between English and the language. All languages share the encoded words."""
    code, bitext = corpus.language.code, Bitext(corpus)
    log.info("%s: building the translation table", code)
    encode = WordVectors(job.work / ENCODER.replace("/", "--"))
    files = file_hashes(corpus.data, {*corpus.files(), *english.FILES, *bitext.files()})
    job = job.start(f"{code}-translation", encoder=ENCODER, data=files)
    texts = {name: x for name, x in corpus.sources["text"].items() if not is_held_out(name)}
    frequencies = corpus.mixture(texts)
    native = sorted(frequencies, key=lambda word: -frequencies[word])
    sizes = (max(job.scaled(x), _FEWEST_WORDS) for x in (english.WORDS, NATIVE_WORDS))
    words = (
        x[:size] for x, size in zip((list(english_text.frequencies), native), sizes, strict=True)
    )
    from_english, to_english = train_table(next(words), next(words), bitext.pairs, encode)
    modelfiles.save(from_english, job.folder, translations.ENGLISH_FILE)
    modelfiles.save(to_english, job.folder, translations.NATIVE_FILE)
    modelfiles.save(train_usage(corpus, decoder), job.folder)


def _train_identification(words: LabelledWords, job: Job) -> None:
    """The language's column of the detector, and the tagger that tells its words from English."""
    code, root = words.code, job.folder.parent
    log.info("%s: training the detector and the tagger", code)
    job = job.start(code, **_record(words.corpus), shared=file_hashes(root, TAGGER_INPUTS))
    indic, other = train_spellings([words.spellings, words.english.frequencies]).weights.T
    modelfiles.save(Spellings(indic - other), job.folder, DETECTOR_FILE)
    sources, features = tagger_sources(words, job), WordFeatures(root, [code])
    tagger.train_tagger(sources, (code, ENGLISH), tagger.LANGUAGE_TAGGER, features, job)


def _train_shared(languages: list[LabelledWords], job: Job) -> None:
    """The English word list, the detector's background model and the FIRE labeller."""
    log.info("Training the shared models")
    english_text, data = languages[0].english, languages[0].corpus.data
    files = {*english.FILES, labeller.TASK_FILE, *labeller.OTHER_FILES}
    job = job.start(
        "shared",
        tagger=tagger.FIRE_TAGGER._asdict(),
        sources={words.code: words.corpus.sources for words in languages},
        data=file_hashes(data, files.union(*(words.corpus.files() for words in languages))),
    )
    modelfiles.save(english_text.arrays(), job.folder)
    spellings = [words.spellings for words in languages]
    modelfiles.save(train_spellings([*spellings, english_text.frequencies]), job.folder)
    (job.folder / LABELLER_FOLDER).mkdir()
    labeller.train_labeller(languages, job._replace(folder=job.folder / LABELLER_FOLDER))
