from itertools import groupby, product

import numpy as np
import onnxruntime
import pytest
import sherpa_onnx
import torch

from harkje.acoustic.conformer import LocalAttention
from harkje.acoustic.frontends import Filterbank
from harkje.acoustic.mmi import Denominator
from harkje.acoustic.network import Network, Shape
from harkje.acoustic.onnx import export_onnx
from harkje.acoustic.settings import NetworkSettings
from harkje.acoustic.tdnnf import TdnnfLayer
from harkje.lexicon.units import Units

SMALL = NetworkSettings(width=32, bottleneck=8, layers=2)
CONFORMER = NetworkSettings(kind="conformer", width=16, heads=2, layers=2)
UNITS = Units.of("abc", "letters")
SOUND = np.random.default_rng(0).uniform(-0.5, 0.5, 48000).astype(np.float32)


def test_the_constraint_makes_the_factor_semi_orthogonal():
    torch.manual_seed(0)
    layer = TdnnfLayer(SMALL, 1)
    for _ in range(8):
        layer.constrain()
    product = layer.factor() @ layer.factor().T
    assert torch.allclose(product / product[0, 0], torch.eye(8), atol=1e-4)


def test_a_layer_is_two_convolutions():
    torch.manual_seed(0)
    layer, frames = TdnnfLayer(SMALL, 3).eval(), torch.randn(1, 20, 32)

    def convolve(values, matrix, padding, bias=None):
        kernel = torch.stack(matrix.chunk(2, 1), -1)
        return torch.conv1d(torch.nn.functional.pad(values, padding), kernel, bias, dilation=3)

    wide = convolve(convolve(frames.mT, layer.factor(), (3, 0)), layer.up.weight, (0, 3), layer.up.bias)
    assert torch.allclose(layer(frames), layer.norm(wide.mT.relu()) + 0.66 * frames, atol=1e-5)


@pytest.mark.parametrize("seconds", [0.3, 1.0])
def test_a_conformer_hears_no_further_ahead_than_it_may(seconds):
    torch.manual_seed(0)
    sizes = CONFORMER.model_copy(update={"look_ahead": seconds})
    module = Network(Shape(network=sizes, inputs=80, input_shift=0.01), UNITS).module.eval()
    features = torch.randn(1, 600, 80, requires_grad=True)
    module(features)[0, 70, 0].backward()
    heard_until = (features.grad[0].any(1).nonzero().max() + 1) * 0.01
    assert seconds - 0.031 < heard_until - 70 * 0.03 <= seconds + 1e-6


@pytest.mark.parametrize("length", [1, 47, 48, 49, 130])
def test_local_attention_is_full_attention_under_a_mask(length):
    torch.manual_seed(0)
    attention, frames = LocalAttention(8, 2, 5), torch.randn(2, length, 8)
    around = torch.nn.functional.pad(attention.project(frames), (0, 0, 48, 5))
    queries, keys, values = around.unflatten(2, (3, 2, 4)).permute(2, 0, 3, 1, 4)
    distance = torch.arange(length + 53) - torch.arange(length + 53)[:, None]
    bias = -torch.tensor([2**-6, 2**-1])[:, None, None] * distance.abs()
    bias = bias.masked_fill((distance < -48) | (distance > 5), -torch.inf)
    heads = torch.nn.functional.scaled_dot_product_attention(queries, keys, values, bias)[:, :, 48:-5]
    assert torch.allclose(attention(frames), attention.merge(heads.transpose(1, 2).flatten(2)), atol=1e-5)


@pytest.mark.parametrize("max_table", [1000, 10], ids=["trigram", "bigram"])
def test_mmi_has_the_value_and_gradient_of_brute_force(monkeypatch, max_table):
    monkeypatch.setattr("harkje.acoustic.mmi.MAX_TABLE", max_table)
    torch.manual_seed(0)
    blank, lengths, targets = 1, [5, 3], [[0, 0, 2], [2]]
    denominator = Denominator([[0, 2, 2], [2, 0], [0, 0, 2, 0], []], 3, blank)
    logits = torch.randn(5, 2, 3, dtype=torch.float64, requires_grad=True)
    log_probs = logits.log_softmax(2)

    expected = 0
    for row, (length, target) in enumerate(zip(lengths, targets, strict=True)):
        right, every = [], []
        for path in product(range(3), repeat=length):
            units = [unit for unit, _ in groupby(path) if unit != blank]
            every.append(log_probs[range(length), row, path].sum() + denominator.log_chance(units))
            right += every[-1:] * (units == target)
        expected = expected + torch.stack(every).logsumexp(0) - torch.stack(right).logsumexp(0)

    ctc = torch.nn.functional.ctc_loss(log_probs, torch.tensor([0, 0, 2, 2]), lengths, [3, 1], blank, "sum")
    found = ctc + denominator.log_total(log_probs, lengths) - sum(map(denominator.log_chance, targets))
    assert found.item() == pytest.approx(expected.item(), abs=1e-5)
    gradients = (torch.autograd.grad(loss, logits, retain_graph=True)[0] for loss in (found, expected))
    assert torch.allclose(*gradients, atol=1e-5)


@pytest.mark.parametrize("sizes", [SMALL, CONFORMER], ids=["tdnnf", "conformer"])
def test_onnxruntime_and_sherpa_onnx_agree_with_the_network(tmp_path, sizes):
    torch.manual_seed(0)
    network = Network(Shape(network=sizes, inputs=80, input_shift=0.01), UNITS)
    features = Filterbank()(torch.from_numpy(SOUND))
    network.module.eval().mean.copy_(features.mean(0))
    export_onnx(network, tmp_path)

    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    for count in (10, 11, 12, 300):
        log_probs, lengths = session.run(None, {"x": features[None, :count].numpy(), "x_lens": np.array([count])})
        assert log_probs[0] == pytest.approx(network(features[:count]), abs=1e-4)
        assert lengths[0] == log_probs.shape[1]

    peer = sherpa_onnx.OfflineRecognizer.from_zipformer_ctc(str(tmp_path / "model.onnx"), str(tmp_path / "tokens.txt"))
    stream = peer.create_stream()
    stream.accept_waveform(16000, SOUND)
    peer.decode_stream(stream)
    best = torch.from_numpy(network(features).argmax(1)).unique_consecutive().tolist()
    assert stream.result.text.split() == network.units.text(best).split() != []
