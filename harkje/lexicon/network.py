"""A small bidirectional LSTM that labels each letter of a word.

It is written in NumPy, gradients included, because text commands do without torch. Arrays are [letter, word, feature];
the words of a batch have one length, so nothing is padded.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from harkje.jit import njit
from harkje.progress import progress

Weights = list[np.ndarray]  # in the order of `shapes`

EMBEDDING, HIDDEN, LAYERS = 48, 96, 2
DROPOUT = 0.25
BATCH = 32
LEARNING_RATE, WARM_UP_STEPS, WEIGHT_DECAY = 6e-3, 100, 0.1
# Training shows the network about this many words, in a number of epochs within these bounds.
EXAMPLES, MIN_EPOCHS, MAX_EPOCHS = 100_000, 2, 25


def shapes(letters: int, labels: int) -> list[tuple[int, ...]]:
    """The embedding, the output layer and its bias; then, for both directions of each layer, input, loop and bias."""
    inputs = (EMBEDDING, *[2 * HIDDEN] * (LAYERS - 1))
    layers = [(2, rows, 4 * HIDDEN) for size in inputs for rows in (size, HIDDEN, 1)]
    return [(letters, EMBEDDING), (2 * HIDDEN, labels), (1, labels), *layers]


def forward(
    weights: Weights, letters: np.ndarray, dropout: np.random.Generator | None = None
) -> tuple[np.ndarray, Callable[[np.ndarray], Weights]]:
    """Each label's log probability, and the function from the gradient of the logits to those of the weights."""
    embedding, output, bias, *layers = weights
    masks, steps = [], []

    def dropped(values: np.ndarray) -> np.ndarray:
        if dropout is None:
            return values
        masks.append((dropout.random(values.shape, np.float32) > DROPOUT) / np.float32(1 - DROPOUT))
        return values * masks[-1]

    features = dropped(embedding[letters])
    for first in range(0, len(layers), 3):
        features, step = _lstm(features, *layers[first : first + 3])
        features = dropped(features)
        steps.append(step)
    logits = features @ output + bias
    logits -= logits.max(-1, keepdims=True)

    def backward(of_logits: np.ndarray) -> Weights:
        of_layers: Weights = []
        of_features = of_logits @ output.T
        for step, mask in zip(steps[::-1], masks[:0:-1], strict=True):
            of_features, of_layer = step(of_features * mask)
            of_layers = of_layer + of_layers
        chosen = np.eye(len(embedding), dtype=embedding.dtype)[letters]
        of_embedding = np.tensordot(chosen, of_features * masks[0], ((0, 1), (0, 1)))
        of_output = np.tensordot(features, of_logits, ((0, 1), (0, 1)))
        return [of_embedding, of_output, of_logits.sum((0, 1))[None], *of_layers]

    return logits - np.log(np.exp(logits).sum(-1, keepdims=True)), backward


def train(words: Sequence[Sequence[tuple[int, int]]], letters: int, labels: int) -> Weights:
    """Fit words given as (letter, label) pairs, by AdamW on the cross-entropy."""
    random = np.random.default_rng(0)
    weights = [_initial(shape, random) for shape in shapes(letters, labels)]
    weights[0] *= 2 * letters**0.5  # an embedding is looked up, not summed over its rows
    by_length = defaultdict(list)
    for word in words:
        by_length[len(word)].append(word)
    groups = [np.array(group) for group in by_length.values()]
    batches = []
    for _ in range(min(MAX_EPOCHS, max(MIN_EPOCHS, EXAMPLES // len(words)))):
        epoch = [
            part for group in groups for part in np.array_split(random.permutation(group), -(-len(group) // BATCH))
        ]
        batches += [epoch[index] for index in random.permutation(len(epoch))]

    means, squares = ([np.zeros_like(weight) for weight in weights] for _ in range(2))
    targets = np.eye(labels, dtype=np.float32)
    with threadpool_limits(1):  # the matrices are too small for threads, and one thread gives the same result anywhere
        for step, batch in enumerate(progress(batches, "G2P")):
            spelled, said = batch.transpose(2, 1, 0)
            log_probs, backward = forward(weights, spelled, random)
            rate = LEARNING_RATE * min((step + 1) / WARM_UP_STEPS, 1 - step / len(batches))
            gradients = backward((np.exp(log_probs) - targets[said]) / BATCH)
            for arrays in zip(weights, gradients, means, squares, strict=True):
                _adam_step(rate, *map(np.ravel, arrays))
    return weights


@njit(cache=True, error_model="numpy")
def _adam_step(rate: float, weight: np.ndarray, gradient: np.ndarray, mean: np.ndarray, square: np.ndarray) -> None:
    for i in range(len(weight)):
        mean[i] += 0.1 * (gradient[i] - mean[i])
        square[i] += 0.02 * (gradient[i] * gradient[i] - square[i])
        weight[i] -= rate * (mean[i] / (np.sqrt(square[i]) + 1e-5) + WEIGHT_DECAY * weight[i])


def _initial(shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    rows = shape[-2]
    return random.standard_normal(shape, np.float32) * (0.5 * rows**-0.5 if rows > 1 else 0)


def _lstm(
    inputs: np.ndarray, entry: np.ndarray, loop: np.ndarray, bias: np.ndarray
) -> tuple[np.ndarray, Callable[[np.ndarray], tuple[np.ndarray, Weights]]]:
    """One layer. A leading axis holds the two directions, so that they share each matrix product."""
    length, words, _ = inputs.shape
    both = np.stack([inputs, inputs[::-1]]).reshape(2, length * words, -1)
    gates = (both @ entry + bias).reshape(2, length, words, 4 * HIDDEN)
    new, take, keep, show = np.split(gates, 4, -1)
    hidden, cell = np.zeros((2, 2, length + 1, words, HIDDEN), inputs.dtype)
    for time in range(length):
        gates[:, time] = np.tanh(gates[:, time] + hidden[:, time] @ loop)
        gates[:, time, :, HIDDEN:] = 0.5 * gates[:, time, :, HIDDEN:] + 0.5  # the logistic function, by way of tanh
        cell[:, time + 1] = keep[:, time] * cell[:, time] + take[:, time] * new[:, time]
        hidden[:, time + 1] = show[:, time] * np.tanh(cell[:, time + 1])

    def backward(of_outputs: np.ndarray) -> tuple[np.ndarray, Weights]:
        of_outputs = np.stack([of_outputs[..., :HIDDEN], of_outputs[::-1, :, HIDDEN:]])
        squashed = np.tanh(cell[:, 1:])
        slopes = (take * (1 - new * new), 2 * new * take * (1 - take), 2 * cell[:, :-1] * keep * (1 - keep))
        of_gates = np.stack([*slopes, 2 * squashed * show * (1 - show)], 3)
        through_cell = show * (1 - squashed * squashed)
        loop_back = np.ascontiguousarray(loop.mT)
        of_hidden, of_cell = np.zeros((2, 2, words, HIDDEN), inputs.dtype)
        for time in reversed(range(length)):
            of_hidden += of_outputs[:, time]
            of_cell += of_hidden * through_cell[:, time]
            of_gates[:, time, :, :3] *= of_cell[:, :, None]
            of_gates[:, time, :, 3] *= of_hidden
            of_hidden = of_gates[:, time].reshape(2, words, -1) @ loop_back
            of_cell *= keep[:, time]
        of_gates = of_gates.reshape(2, length * words, -1)
        rightward, leftward = (of_gates @ entry.mT).reshape(2, *inputs.shape)
        of_loop = hidden[:, :-1].reshape(2, -1, HIDDEN).mT @ of_gates
        return rightward + leftward[::-1], [both.mT @ of_gates, of_loop, of_gates.sum(1, keepdims=True)]

    return np.concatenate([hidden[0, 1:], hidden[1, :0:-1]], -1), backward
