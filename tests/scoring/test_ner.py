import csv
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from sklearn.metrics import cohen_kappa_score

from harkje.scoring.ner.agreement import agree

# The first six are examples from Gregori's paper on live subtitling.
CASES = [
    ("The government has reduced spending by 50%", "The government has reduced spending by 15%", "lexis serious"),
    ("Well, FAO has expanded investments", "FAO has expanded investments", "disfluency not serious"),
    ("FAO has calculated that", "Foul has calculated that", "terminology serious"),
    ("We can't do that", "We can do that", "grammar serious"),
    ("food food management", "food management", "disfluency not serious"),
    ("in Sin... Singapore", "in Singapore", "disfluency not serious"),
    ("They met him", "They met he", "grammar not serious"),
    ("Is that so?", "Is that so.", "prosody not serious"),
    ("It is the biochar plan", "It is the buyer plan", "terminology serious"),
    ("It is a sea level", "It is a sealevel", "lexis not serious"),
]


def rows_of(path):
    with Path(path).open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def save(path, rows, **options):
    with Path(path).open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], **options)
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def sheet(files, harkje):
    """A sheet of ten errors in 200 words of subtitles."""
    said, shown = (["ok " * 162, *(case[side] for case in CASES)] for side in (0, 1))
    files(
        **{
            name: "".join(f"u{key} {text}\n" for key, text in enumerate(side))
            for name, side in [("r", said), ("h", shown)]
        },
        terms="biochar",
    )
    assert harkje("ner", "propose", "r", "h", "--terms", "terms", "-o", "sheet.tsv").status == 0
    return rows_of("sheet.tsv")


def test_proposals_are_estimates(sheet, figures, harkje):
    assert [f"{row['class']} {row['severity']}" for row in sheet[1:]] == [case[2] for case in CASES]
    found = figures("ner", "score", "sheet.tsv")
    assert [found[name] for name in ("words", "ner1", "ner2", "terminology_share")] == [200, 96.5, 98, 20]
    assert [found[name] for name in ("ner1_met", "ner2_met", "estimate")] == [False, True, True]
    assert "These are estimates: 10" in harkje("ner", "score", "sheet.tsv").out


def test_corrections_count_however_the_sheet_is_sorted_and_saved(sheet, figures):
    for row in sheet[1:]:
        row.update(checked="X", severity="Not serious")
    sheet[1].update(severity="no error", **{"class": ""})
    sheet[2].update(checked="")
    sheet.append(sheet[3] | {"number": "", "severity": "serious"})
    save("sheet.csv", sheet[::-1], delimiter=";")
    found = figures("ner", "score", "sheet.csv")
    assert [found[name] for name in ("ner1", "ner2", "terminology_share", "unchecked")] == [97.25, 99.5, 30, 1]
    sheet[2].update(checked="x")
    save("sheet.csv", sheet)
    assert not figures("ner", "score", "sheet.csv")["estimate"]


def test_a_workbook_holds_text_only_and_is_never_overwritten(files, figures, refusal):
    cue = "1\n01:02:03,000 --> 01:02:05,000\n{}\n"
    files(**{"=A1_srt": cue.format("it is =SUM #REF! 007")}, shown_srt=cue.format("it is =x \x07y 7"))
    found = figures("ner", "propose", "=A1.srt", "shown.srt", "-o", "a.xlsx")
    page = openpyxl.load_workbook("a.xlsx").active
    assert {cell.data_type for row in page.iter_rows(min_col=2) for cell in row if cell.value} == {"s"}
    assert [cell.value for cell in page[3]][1:7] == ["=A1", "=A1-0001", "1:02:03", "it is", "=SUM", "=x"]
    assert (found["errors"], list(found["recordings"])) == (3, ["=A1"])
    assert "corrections" in refusal("ner", "propose", "=A1.srt", "shown.srt", "-o", "a.xlsx")


def test_no_cell_of_a_tsv_sheet_is_a_formula(files, figures):
    files(said="=A1 it is =SUM(A1)", shown="=A1 it @is -2+3")
    found = figures("ner", "propose", "said", "shown", "-o", "a.tsv")
    assert found["errors"] == 2
    assert not [cell for row in rows_of("a.tsv") for cell in row.values() if cell.startswith(tuple("=@+-"))]


def test_each_recording_has_its_own_figures(files, figures):
    files(r_stm="a 1 s 0 1 ja\nb 1 s 0 1 nee hear\n", h_ctm="a 1 0 1 ja\nb 1 0 0.5 nee\nb 1 0.5 0.4 tafel\n")
    found = figures("ner", "propose", "r.stm", "h.ctm", "-o", "a.tsv")
    assert {name: one["ner1"] for name, one in found["recordings"].items()} == {"a": 100, "b": 50}
    assert (found["ner1"], found["mean_ner1"]) == pytest.approx((200 / 3, 75), abs=1e-3)


@pytest.mark.parametrize(
    ("row", "change", "message"),
    [
        (2, {"class": "lexus"}, "bad.csv:4: 'lexus' is no class"),
        (2, {"severity": ""}, "is no severity"),
        (2, {"number": "1"}, "line 3 has this number"),
        (2, {"recording": "other"}, "'other' is gone"),
        (0, {"shown": "many"}, "whole number"),
    ],
)
def test_a_slip_in_a_sheet_is_named(sheet, refusal, row, change, message):
    sheet[row].update(change)
    save("bad.csv", sheet)
    assert message in refusal("ner", "score", "bad.csv")


def test_agreement_is_on_the_rows_that_everyone_checked(sheet, figures, refusal):
    assert "no row is checked" in refusal("ner", "agree", "sheet.tsv", "sheet.tsv")
    assert "ner agree" in refusal("ner", "score", "sheet.tsv", "sheet.tsv")
    ours, theirs = ([row | {"checked": "x"} for row in sheet] for _ in range(2))
    theirs[1]["checked"], theirs[2]["severity"], theirs[3]["class"] = "", "no error", "lexis"
    save("ours.csv", ours)
    save("theirs.csv", theirs[::-1])
    found = figures("ner", "agree", "ours.csv", "theirs.csv")
    assert (found["left_out"], found["error"]["rows"], found["class"]["percent"]) == (1, 9, 87.5)
    assert (found["severity"]["percent"], found["severity"]["kappa"]) == (100, 1)
    save("theirs.csv", [row | {"said": "other"} for row in theirs])
    assert "copies of one sheet" in refusal("ner", "agree", "ours.csv", "theirs.csv")


def test_cohens_kappa_equals_scikit_learns():
    random = np.random.default_rng(0)
    ours = random.integers(4, size=100)
    theirs = np.where(random.random(100) < 0.6, ours, random.integers(2, size=100))
    expected = np.mean(ours == theirs), cohen_kappa_score(ours, theirs)
    assert agree(list(zip(ours, theirs, strict=True))) == pytest.approx(expected)
    assert agree([("a", "a")] * 3) == (1, None)


def test_fleiss_kappa_of_a_case_worked_by_formula():
    # 6 + 2 + 6 + 2 of 24 ordered pairs agree; by chance, half would.
    assert agree(["aaa", "aab", "bbb", "abb"]) == pytest.approx((2 / 3, 1 / 3))
