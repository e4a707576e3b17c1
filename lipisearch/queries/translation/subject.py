"""Which words of a question are its subject, and which are greetings and pleas around it.

`bhai koi batao` is rare in an encyclopedia, so its idf there is high, but it says nothing about the
topic. No list of pleas is kept. Each word has a *chattiness*: the log of its frequency in talk and
posts over that in informative writing. The subject is taken to be one run of words, with talk
before it, after it, or both. So `homework` in a plea is outvoted by the talk between it and the
subject, and a chatty word in the middle of the subject keeps its weight.
"""

import numpy as np

from lipisearch.kernels.compiler import Array, inner

EVEN_WORDS, LENGTH_POWER = 16, 4.0
"""From this length, the subject is as likely to start or end at any word as at the query's edge.
In a shorter query, the odds of that fall by this power of the length."""
SUBJECT_LEAD = 0.55
"""Questions are chattier than their answers, so this is taken off each word's chattiness."""
MOST_EVIDENCE, WEAK_EVIDENCE = 3.0, 1.0
"""In nats. Up to the second number, a word's evidence may well be chance, and counts half."""
SURE_ENOUGH, FALL_POWER = 0.6, 1.5
"""A word has its full weight if it is at least this fraction as likely as the likeliest one.
Below that, its weight falls by this power."""
LEAST_WEIGHT = 0.04
"""A word that is surely talk keeps this weight, in case it is what the query is about."""


@inner
def topic_weights(chattiness: Array, out: Array) -> None:
    """Write each word's weight, which follows its probability of being in the subject.

    A run's odds are the product of those of the talk before it and after it, so the sum over all
    the runs that hold a word is one sum over their starts times another over their ends.
    """
    count = len(out)
    cut = LENGTH_POWER * min(np.log(count / EVEN_WORDS), 0.0)  # all of these odds are logs
    talk, starts = cut, 0.0
    for i in range(count):
        out[i] = starts
        talk += _evidence(chattiness[i])
        starts = np.logaddexp(starts, talk)
    talk, ends, most = cut, 0.0, 0.0
    for i in range(count - 1, -1, -1):
        out[i] += ends
        talk, most = talk + _evidence(chattiness[i]), max(most, out[i])
        ends = np.logaddexp(ends, talk)
    for i in range(count):
        sureness = min(np.exp(out[i] - most) / SURE_ENOUGH, 1.0)
        out[i] = LEAST_WEIGHT + (1 - LEAST_WEIGHT) * sureness**FALL_POWER


@inner
def _evidence(chattiness: float) -> float:
    nats = min(max(chattiness - SUBJECT_LEAD, -MOST_EVIDENCE), MOST_EVIDENCE)
    return nats - min(max(nats, -WEAK_EVIDENCE), WEAK_EVIDENCE) / 2
