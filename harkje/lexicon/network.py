"""A small network that labels each letter of a word: an embedding, bidirectional LSTM layers and a softmax.

Arrays are [letter, word, feature]. The words of a batch have one length, so nothing is padded.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from harkje.jit import njit
from harkje.lexicon.lstm import GATES, lstm
from harkje.progress import progress

Weights = list[np.ndarray]  # in the order of `shapes`
Example = Sequence[tuple[int, int]]  # a word, as (letter, label) pairs

EMBEDDING, HIDDEN, LAYERS = 32, 48, 2
DROPOUT = 0.1
BATCH = 48
LEARNING_RATE, WARM_UP_STEPS = 0.02, 50
MEAN_RATE, SQUARE_RATE, EPSILON, WEIGHT_DECAY = np.array([0.1, 0.02, 1e-5, 0.2], np.float32)  # of AdamW
# Training shows the network about this many words, in a number of epochs within these bounds.
EXAMPLES, MIN_EPOCHS, MAX_EPOCHS = 56_000, 4, 25


def shapes(letters: int, labels: int) -> list[tuple[int, ...]]:
    """The embedding, the output layer and each letter's bias; then each layer's entry, loop and bias, both ways."""
    inputs = (EMBEDDING, *[2 * HIDDEN] * (LAYERS - 1))
    layers = [(2, rows, GATES * HIDDEN) for size in inputs for rows in (size, HIDDEN, 1)]
    return [(letters, EMBEDDING), (2 * HIDDEN, labels), (letters, labels), *layers]


def forward(
    weights: Weights, letters: np.ndarray, dropout: np.random.Generator | None = None
) -> tuple[np.ndarray, Callable[[np.ndarray], Weights]]:
    """The logit of each label, and the function from the gradient of the logits to those of the weights."""
    embedding, output, bias, *layers = weights
    masks, steps_back = [], []

    def dropped(values: np.ndarray) -> np.ndarray:
        if dropout is None:
            return values
        masks.append((dropout.random(values.shape[1:], np.float32) > DROPOUT) / np.float32(1 - DROPOUT))
        return values * masks[-1]  # all letters of a word lose the same features

    features = dropped(embedding[letters])
    for first in range(0, len(layers), 3):
        features, step_back = lstm(features, *layers[first : first + 3])
        features = dropped(features)
        steps_back.append(step_back)

    def backward(of_logits: np.ndarray) -> Weights:
        of_layers: Weights = []
        of_features = (_rows(of_logits) @ output.T).reshape(features.shape)
        for step_back in reversed(steps_back):
            of_features, of_layer = step_back(of_features * masks.pop())
            of_layers = of_layer + of_layers
        by_letter = np.eye(len(embedding), dtype=np.float32)[letters.ravel()].T
        of_embedding = by_letter @ _rows(of_features * masks.pop())
        return [of_embedding, _rows(features).T @ _rows(of_logits), by_letter @ _rows(of_logits), *of_layers]

    logits = (_rows(features) @ output).reshape(*letters.shape, -1)
    logits += bias[letters]
    return logits, backward


def train(words: Sequence[Example], letters: int, labels: int) -> Weights:
    """Minimise the cross-entropy by AdamW, at a rate that falls to zero."""
    random = np.random.default_rng(0)
    weights = [_initial(shape, random) for shape in shapes(letters, labels)]
    weights[0] *= 2 * letters**0.5  # an embedding is looked up, not summed over its rows
    weights[2] = _log_priors(words, letters, labels)
    batches = _batches(words, random)
    means, squares = ([np.zeros_like(weight) for weight in weights] for _ in range(2))
    targets = np.eye(labels, dtype=np.float32)
    with threadpool_limits(1):  # the matrices are too small for threads
        for step, batch in enumerate(progress(batches, "G2P")):
            spelled, said = batch.transpose(2, 1, 0)
            logits, backward = forward(weights, spelled, random)
            odds = np.exp(logits - logits.max(-1, keepdims=True))
            gradients = backward((odds / odds.sum(-1, keepdims=True) - targets[said]) / BATCH)
            rate = np.float32(LEARNING_RATE * min((step + 1) / WARM_UP_STEPS, 1 - step / len(batches)))
            for arrays in zip(weights, gradients, means, squares, strict=True):
                _adam_step(rate, *map(np.ravel, arrays))
    return weights


def _batches(words: Sequence[Example], random: np.random.Generator) -> list[np.ndarray]:
    """The batches of all epochs, each as [word, letter, 2]."""
    by_length = defaultdict(list)
    for word in words:
        by_length[len(word)].append(word)
    groups = [np.array(group, np.int32) for group in by_length.values()]
    batches = []
    for _ in range(min(MAX_EPOCHS, max(MIN_EPOCHS, EXAMPLES // len(words)))):
        epoch = []
        for group in groups:
            epoch += np.array_split(random.permutation(group), math.ceil(len(group) / BATCH))
        batches += [epoch[index] for index in random.permutation(len(epoch))]
    return batches


@njit(cache=True, error_model="numpy")
def _adam_step(rate: float, weight: np.ndarray, gradient: np.ndarray, mean: np.ndarray, square: np.ndarray) -> None:
    for i in range(len(weight)):
        mean[i] += MEAN_RATE * (gradient[i] - mean[i])
        square[i] += SQUARE_RATE * (gradient[i] * gradient[i] - square[i])
        weight[i] -= rate * (mean[i] / (np.sqrt(square[i]) + EPSILON) + WEIGHT_DECAY * weight[i])


def _initial(shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    rows = shape[-2]
    return random.standard_normal(shape, np.float32) * (0.5 * rows**-0.5 if rows > 1 else 0)


def _log_priors(words: Sequence[Example], letters: int, labels: int) -> np.ndarray:
    """A bias that knows each letter's usual labels from the start leaves the layers only the hard choices to learn."""
    counts = np.full((letters, labels), 0.01, np.float32)
    np.add.at(counts, tuple(np.concatenate(words).T), 1)
    return np.log(counts / counts.sum(axis=1, keepdims=True))


def _rows(values: np.ndarray) -> np.ndarray:
    return values.reshape(-1, values.shape[-1])
