"""Time and memory of the `harkje ner` commands, which have no peer."""

import argparse
import tempfile
from pathlib import Path

from bench_score import Pairs, read_pairs, write_pairs
from measure import HARKJE, print_table, run

from harkje.tables import read_table, write_table

COLUMNS = ("number", "recording", "said", "shown", "type", "class", "severity")


def row(pairs: Pairs, folder: Path) -> list[object]:
    reference, hypothesis = write_pairs(pairs, folder)
    workbook, sheet, checked = folder / "errors.xlsx", folder / "errors.tsv", folder / "checked.tsv"
    runs = [run(*HARKJE, "ner", "propose", reference, hypothesis, "-o", path) for path in (workbook, sheet)]
    runs += [run(*HARKJE, "ner", "score", path) for path in (workbook, sheet)]
    errors = [cells | {"checked": "x"} for _, cells in read_table(sheet, COLUMNS)]
    write_table(checked, errors)
    runs.append(run(*HARKJE, "ner", "agree", checked, checked))
    words = sum(len(said.split()) for said, _ in pairs)
    return [f"{words:,}", f"{len(errors):,}", *(f"{one.seconds:.1f} s, {one.peak_mib:.0f} MiB" for one in runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="the data root, with asr_output/")
    pairs, rows = read_pairs(parser.parse_args().data / "asr_output/fy_xlsr_1b_10h.tsv"), []
    for some in pairs[:160], pairs, pairs * 10:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(row(some, Path(folder)))
    jobs = ("propose, XLSX", "propose, TSV", "score, XLSX", "score, TSV", "agree, TSV")
    print_table(["Words", "Rows", *jobs], rows)


if __name__ == "__main__":
    main()
