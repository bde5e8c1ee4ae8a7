import pytest
import torch

from harkje.errors import HarkjeError
from harkje.training.weights import load_weights, write_tensors


@pytest.mark.parametrize("weight", [[[1, 2]], [[1.0, torch.nan]]])
def test_weights_of_a_wrong_type_or_with_nan_are_refused(tmp_path, weight):
    write_tensors(tmp_path / "a.safetensors", {"weight": torch.tensor(weight)})
    with pytest.raises(HarkjeError, match=r"a\.safetensors: the weights 'weight'"):
        load_weights(torch.nn.Linear(2, 1, bias=False), tmp_path / "a.safetensors")
