"""Entropy pruning (Stolcke 1998): drop the n-grams whose loss changes the model least.

The lower orders of a Kneser-Ney model only fit the tokens that the higher orders leave to them, so plain pruning harms
it (Chelba et al. 2010). The n-grams that stay are therefore fitted anew to the text that the whole model generates.
"""

import numpy as np

from harkje.errors import HarkjeError
from harkje.lm.backoff import RESOLUTION, linear, log10, lower_order, normalise, unlisted_mass
from harkje.lm.ngram import NEVER, START, UNKNOWN, NgramModel
from harkje.lm.traffic import traffic
from harkje.lm.trie import select

REFIT_STEPS = 3


def prune(model: NgramModel, threshold: float = 0.0, size: int | None = None) -> NgramModel:
    """Drop each n-gram that lowers the model's own perplexity by less than the fraction `threshold`.

    With `size`, drop more until at most that many are left. All words stay.
    """
    if not 0 <= threshold < np.inf:
        raise HarkjeError(f"the threshold is {threshold}; give 0 or more, such as 1e-7")
    if size is not None and size < len(model.words):
        raise HarkjeError(f"pruning keeps all {len(model.words):,} words; give a size of at least that")
    usage = traffic(model)
    worth = _worth(model, usage.arrivals)
    kept = worth >= np.log1p(threshold)
    if size is not None and size < sum(model.counts):
        kept &= worth > np.partition(worth[1:], -size - 1)[-size - 1]
    pruned = select(model, kept)
    _refit(pruned, *(_inherited(model, shares, kept) for shares in (usage.states, usage.matches)))
    normalise(pruned)
    return pruned


def without_unknown_ngrams(model: NgramModel) -> NgramModel:
    """Keep `<unk>` only as a unigram.

    In text, words outside the lexicon come in runs, such as a quotation in another script. A decoder that can spell
    new words would take `<unk> <unk>` as leave to spell one after another.
    """
    context, kept = model.contexts(), model.tables.word != UNKNOWN
    for order in range(2, model.order + 1):
        nodes = model.nodes(order)
        kept[nodes] &= kept[context[nodes]]
    kept[: model.nodes(1).stop] = True
    if kept.all():
        return model
    pruned = select(model, kept)
    normalise(pruned)
    return pruned


def _worth(model: NgramModel, histories: np.ndarray) -> np.ndarray:
    """For each node, the relative entropy between the model with it and without it."""
    context = model.contexts()
    longer = slice(model.nodes(1).stop, None)
    history, own, lower = context[longer], linear(model.tables.log_prob[longer]), lower_order(model, context, longer)
    left, left_below = (unlisted_mass(history, values, len(histories))[history] for values in (own, lower))
    new_backoff = (left + own) / (left_below + lower)
    change = own * np.log(own / (new_backoff * lower)) + left * np.log(left / (left_below * new_backoff))

    worth = np.full(len(context), np.inf)
    worth[longer] = np.maximum(histories[history] * change, 0)
    for order in range(model.order, 2, -1):  # an n-gram that stays needs its context and its suffix
        nodes = model.nodes(order)
        for shorter in (context, model.tables.suffix):
            np.maximum.at(worth, shorter[nodes], worth[nodes].copy())
    return worth


def _inherited(model: NgramModel, shares: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The shares of the nodes that stay, after each of the others has left its own to its suffix."""
    shares = np.pad(shares, (0, len(kept) - len(shares)))
    for order in range(model.order, 1, -1):
        nodes = model.nodes(order)
        shares += np.bincount(model.tables.suffix[nodes], shares[nodes] * ~kept[nodes], len(shares))
    return shares[kept]


def _refit(model: NgramModel, states: np.ndarray, matches: np.ndarray) -> None:
    """Give the n-grams the probabilities under which these shares are most likely.

    Backing off is like drawing from the lower order until a word comes up that the history does not list. EM counts
    the rejected draws too.
    """
    context, suffix, size = model.contexts(), model.tables.suffix, len(matches)
    backing_off = states - np.bincount(context, matches, size)
    for order in range(model.order - 1, 0, -1):
        nodes = model.nodes(order)
        backing_off[nodes] = np.maximum(backing_off[nodes], RESOLUTION * states[nodes])
        backing_off += np.bincount(suffix[nodes], backing_off[nodes], size)
    backing_off[0] = 0
    for _ in range(REFIT_STEPS):
        lower = lower_order(model, context, slice(None))
        rejected = lower * (backing_off / unlisted_mass(context, lower, size))[context]
        counts = matches + np.bincount(suffix, rejected, size)
        model.tables.log_prob[1:] = log10(counts / (np.bincount(context, counts, size) + backing_off)[context])[1:]
    model.tables.log_prob[1 + START] = NEVER
