"""Stage 10: the tables of the three experiments, with those of de Vos and Verberne beside them.

Reads   data/{dev,test}.jsonl, text/transcripts/, decode/
Writes  score/RESULTS.md
"""

from pathlib import Path

from harkje.corpora.manifests import read_manifest
from harkje.files import read_json, write_text
from harkje.recipe.stage import Stage
from harkje.research.experiments import SPLITS, meeting_of
from harkje.scoring.alignment import align
from harkje.scoring.detection import Detection
from harkje.scoring.errors import Errors, count_errors, scoring_words
from harkje.scoring.interval import wer_interval
from harkje.scoring.markdown import Cell, Table, as_markdown
from harkje.scoring.terms import TermList, all_terms
from harkje.tables import read_keyed

HEADER = ("Dev WER", "Test WER", "Test errors", "95% interval")
PUBLISHED = "Published, on committee meetings:"


def run(stage: Stage) -> None:
    references = {split: read_keyed(stage.input(f"text/transcripts/{split}.txt")) for split in SPLITS}
    meetings = {
        each.id: meeting_of(each) for split in SPLITS for each in read_manifest(stage.input(f"data/{split}.jsonl"))
    }
    lists = {meeting: TermList(terms) for meeting, terms in read_json(stage.input("decode/hotwords.json")).items()}

    def wers(folder: Path) -> list[Cell]:
        counts = {}
        for split, texts in references.items():
            heard = read_keyed(folder / f"{split}.txt")
            pairs = (
                (scoring_words(text, stage.languages), scoring_words(heard[key], ())) for key, text in texts.items()
            )
            counts[split] = [count_errors(*pair) for pair in pairs]
        dev, test = (sum(counts[split], Errors()) for split in SPLITS)
        interval = wer_interval([each.errors for each in counts["test"]], [each.words for each in counts["test"]])
        return [dev.wer, test.wer, f"{test.errors} / {test.words}", interval and "{:.2f} to {:.2f}".format(*interval)]

    def found(folder: Path, split: str) -> Detection:
        alignments = align(references[split], read_keyed(folder / f"{split}.txt"), stage.languages)
        return all_terms(
            lists[meetings[key]].find(pairs) for key, pairs in alignments.items() if meetings[key] in lists
        )

    rows: dict[str, list[list[Cell]]] = {"acoustic": [], "search": [], "hotwords": []}
    for number, system in enumerate(read_json(stage.input("decode/systems.json"))):
        folder, name = stage.input(f"decode/{number}"), system["name"]
        row: list[Cell] = [f"{name} ({system['note']})" if system["note"] else name, *wers(folder)]
        if system["experiment"] == "hotwords":
            dev, test = found(folder, "dev"), found(folder, "test")
            row += [dev.recall, test.precision, test.recall, test.f1]
        rows[system["experiment"]].append(row)

    tables = [
        Table(
            "Experiment 1: acoustic models, greedy",
            ("Model", *HEADER),
            rows["acoustic"],
            f"{PUBLISHED} 28.22 for wav2vec2-base-960h, and 21.42 for the VoxPopuli model.",
        ),
        Table("Experiment 2: language models", ("Search", *HEADER), rows["search"], f"{PUBLISHED} 21.42 to 17.95."),
        folds_table(stage.input("decode/folds.json")),
        Table(
            "Experiment 3: hotwords",
            ("Weight", *HEADER, "Dev recall", "Precision", "Recall", "F1"),
            rows["hotwords"],
            f"{PUBLISHED} recall from 82 to 85, and WER from 17.95 to 25.53.",
        ),
    ]
    write_text(stage.output / "RESULTS.md", as_markdown(table for table in tables if table.rows))


def folds_table(path: Path) -> Table:
    stored = read_json(path)
    errors = [Errors(*fold["errors"]) for fold in stored["folds"]]
    rows: list[list[Cell]] = [
        [fold["held out"], own.words, own.wer, fold["lm"], fold["word"]]
        for fold, own in zip(stored["folds"], errors, strict=True)
    ]
    if rows:
        rows.append(["all", (total := sum(errors, Errors())).words, total.wer, None, None])
    title = f"Cross-validation of the {stored['order']}-gram's weights, on the dev set"
    return Table(title, ("Held out", "Words", "WER", "lm", "word"), rows)
