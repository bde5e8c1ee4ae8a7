import logging
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from harkje.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def harkje(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        logging.getLogger("harkje").handlers.clear()  # they write to a stream that closes with this test
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def mini_recipe(tmp_path_factory):
    """A recipe of `harkje new`, run to its end. Mark its tests `xdist_group("mini")`, so that it runs once."""
    folder = tmp_path_factory.mktemp("recipes") / "Ried Súdwest"
    assert main(["new", str(folder)]) == 0
    subprocess.run([folder / "run.sh"], check=True)
    return folder


@pytest.fixture(scope="session")
def mini_work(request):
    """Its work folder; HARKJE_MINI_WORK can name a finished one of egs/mini, to save the time."""
    return Path(os.environ.get("HARKJE_MINI_WORK") or request.getfixturevalue("mini_recipe") / "exp")


@pytest.fixture(scope="session")
def spoken(tmp_path_factory):
    """Three seconds of synthetic speech."""
    from harkje.audio.media import read
    from harkje.corpora.espeak import Reading, read_out

    sentence = Reading("de vergadering van de gemeenteraad is nu geopend", "nl", 150)
    return read(*read_out([sentence], tmp_path_factory.mktemp("spoken")))


@pytest.fixture(scope="session")
def whisper_folder(tmp_path_factory):
    """A tiny Whisper model with random weights, which knows Dutch and writes byte by byte."""
    import torch
    import transformers as hf
    from tokenizers.pre_tokenizers import ByteLevel

    folder = tmp_path_factory.mktemp("whisper")
    symbols = [*sorted(ByteLevel.alphabet()), "<|endoftext|>"]
    special = ["<|startoftranscript|>", "<|nl|>", "<|transcribe|>", "<|notimestamps|>"]
    tokenizer = hf.WhisperTokenizer({symbol: number for number, symbol in enumerate(symbols)}, [])
    tokenizer.add_special_tokens({"additional_special_tokens": special})
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
    config = hf.WhisperConfig(
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
        **dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"), 256),
        decoder_start_token_id=257,
        begin_suppress_tokens=None,
        d_model=16,
        vocab_size=len(tokenizer),
        init_std=0.2,
    )
    torch.manual_seed(0)
    for part in (hf.WhisperForConditionalGeneration(config), hf.WhisperFeatureExtractor(), tokenizer):
        part.save_pretrained(folder)
    return folder
