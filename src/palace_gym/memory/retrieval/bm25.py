"""Okapi BM25 over an inverted index. What holds a term is a drawer, a passage or a room."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import scipy.sparse

from palace_gym.compiled import Floats, Ints, tight_kernel
from palace_gym.memory.arithmetic import log, mean
from palace_gym.memory.retrieval.passages import Passages


class Postings(NamedTuple):
    """Term t occurs in `holder[start[t]:start[t + 1]]`, `frequency` times in each."""

    start: Ints
    holder: Ints
    frequency: Floats
    lengths: Floats  # per holder
    mean_length: float
    shares: Floats  # [holder, reach + offset]: how much of the terms at that offset count as its own


def postings_of(texts: Sequence[list[int]], owners: Ints, owner_count: int, term_count: int) -> Postings:
    """Each text is the numbers of its terms, and belongs to one of the owners."""
    holder = np.repeat(owners, [len(text) for text in texts]).astype(np.int32)
    term = np.fromiter(chain.from_iterable(texts), np.int32, len(holder))
    counts = scipy.sparse.csr_array((np.ones(len(term)), (term, holder)), (term_count, owner_count))
    lengths = np.bincount(holder, minlength=owner_count).astype(float)
    return Postings(
        start=counts.indptr.astype(np.int64),
        holder=counts.indices.astype(np.int32),
        frequency=counts.data,
        lengths=lengths,
        mean_length=mean(lengths),
        shares=np.ones((owner_count, 1)),
    )


def of_passages(drawers: Postings, passages: Passages) -> Postings:
    lengths = passages.gather(drawers.lengths)
    return drawers._replace(lengths=lengths, mean_length=mean(lengths), shares=passages.shares)


def rarity(postings: Postings, terms: Ints) -> Floats:
    """The inverse document frequency of each term."""
    holders = postings.start[terms + 1] - postings.start[terms]
    return log(1 + (len(postings.lengths) - holders + 0.5) / (holders + 0.5))


def score(postings: Postings, terms: Ints, weights: Floats, k1: float, b: float) -> Floats:
    """Of each holder. A term's weight includes its rarity."""
    size = len(postings.lengths)
    scores = np.zeros(size)
    _add_scores(postings, terms, weights, k1, b, np.zeros(size), np.empty(size, np.int32), scores)
    return scores


@tight_kernel
def _add_scores(
    postings: Postings,
    terms: Ints,
    weights: Floats,
    k1: float,
    b: float,
    counts: Floats,
    reached: Ints,
    scores: Floats,
) -> None:
    """`counts` and `reached` are working space: one term's count in each holder, and where it has one."""
    reach = postings.shares.shape[1] // 2
    for position in range(len(terms)):
        term = terms[position]
        reached_count = 0
        for entry in range(postings.start[term], postings.start[term + 1]):
            holder = postings.holder[entry]
            for slot in range(max(holder - reach, 0), min(holder + reach + 1, len(scores))):
                share = postings.shares[slot, reach + holder - slot]
                if share > 0 and counts[slot] == 0:
                    reached[reached_count] = slot
                    reached_count += 1
                counts[slot] += share * postings.frequency[entry]
        for number in range(reached_count):
            slot = reached[number]
            damping = k1 * (1 - b + b * postings.lengths[slot] / postings.mean_length)
            scores[slot] += weights[position] * counts[slot] * (k1 + 1) / (counts[slot] + damping)
            counts[slot] = 0
