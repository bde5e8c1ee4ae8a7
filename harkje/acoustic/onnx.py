"""A filterbank system's network as ONNX, with the inputs, outputs and token list that sherpa-onnx expects."""

import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from harkje.acoustic.network import Network
from harkje.extras import require_extra
from harkje.files import write_text
from harkje.lexicon.units import WORD_START


class _WithLengths(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network.module.cpu()

    def forward(self, x: Tensor, x_lens: Tensor) -> tuple[Tensor, Tensor]:
        return self.network(x), (x_lens + self.network.subsampling - 1) // self.network.subsampling


def export_onnx(network: Network, folder: Path) -> None:
    """Write `model.onnx` and `tokens.txt`."""
    require_extra("onnx", "exporting the network")
    batch, frames = torch.export.Dim("batch"), torch.export.Dim.DYNAMIC
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _WithLengths(network).eval(),
            (torch.zeros(2, 100, network.shape.inputs), torch.tensor([100, 90])),
            output_names=["log_probs", "log_probs_len"],
            dynamic_shapes={"x": {0: batch, 1: frames}, "x_lens": {0: batch}},
            verbose=False,
        )
    assert program is not None
    # sherpa-onnx knows models by their signature, and ours is that of icefall's CTC models.
    program.model.metadata_props.update(model_type="zipformer2_ctc", version="1")
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of this installation
    units = network.units
    symbols = (WORD_START if number == units.boundary else symbol for number, symbol in enumerate(units.symbols))
    write_text(folder / "tokens.txt", "".join(f"{symbol} {number}\n" for number, symbol in enumerate(symbols)))
    program.save(folder / "model.onnx", external_data=False)
