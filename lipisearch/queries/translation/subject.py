"""Which words of a question are its subject, and which are greetings and pleas around it.

`bhai koi batao` is rare in an encyclopedia, so its idf there is high, but it says nothing about the
topic. No list of pleas is kept. Each word has a *chattiness*: the log of its frequency in talk and
posts over that in informative writing. A hidden Markov model with two states, talk and subject,
then lets neighbours vouch for each other, since pleas come in runs.
"""

import numpy as np

from lipisearch.kernels.compiler import Array, inner

SWITCH_COST = 2.5
"""The cost in nats of going from talk to the subject or back."""
SUBJECT_LEAD = 0.5
"""Questions are chattier than their answers, so this is taken off each word's chattiness."""
MOST_EVIDENCE = 3.0
LEAST_WEIGHT = 0.1
"""A word that is surely talk keeps this weight, in case it is what the query is about."""


@inner
def topic_weights(chattiness: Array, out: Array) -> None:
    """Write each word's weight, which follows its probability of being in the subject.

    The likeliest word gets 1, so a query that is all talk, as a line of a song is, stays as it is.
    """
    switch, odds = np.exp(-SWITCH_COST), 1.0  # odds are those of talk against the subject
    for i in range(len(out)):
        out[i] = odds = odds * _evidence(chattiness[i])
        odds = (odds + switch) / (1 + switch * odds)
    odds, most = 1.0, 0.0
    for i in range(len(out) - 1, -1, -1):
        out[i] = 1 / (1 + out[i] * odds)
        odds, most = odds * _evidence(chattiness[i]), max(most, out[i])
        odds = (odds + switch) / (1 + switch * odds)
    for i in range(len(out)):
        out[i] = LEAST_WEIGHT + (1 - LEAST_WEIGHT) * out[i] / most


@inner
def _evidence(chattiness: float) -> float:
    return float(np.exp(min(max(chattiness - SUBJECT_LEAD, -MOST_EVIDENCE), MOST_EVIDENCE)))
