"""The transformer language model: perplexity beside the trigram, and the speed of scoring n-best lists."""

import argparse
import logging
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
import yaml
from measure import print_table

from harkje.decoder.nbest import read_nbest
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.ngram import UNKNOWN, NgramModel
from harkje.lm.perplexity import score
from harkje.lm.weights import Predictions
from harkje.rescoring.causal_model import CausalModel
from harkje.rescoring.language_model import load_language_model
from harkje.rescoring.piece_model import PieceModel
from harkje.rescoring.settings import NeuralLmSettings
from harkje.rescoring.training import train_model
from harkje.settings import check
from harkje.text.documents import read_sentences
from harkje.text.normalise import normalise
from harkje.transcript import Word


def spoken(path: Path) -> Corpus:
    return Corpus.of(normalise(sentence, "nl") for sentence in read_sentences(path))


def predictions(trigram: NgramModel, model: PieceModel, text: Corpus) -> Predictions:
    """Of the words that the trigram knows. What the transformer sets aside for other words counts against it."""
    tokens = trigram.ids(text.words)[text.tokens]
    neural = np.concatenate(model.log_probs(list(text.sentences())), dtype=float)
    both = np.column_stack([10 ** score(trigram.tables, tokens), np.exp(neural)])[tokens != UNKNOWN]
    return Predictions(both, np.ones_like(both), np.ones(len(both)))


def perplexity(arguments: argparse.Namespace) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    text, held_out = spoken(arguments.train), {path: spoken(path) for path in (arguments.dev, *arguments.test)}
    settings = check(NeuralLmSettings, arguments.settings)
    started = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        dev = list(held_out[arguments.dev].sentences())
        model = train_model([(text, 1.0)], dev, (), settings, Path(folder, "checkpoint"))
    minutes = (time.process_time() - started) / 60
    if arguments.output:
        model.save(arguments.output)

    trigram = estimate(text, 3)
    found = {path: predictions(trigram, model, corpus) for path, corpus in held_out.items()}
    weights, rows = found[arguments.dev].fit(), []
    for path, each in found.items():
        ngram, neural, mixed = map(each.perplexity, [*np.eye(2), weights])
        rows.append(
            [path, len(each.joint), f"{ngram:.1f}", f"{neural:.1f}", f"{mixed:.1f}", f"{1 - mixed / ngram:.1%}"]
        )
    print(f"{minutes:.1f} core-minutes of training; the transformer's weight is {weights[1]:.2f}\n")
    print_table(["Text", "Tokens", "Trigram", "Transformer", "Mixed", "Below the trigram"], rows)


def padded_batches(name: str, model: CausalModel) -> Callable[[Sequence[Sequence[Word]]], np.ndarray]:
    """The peer: transformers as its manual has it, on the same tokens."""
    from transformers import AutoModelForCausalLM

    network = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    @torch.inference_mode()
    def scores(sentences: Sequence[Sequence[Word]]) -> np.ndarray:
        rows = [torch.tensor(model.tokens(sentence)) for sentence in sentences]
        tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-100)
        logits = network(tokens[:, :-1].clamp(min=0), use_cache=False).logits
        losses = torch.nn.functional.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten(), reduction="none")
        return -losses.view(len(rows), -1).sum(1).numpy()

    return scores


def speed(arguments: argparse.Namespace) -> None:
    everything = list(read_nbest(arguments.nbest).values())
    chosen = np.random.default_rng(0).permutation(len(everything))[: arguments.lists]
    lists = [[each.words for each in everything[index]] for index in chosen]
    rows = []
    for name in arguments.models:
        model = load_language_model(name)
        scorers = {"Harkje": model.scores}
        if isinstance(model, CausalModel):
            scorers["transformers, a padded batch a list"] = padded_batches(name, model)
        results = []
        for label, scorer in scorers.items():
            scorer(lists[0][:2])
            started = time.perf_counter()
            results.append(np.concatenate([scorer(sentences) for sentences in lists]))
            each = (time.perf_counter() - started) / len(lists)
            rows.append([name, label, f"{1000 * each:.0f}", f"{np.abs(results[-1] - results[0]).max():.4f}"])
    print(f"{len(lists)} lists, {sum(map(len, lists))} hypotheses, {torch.get_num_threads()} thread(s)\n")
    print_table(["Model", "Scorer", "ms a list", "Largest difference"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("perplexity", help="train on Dutch documents, and mix with their trigram")
    command.add_argument("train", type=Path)
    command.add_argument("dev", type=Path, help="the weight of the mixture is fitted on this")
    command.add_argument("test", type=Path, nargs="*")
    command.add_argument("--settings", type=yaml.safe_load, default={}, help="as in neural_lm: '{epochs: 2}'")
    command.add_argument("--output", type=Path, help="a folder to keep the model in")
    command.set_defaults(run=perplexity)
    command = commands.add_parser("speed", help="score the n-best lists of stage 8")
    command.add_argument("nbest", type=Path)
    command.add_argument("models", nargs="+", help="stage 7's folder, or a Hugging Face model")
    command.add_argument("--lists", type=int, default=20, help="the size of the sample")
    command.set_defaults(run=speed)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
