"""The steps of training. Each language is one, and the models that all share are another."""

import shutil
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from lipisearch.derom import modelfiles, translations
from lipisearch.derom.decode import expansions
from lipisearch.derom.decode.decoder import Decoder, load_decoder
from lipisearch.derom.langid.background import BACKGROUND
from lipisearch.derom.langid.detector import DETECTOR_FILE
from lipisearch.derom.langid.labeller import FOLDER as LABELLER_FOLDER
from lipisearch.derom.train.data import english
from lipisearch.derom.train.data.corpus import PAIR_KINDS, Corpus
from lipisearch.derom.train.decode.chat import train_chat
from lipisearch.derom.train.decode.confusions import count_confusions
from lipisearch.derom.train.decode.precomputed import common_expansions, common_words
from lipisearch.derom.train.job import Job, file_hashes
from lipisearch.derom.train.langid import labeller, tagger
from lipisearch.derom.train.langid.background import train_spellings
from lipisearch.derom.train.langid.collocations import sentence_files, train_collocations
from lipisearch.derom.train.langid.detector import english_profile, language_profile
from lipisearch.derom.train.langid.labelled_words import LabelledWords
from lipisearch.derom.train.lmplz import find_lmplz
from lipisearch.derom.train.roman.build import train_english_words, train_romanizer
from lipisearch.derom.train.translation.build import train_translations
from lipisearch.derom.train.translit import transliterators
from lipisearch.derom.train.translit.multilingual import Multilingual
from lipisearch.formats import atomic
from lipisearch.formats.messages import log
from lipisearch.text.languages import LANGUAGES, language

TAGGER_INPUTS = ("english.npz", "spellings.npz")
"""The shared models that every tagger takes features from."""
_WORD_KINDS = ("text", "borrowed", "supplement", "register", "tuning_words")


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

        @cache
        def corpus_of(code: str) -> Corpus:
            return corpora.get(code) or Corpus(data, LANGUAGES[code])

        def decoder_of(code: str) -> Decoder:
            return load_decoder(newest(code, "network.onnx"))

        @cache
        def multilingual() -> Multilingual:
            codes = sorted({*with_data(data), *langs})
            return Multilingual([corpus_of(code) for code in codes], Job(draft, work, effort))

        def labelled(code: str) -> LabelledWords:
            return LabelledWords(corpus_of(code), english_text, decoder_of(code))

        for code, corpus in corpora.items():
            if not only_translations:
                _train_decoder(
                    corpus, english_text, multilingual(), Job(draft / code, work, effort)
                )
            job = Job(draft / code / translations.FOLDER, work, effort)
            train_translations(corpus, english_text, decoder_of(code), job)
        if only_translations:
            return
        languages = {code: labelled(code) for code in {*langs, *(BACKGROUND if shared else ())}}
        kept = [name for name in TAGGER_INPUTS if not shared and (output / name).exists()]
        if shared:
            background, job = [languages[code] for code in BACKGROUND], Job(draft, work, effort)
            _train_shared(background, list(map(corpus_of, with_data(data))), job)
        else:
            for name in TAGGER_INPUTS:
                shutil.copyfile(newest(name), draft / name)
        for code, corpus in corpora.items():
            job, models = Job(draft / code, work, effort), decoder_of(code).models
            _train_from_labels(languages[code], multilingual(), job)
            train_romanizer(corpus, english_text, models, job)
            modelfiles.save(common_words(corpus, models, english_text.frequencies), job.folder)
            modelfiles.save(common_expansions(corpus, models), job.folder, expansions.FILE)
        for name in kept:
            (draft / name).unlink()


def with_data(data: Path) -> list[str]:
    """The codes of the languages whose pairs are in the data folder."""
    files = {code: Corpus(data, x).files(PAIR_KINDS) for code, x in LANGUAGES.items()}
    return [code for code, names in files.items() if all((data / x).exists() for x in names)]


def _data(corpus: Corpus, *kinds: str) -> dict[str, object]:
    """The record of some of a language's sources, or of them all."""
    sources = {
        kind: corpus.sources[kind] for kind in kinds or corpus.sources if kind in corpus.sources
    }
    return {"sources": sources, "data": file_hashes(corpus.data, corpus.files(sources))}


def _train_decoder(
    corpus: Corpus, english_text: english.EnglishText, shared: Multilingual, job: Job
) -> None:
    """Everything that reads the language's Roman words as native ones."""
    code, size = corpus.language.code, corpus.size.record()
    log.info("%s: training the transliterators", code)
    record = {"recipes": size["networks"]} | _data(corpus, *PAIR_KINDS, "text")
    networks = partial(transliterators.train_networks, corpus, shared)
    job.once(f"{code}-networks", record | {"multilingual": shared.record}, networks)

    def build(job: Job) -> None:
        transliterators.train_ngrams(corpus, job)
        transliterators.train_weights(corpus, job.folder)
        decoder, words = load_decoder(job.folder), list(english_text.frequencies)
        modelfiles.save(count_confusions(corpus, decoder, words), job.folder)

    record = {"size": size, "english": file_hashes(corpus.data, english.FILES)}
    job.once(f"{code}-decoder", record | _data(corpus, *PAIR_KINDS, *_WORD_KINDS), build)


def _train_from_labels(words: LabelledWords, shared: Multilingual, job: Job) -> None:
    """The models that need to know which Roman words are the language's: its chat spellings, its
    profile for the detector, and its tagger.
    """
    code, corpus = words.code, words.corpus
    log.info("%s: training the chat spellings, the detector and the tagger", code)
    record = {
        "size": corpus.size.record(),
        "multilingual": shared.record,
        **_data(corpus),
        "english": file_hashes(corpus.data, english.FILES),
        "tagger": tagger.recipe_of(code)._asdict(),
        "shared": file_hashes(job.folder.parent, TAGGER_INPUTS),
    }

    def build(job: Job) -> None:
        modelfiles.save(train_chat(words), job.folder)
        modelfiles.save(language_profile(words), job.folder, DETECTOR_FILE)
        tagger.train_language_tagger(words, job)

    job.once(f"{code}-labels", record, build)
    job.write_record(record)


def _train_shared(languages: list[LabelledWords], corpora: list[Corpus], job: Job) -> None:
    """English's word list and profile, the taggers' background model and the FIRE labeller."""
    log.info("Training the shared models")
    english_text, data = languages[0].english, languages[0].corpus.data
    files = {*english.FILES, *sentence_files(data), labeller.TASK_FILE, *labeller.OTHER_FILES}
    files = files.union(*(corpus.files([*PAIR_KINDS, "register"]) for corpus in corpora))
    job = job.start(
        "shared",
        tagger=tagger.FIRE_TAGGER._asdict(),
        sources={words.code: words.corpus.sources for words in languages},
        data=file_hashes(data, files.union(*(words.corpus.files() for words in languages))),
    )
    modelfiles.save(english_text.arrays(), job.folder)
    modelfiles.save(english_profile(english_text.frequencies), job.folder, DETECTOR_FILE)
    modelfiles.save(train_collocations(data), job.folder)
    train_english_words(english_text, job)
    spellings = [words.spellings for words in languages]
    modelfiles.save(train_spellings([*spellings, english_text.frequencies]), job.folder)
    (job.folder / LABELLER_FOLDER).mkdir()
    labeller.train_labeller(languages, job._replace(folder=job.folder / LABELLER_FOLDER), corpora)
