"""Stage 10: the shared stage, then tables 1, 2 and 7 of Bentum et al. (2022) with this run's figures beside them."""

import runpy
from collections.abc import Mapping

from harkje.corpora.manifests import read_manifest
from harkje.files import read_text, write_text
from harkje.recipe.stage import Stage
from harkje.scoring.analysis import analyse
from harkje.scoring.figures import Figures
from harkje.scoring.markdown import Cell, Table, as_markdown
from harkje.share import SHARE
from harkje.tables import read_keyed

TABLE_1 = {"FAME! recogniser": 37.81, "basic": 32.16, "speaker": 29.59, "augmented": None}
TABLE_2 = {  # the council recogniser in its speaker set-up, and the FAME! recogniser
    "council": {"fy": (32.05, 32.84), "nl": (19.82, 26.82), "mixed": (36.87, 40.49), "all": (27.38, 31.67)},
    "fame": {"fy": (26.39, 21.25), "nl": (30.30, 19.60), "mixed": (36.29, 27.57), "all": (28.22, 21.65)},
}
TABLE_7 = {
    "compound": (1.17, 0.32, 0.15, 0.69),
    "spelling": (1.96, 0.01, 0.02, 1.94),
    "abbreviation": (1.74, 0.01, 0.19, 1.54),
    "total": (4.87, 0.34, 0.35, 4.18),
}
PURE_FRISIAN, WITHOUT_THEM, SUFFIXES = 33.70, 22.51, 0.83


def run(stage: Stage) -> None:
    runpy.run_path(str(stage.source(SHARE / "local/10_score.py")))["run"](stage)

    references = read_keyed(stage.input("text/transcripts/test.txt"))
    hypotheses = read_keyed(stage.input("rescore/test.txt" if stage.has("rescore/test.txt") else "decode/test.txt"))
    sets: dict[str, dict[str, str]] = {}
    for utterance in read_manifest(stage.input("data/test.jsonl")):
        sets.setdefault(utterance.corpus, {})[utterance.id] = references[utterance.id]
    ours = {corpus: analyse(texts, hypotheses, stage.languages).figures for corpus, texts in sets.items()}

    setup, results = str(stage.extra.get("setup", "own")), stage.output / "RESULTS.md"
    if council := ours.get("council"):
        tables = [table_1(council, setup), table_2(ours, setup), table_7(council)]
        write_text(results, f"{read_text(results)}\n{as_markdown(tables)}")


def table_1(council: Figures, setup: str) -> Table:
    wer = council.get("tagged", council)["wer"]  # output with no words has no tags
    rows = [[name, TABLE_1.get(name), wer if name == setup else None] for name in dict.fromkeys([*TABLE_1, setup])]
    note = "The paper's test set is not published, so this run's is another sample of the same corpus."
    return Table("Table 1: WER with tags, on the council test set", ("Set-up", "Published", "This run"), rows, note)


def table_2(ours: Mapping[str, Figures], setup: str) -> Table:
    rows: list[list[Cell]] = []
    for corpus, published in TABLE_2.items():
        groups = {"all": ours[corpus], **ours[corpus]["by"].get("language", {})} if corpus in ours else {}
        rows += [[corpus, name, *wers, groups.get(name, {}).get("wer")] for name, wers in published.items()]
    header = ("Test set", "Language", "Published, speaker", "Published, FAME!", f"This run, {setup}")
    note = f"The paper's pure Frisian set-up has {PURE_FRISIAN:.2f} on the council's Frisian."
    return Table("Table 2: WER without tags", header, rows, note, labels=2)


def table_7(council: Figures) -> Table:
    keys = ("errors", "insertions", "deletions", "substitutions")
    shares = {
        kind: [100 * counts[key] / max(counts["words"], 1) for key in keys]
        for kind, counts in council["classes"].items()
        if kind in TABLE_7
    }
    shares["total"] = [sum(column) for column in zip(*shares.values(), strict=True)]
    rows: list[list[Cell]] = []
    for kind, published in TABLE_7.items():
        rows += [[kind, "published", *published], [kind, "this run", *shares[kind]]]
    note = (
        f"Without these the WER is {council['wer_without_superficial']:.2f} (published: {WITHOUT_THEM}). "
        f"Suffix errors make {council['classes']['suffix']['wer']:.2f} of that (published: {SUFFIXES})."
    )
    header = ("Class", "", "WER", "Ins", "Del", "Sub")
    return Table("Table 7: shares of the WER, on the council test set", header, rows, note, labels=2)
