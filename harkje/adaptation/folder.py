"""Writing an adapted model as a model folder of its own."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harkje.adaptation.adapter import Adapted, Adapter
from harkje.adaptation.findings import Edits, Finding, Terms, summary, write_list
from harkje.adaptation.papers import Source, read_papers
from harkje.adaptation.record import RECORD, Record
from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import foreign_decoder, with_weights
from harkje.errors import HarkjeError
from harkje.files import atomic_folder, read_text, refuse_unwritable, write_text
from harkje.lexicon.units import Units
from harkje.lexicon.writing import Writer
from harkje.lm.arpa import open_model
from harkje.lm.ngram import NgramModel
from harkje.model_folder import copy_file, is_hub_model, seal, verify
from harkje.model_names import model_file

LIST = "terms.tsv"
CARD = "README.md"
TEXT_PARTS = ("tagger/", "writing/", "readable/")


@dataclass(frozen=True)
class Report:
    folder: Path
    documents: int
    words: int
    findings: Sequence[Finding]

    def __str__(self) -> str:
        return f"documents: {self.documents:,}, with {self.words:,} words; {summary(self.findings)}"


def adapt(
    model: str | Path,
    documents: Source | Iterable[Source],
    output: str | Path,
    *,
    terms: Terms = None,
    language: str = "",
    weight: float | None = None,
    lm: str | Path | None = None,
    weights: str | Path | None = None,
    text_from: str | Path | None = None,
) -> Report:
    """Write a model that expects what the documents say. The options are those of `harkje adapt`."""
    output, is_foreign = Path(output), is_hub_model(model)
    if weight is not None and not 0 < weight < 1:
        raise HarkjeError(f"the weight is {weight}; choose one between 0 and 1, such as 0.2")
    if text_from and not is_foreign:
        raise HarkjeError("this model has its own text parts; --text-from is for a Hugging Face model", model)
    own = Path(text_from) if text_from else None if is_foreign else Path(model)
    _check_output(output, [Path(model), *filter(None, [own])], terms)
    files = list(verify(own).files) if own else []
    edits, papers = Edits.of(terms), read_papers(documents, language)
    if not (papers or edits.terms or lm or text_from):
        raise HarkjeError("there is nothing to adapt to; name a document, or a list with --terms")

    standing = Record.load(own).terms if own else ()
    with atomic_folder(output, RECORD) as draft:
        decoder = _first_decoder(model, own, open_model(Path(lm)) if lm else None, draft)
        writer = Writer.load(own / "writing") if own else Writer()
        adapted = Adapter(decoder, writer, own).adapt(papers, edits, standing, weight or 0)
        decoder = with_weights(adapted.decoder, Path(weights)) if weights else adapted.decoder
        if edits.terms:
            decoder.with_terms(adapted.terms)  # so that a wrong one fails now, and not when the model is used

        decoder.save(draft / "decoder")
        if own:
            for name in _inherited(files, is_foreign, has_new_lm=bool(papers or lm)):
                copy_file(own / name, draft / name)
        _write_learnt(adapted, writer, draft)
        write_list(listed := draft / LIST, adapted.findings)
        Record(terms=standing, list_digest=_digest(listed)).with_terms(adapted.terms).save(draft)
        seal(draft, decoder.languages, without=LIST)

        report = Report(output, len(papers), adapted.words, adapted.findings)
        write_text(draft / CARD, _card(model, report))
        for file in output.glob("*"):  # such as the list, saved as a workbook
            if file.is_file() and not (draft / file.name).exists():
                shutil.copy2(file, draft)
    return report


def _check_output(output: Path, models: Sequence[Path], terms: Terms) -> None:
    refuse_unwritable(output)
    place = output.resolve()
    for model in (model.resolve() for model in models if model.exists()):
        if place.is_relative_to(model) or model.is_relative_to(place):
            raise HarkjeError("the original model must stay as it is; name a folder beside it with -o", output)
    if (listed := output / LIST).is_file() and (output / RECORD).is_file():
        is_fed_back = isinstance(terms, str | Path) and Path(terms).resolve() == listed.resolve()
        if not is_fed_back and _digest(listed) != Record.load(output).list_digest:
            raise HarkjeError("this list has been edited; give it with --terms, or name another folder with -o", listed)


def _first_decoder(model: str | Path, own: Path | None, lm: NgramModel | None, draft: Path) -> Decoder:
    """The decoder before it has read the papers. `own` is the folder that gives the text parts."""
    if is_hub_model(model):
        units = _keep_network(str(model), draft / "acoustic")
        return foreign_decoder(units, lm or (NgramModel.load(own / "decoder/lm") if own else None))
    decoder = Decoder.load(Path(model, "decoder"))
    return decoder.with_lm(lm) if lm else decoder


def _keep_network(name: str, folder: Path) -> Units:
    """Put a Hugging Face model's network in the folder, so that it needs no hub."""
    from harkje.acoustic.pretrained_ctc import PretrainedCtc  # and so torch, which our own models do without

    units, config = PretrainedCtc(name, "fp32").units, model_file(name, "config.json")
    assert config
    weights = list(config.parent.glob("model*.safetensors"))
    for path in (*weights, *(path for path in config.parent.iterdir() if path.suffix in (".json", ".model"))):
        copy_file(path, folder / path.name)
    if not weights:  # they are a pickle, which a model folder never holds
        import torch
        from transformers import AutoModelForCTC

        from harkje.acoustic.pretrained import load_network, save_pretrained

        save_pretrained(load_network(AutoModelForCTC, name, torch.float32), folder)
    return units


def _inherited(files: Sequence[str], only_text: bool, has_new_lm: bool) -> list[str]:
    """The files that the new model shares with the old."""
    if only_text:
        return [name for name in files if name.startswith(TEXT_PARTS)]
    gone = ["decoder/", RECORD]
    if has_new_lm:  # the neural language model has not read the papers, and would outvote them
        gone.append("rescorer/lm/" if any(name.startswith("rescorer/whisper/") for name in files) else "rescorer/")
    return [name for name in files if not name.startswith(tuple(gone))]


def _write_learnt(adapted: Adapted, writer: Writer, folder: Path) -> None:
    """The parts that the original model did not have."""
    if adapted.tagger and not (folder / "tagger").exists():
        adapted.tagger.save(folder / "tagger")
    if adapted.restorer:
        adapted.restorer.save(folder / "readable")
        writer.save(folder / "writing")


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _card(model: str | Path, report: Report) -> str:
    original = Path(model, CARD)
    name = Path(model).resolve().name if Path(model).exists() else model
    lines = [
        "# Adapted model\n",
        f"Made by `harkje adapt` from `{name}`, whose licence applies.",
        "Its language model holds word sequences of the documents: share it only with those who may read them.\n",
        f"`{LIST}` lists what was added ({report}).\n",
    ]
    if original.is_file():
        lines += ["The scores below are those of the original.\n", read_text(original)]
    return "\n".join(lines)
