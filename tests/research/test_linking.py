from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.files import write_text
from harkje.research.dates import find_date
from harkje.research.linking import link, read_links


@given(
    st.dates(date(1950, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%Y%m%d1930", "%Y_%m_%d", "%d-%m-%Y", "%d %B %Y", "%d%b%Y", "%B %d, %Y"]),
)
def test_dates_are_read_as_strftime_writes_them(day, form):
    assert find_date(f"raad_{day.strftime(form)} deel 2").day == day


@pytest.mark.parametrize(
    ("text", "day", "is_doubtful"),
    [
        ("Ried 8 maaie 2025", "2025-05-08", False),
        ("29-november2024", "2024-11-29", False),
        ("08-05-2025", "2025-05-08", True),
        ("23-5-2025", "2025-05-23", False),
        ("5-23-2025", "2025-05-23", False),
        ("motie-15158936", None, False),
        ("2025-02-30", None, False),
        ("begroting 2025", None, False),
    ],
)
def test_dates_in_names(text, day, is_doubtful):
    found = find_date(text)
    assert (found and str(found.day), bool(found and found.doubt)) == (day, is_doubtful)


def links_of(folder, *names):
    for name in names:
        write_text(folder / name, "Agenda voor 9 mei 2025.\n" if name == "dated inside.txt" else "Agenda.\n")
    return {(row["recording"], row["document"], row["status"]) for each in link(folder) for row in [each.row()]}


def test_the_window_is_five_days_before_to_two_after(tmp_path):
    names = {days: f"{date(2025, 3, 2) + timedelta(days)}.txt" for days in range(-7, 5)}
    found = links_of(tmp_path, "video/20250302.mp4", *names.values())
    status = {document: status for _, document, status in found}
    assert [status[name][0] for name in names.values()] == list("aadddddsddaa")


def test_each_meeting_keeps_its_own_documents(tmp_path):
    names = ["0507.mp4", "0508.mp4", "0509.mp4", "0507.txt", "0508.txt"]
    assert links_of(tmp_path, *(f"2025{name}" for name in names)) == {
        ("20250507.mp4", "20250507.txt", "sure"),
        ("20250508.mp4", "20250508.txt", "sure"),
        ("20250509.mp4", "20250507.txt", "doubtful"),
        ("20250509.mp4", "20250508.txt", "doubtful"),
    }


def test_a_folder_of_its_own_goes_before_dates(tmp_path):
    ried, kommisje = "ried/2025-05-08/a.mp4", "kommisje/2025-05-08/b.mp3"
    others = ["ried/2025-05-08/stikken/brief 2025-01-01.txt", "loose.wav", "loose.txt", "undated.txt", "~$lock.docx"]
    assert links_of(tmp_path, ried, kommisje, "dated inside.txt", ".trash/old.mp4", *others) == {
        (ried, others[0], "sure"),
        ("loose.wav", "loose.txt", "sure"),
        (ried, "dated inside.txt", "doubtful"),
        (kommisje, "dated inside.txt", "doubtful"),
        ("", "undated.txt", "alone"),
    }


def test_an_edited_link_finds_its_file_however_the_accent_is_typed(tmp_path):
    links_of(tmp_path, "Su\u0301dwest.mp4", "stikken/hûs.txt")
    write_text(tmp_path / "links.csv", "recording;document\nSúdwest.mp4;stikken\\hu\u0302s.txt\n")
    (found,) = read_links(tmp_path / "links.csv", tmp_path)
    assert (str(found.recording), str(found.document)) == ("Su\u0301dwest.mp4", "stikken/hûs.txt")
