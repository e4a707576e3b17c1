"""Training the FIRE 2015 labeller, on the shared tasks' posts and on synthetic utterances."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest
from itertools import compress
from statistics import multimode

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.langid.fire_labels import FIRE_LABELS, INDIC, MIXED, NAME, OTHER
from lipisearch.derom.langid.labeller import DISCOUNT, SPOKEN, Dictionary
from lipisearch.derom.langid.word_features import LONGEST_ENDING, WordFeatures, core
from lipisearch.derom.train.data.corpus import Corpus, native_counts
from lipisearch.derom.train.data.posts import Utterance, read_posts
from lipisearch.derom.train.job import Job
from lipisearch.derom.train.langid.labelled_words import LabelledWords
from lipisearch.derom.train.langid.synthetic_queries import QueryMaker
from lipisearch.derom.train.langid.tagger import FIRE_TAGGER, train_tagger
from lipisearch.derom.train.lmplz import letter_model
from lipisearch.derom.translit.candidates import ROMAN
from lipisearch.kernels.hashing import hash_strings

TASK_FILE = "lid/fire2015/train.tsv"
OTHER_FILES = (
    "lid/fire2014-hi/train.tsv",
    "lid/icon2015/bn-dev.tsv",
    "lid/icon2015/bn-train.tsv",
    "lid/icon2015/hi-train.tsv",
    "lid/icon2016/bn-fb.tsv",
    "lid/icon2016/bn-twitter.tsv",
    "lid/icon2016/bn-whatsapp-corrected.tsv",
    "lid/icon2016/hi-twitter.tsv",
    "lid/icon2016/hi-whatsapp.tsv",
    "lid/icon2016/te-fb.tsv",
    "lid/icon2016/te-twitter.tsv",
    "lid/icon2016/te-whatsapp.tsv",
)
LETTER_ORDER = 4
LISTED_SPELLINGS, LETTERED_SPELLINGS = 1_500, 6_000
"""So many of a corpus's spellings join the dictionary, and so many the letter model's words."""
SPELLED = 4_000
"""Together, a corpus's spellings count as so many words of posts."""
SYNTHETIC_UTTERANCES = 60_000
_ALIKE = {"a": "aa", "i": "ee", "u": "oo", "t": "th", "d": "dh", "v": "w", "ch": "chh"}
_RESPELLINGS = [*_ALIKE.items(), *((b, a) for a, b in _ALIKE.items()), ("sh", "s")]


def train_labeller(
    languages: list[LabelledWords],
    job: Job,
    corpora: Sequence[Corpus] = (),
    *,
    hold_out: bool = False,
) -> None:
    """Most languages have few posts, so the tuning posts are trained on too, unless `hold_out`.

    `corpora` add to the dictionaries of their languages.
    """
    data = languages[0].corpus.data
    sides = [read_posts(data, [TASK_FILE, *others]) for others in ((), OTHER_FILES)]
    task, posts = (training if hold_out else training + tuning for training, tuning in sides)
    known = set(map(tuple, task))
    others = [post for post in posts if tuple(post) not in known]
    synthetic = _synthetic(posts, languages, job.scaled(SYNTHETIC_UTTERANCES))
    sources = [(task, 0.5), (others, 0.15), (synthetic, 0.35)]
    train_tagger(sources, FIRE_LABELS, FIRE_TAGGER, WordFeatures(job.folder.parent, ()), job)
    english = languages[0].english.frequencies
    labelled = (corpus for corpus in corpora if corpus.language.code in INDIC)
    spelled = {corpus.language.code: spelled_words(corpus, english) for corpus in labelled}
    write_dictionaries(posts, spelled, job)


def _synthetic(posts: list[Utterance], known: list[LabelledWords], count: int) -> list[Utterance]:
    """Short utterances, equally many in each language, from `posts` and the `known` languages.

    Most of the languages have a few thousand words of posts, so these words are also respelled and
    spliced. Names, numbers and mixed words are added.
    """
    rng = random.Random(0)
    makers = {labelled.code: QueryMaker(labelled) for labelled in known}
    sentences = {x.code: x.literature[::3] + x.typed for x in known}
    english = next(iter(makers.values()))
    names = sorted({w for post in posts for w, label in post if label == NAME and w.istitle()})
    made: list[Utterance] = []
    for code in INDIC:
        found = ([core(w) for w, label in post if label == code and core(w)] for post in posts)
        phrases = [phrase for phrase in found if phrase]
        words = sorted({word for phrase in phrases for word in phrase})
        maker = makers.get(code, english)
        endings = maker.endings if code in makers else _endings(posts, code, english)
        for _ in range(1 + count // len(INDIC) if words else 0):
            source = sentences[code] if code in sentences and rng.random() < 0.5 else phrases
            rows = maker.query(source, code, (endings, MIXED))
            for i, (word, label) in enumerate(rows):
                if label == code and _is_mixed(word, endings, maker):
                    rows[i] = word, MIXED
                elif label == code:
                    rows[i] = _varied(word, words, rng), code
            if names and rng.random() < 0.1:
                rows.insert(rng.randint(0, len(rows)), (rng.choice(names), NAME))
            if rng.random() < 0.15:
                rows.insert(rng.randint(0, len(rows)), (str(int(3000 ** rng.random())), OTHER))
            made.append(rows)
    return made


def write_dictionaries(
    posts: list[Utterance], spelled: dict[str, dict[str, float]], job: Job
) -> None:
    """Write each word's count under each language's label, and a letter model per language.

    `spelled` has more of some languages' words, with their frequencies. The commonest are counted.
    """
    seen = Counter((core(word), label) for post in posts for word, label in post)
    counts = defaultdict(float, {x: float(n) for x, n in seen.items() if x[0] and x[1] in SPOKEN})
    for code, frequencies in spelled.items():
        for word in nlargest(LISTED_SPELLINGS, frequencies, frequencies.__getitem__):
            counts[word, code] = max(counts[word, code], DISCOUNT) + SPELLED * frequencies[word]
    words = sorted({word for word, _ in counts})
    table = np.array([[counts.get((w, label), 0) for label in SPOKEN] for w in words], np.float16)
    keys, arpa = hash_strings(words), job.work / "letters.arpa"
    modelfiles.save(Dictionary(np.sort(keys), table[keys.argsort()]), job.folder)
    for label, column in zip(SPOKEN, table.T, strict=True):
        more = spelled.get(label, {})
        known = {*compress(words, column), *nlargest(LETTERED_SPELLINGS, more, more.__getitem__)}
        model = letter_model([ROMAN, *sorted(known)], ROMAN, [0] * LETTER_ORDER, arpa)
        modelfiles.save(model, job.folder, label)


def spelled_words(corpus: Corpus, english: dict[str, float]) -> dict[str, float]:
    """Roughly how often each spelling is typed, by the language's pairs and its verse and talk.

    Spellings that are commoner in English are left out, since the pairs do not mark loans.
    """
    pairs, talk = corpus.pairs("careful") + corpus.running_pairs, corpus.sources["register"]
    totals, spoken, typed = native_counts(pairs), corpus.mixture(talk), corpus.running_pairs.total()
    found: dict[str, float] = defaultdict(float)
    for (roman, native), count in pairs.items():
        found[roman] += spoken.get(native, 0) * count / totals[native]
        found[roman] += corpus.running_pairs[roman, native] / typed
    total = sum(found.values())
    return {word: p / total for word, p in found.items() if p > 10 * english.get(word, 0)}


def _endings(posts: list[Utterance], code: str, maker: QueryMaker) -> list[str]:
    """What follows the longest English stem in mixed words of posts mainly in the language."""
    posts = [p for p in posts if code in multimode(x for _, x in p if x in INDIC)[:1]]
    mixed = (core(word) for post in posts for word, label in post if label == MIXED)
    sizes = range(2, LONGEST_ENDING)
    splits = ([w[-n:] for n in sizes if len(w) - n > 3 and w[:-n] in maker.english] for w in mixed)
    return [endings[0] for endings in splits if endings]


def _is_mixed(word: str, endings: list[str], maker: QueryMaker) -> bool:
    """Whether the word is an English stem with an Indic ending, though it is labelled Indic."""
    stems = (word[: -len(e)].lower() for e in endings if len(e) > 1 and word.lower().endswith(e))
    return any(len(stem) > 3 and maker.is_english(stem) for stem in stems)


def _varied(word: str, words: list[str], rng: random.Random) -> str:
    pick = rng.random()
    if pick < 0.15:
        old, new = rng.choice([p for p in _RESPELLINGS if p[0] in word] or [("", "")])
        return word.replace(old, new, 1)
    if pick < 0.3 and len(word) > 4:
        other = rng.choice(words)
        return word[: len(word) // 2 + 1] + other[len(other) // 2 :]
    return word
