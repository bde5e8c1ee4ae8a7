"""A bidirectional LSTM layer with its gradients, in NumPy, because text commands do without torch.

The cell forgets as much as it takes in, so it has three gates for the usual four (Greff et al., 2017):

    cell = cell + take * (new - cell)        hidden = show * cell

Inputs and outputs are [letter, word, feature]. Inside, a leading axis holds the two directions.
"""

from collections.abc import Callable

import numpy as np

from harkje.jit import njit

Backward = Callable[[np.ndarray], tuple[np.ndarray, list[np.ndarray]]]

GATES = 3
NEW, TAKE, SHOW = range(GATES)
# A plain 0.5 would make the compiled loops work in double precision.
HALF, ONE, TWO = np.array([0.5, 1, 2], np.float32)


def lstm(inputs: np.ndarray, entry: np.ndarray, loop: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, Backward]:
    """The outputs, and the function from their gradient to that of the inputs and those of the three weights."""
    length, words, _ = inputs.shape
    size = loop.shape[1]
    both = np.stack([inputs, inputs[::-1]]).reshape(2, length * words, -1)
    flat_gates = both @ entry
    flat_gates += bias
    gates = flat_gates.reshape(2, length, words, GATES * size)
    by_gate = flat_gates.reshape(2, length, words, GATES, size)
    hidden, cell = np.zeros((2, 2, length + 1, words, size), np.float32)
    for time in range(length):
        summed = hidden[:, time] @ loop
        summed += gates[:, time]
        np.tanh(summed, out=gates[:, time])
        _step(time, by_gate, cell, hidden)

    def backward(of_outputs: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """Call it once only: each gate makes way for its gradient."""
        of_hidden = np.stack([of_outputs[..., :size], of_outputs[::-1, :, size:]])
        of_cell = np.zeros((2, words, size), np.float32)
        loop_back = np.ascontiguousarray(loop.mT)
        for time in reversed(range(length)):
            _step_back(time, by_gate, cell, of_hidden, of_cell)
            if time:
                of_hidden[:, time - 1] += gates[:, time] @ loop_back
        rightward, leftward = (flat_gates @ entry.mT).reshape(2, *inputs.shape)
        of_loop = hidden[:, :-1].reshape(2, -1, size).mT @ flat_gates
        of_bias = np.ones((1, length * words), np.float32) @ flat_gates
        return rightward + leftward[::-1], [both.mT @ flat_gates, of_loop, of_bias]

    return np.concatenate([hidden[0, 1:], hidden[1, :0:-1]], -1), backward


@njit(cache=True, nogil=True)
def _step(time: int, gates: np.ndarray, cell: np.ndarray, hidden: np.ndarray) -> None:
    """All gates have been through tanh. Moved to between 0 and 1, that is the logistic function."""
    for side in range(2):
        for word in range(cell.shape[2]):
            gate, old = gates[side, time, word], cell[side, time, word]
            for unit in range(len(old)):
                take, show = HALF * gate[TAKE, unit] + HALF, HALF * gate[SHOW, unit] + HALF
                value = old[unit] + take * (gate[NEW, unit] - old[unit])
                cell[side, time + 1, word, unit] = value
                hidden[side, time + 1, word, unit] = show * value


@njit(cache=True, nogil=True)
def _step_back(time: int, gates: np.ndarray, cell: np.ndarray, of_hidden: np.ndarray, of_cell: np.ndarray) -> None:
    """Put the gradient before tanh in the place of each gate, and take `of_cell` one letter back."""
    for side in range(2):
        for word in range(cell.shape[2]):
            gate, old, value = gates[side, time, word], cell[side, time, word], cell[side, time + 1, word]
            for unit in range(len(old)):
                new, take, show = gate[NEW, unit], HALF * gate[TAKE, unit] + HALF, HALF * gate[SHOW, unit] + HALF
                of_output = of_hidden[side, time, word, unit]
                of_value = of_cell[side, word, unit] + of_output * show
                gate[NEW, unit] = of_value * take * (ONE - new * new)
                gate[TAKE, unit] = of_value * (new - old[unit]) * TWO * take * (ONE - take)
                gate[SHOW, unit] = of_output * value[unit] * TWO * show * (ONE - show)
                of_cell[side, word, unit] = of_value * (ONE - take)
