import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje import tables
from harkje.errors import HarkjeError
from harkje.tables import read_keyed, read_rows, read_table, write_keyed, write_table

ROWS = [{"path": "a.wav", "text": "Ja, hûs"}, {"path": "b.wav", "text": 'sei "nee"'}]


def table(path, content):
    path.write_bytes(content.encode())
    return [row for _, row in read_table(path, ("path", "text"))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.tsv", 'path\ttext\na.wav\tJa, hûs\nb.wav\tsei "nee"\n'),
        ("t.tsv", '\ufeffPath\t TEXT \r\n\r\na.wav\tJa, hûs\t\r\n\t\r\nb.wav\t"sei ""nee"""'),
        ("t.tsv", 'Export, 2025\n\nid\ttext\tpath\n1\tJa, hûs\ta.wav\nid\ttext\tpath\n2\tsei "nee"\tb.wav\n'),
        ("t.tsv", 'path\ttext\tnote\na.wav\t"Ja,\nhûs"\t"x\n\ny"\nb.wav\tsei "nee"\t"z\n'),
        ("t.tsv", 'path;text\na.wav;Ja, hûs\nb.wav;"sei ""nee"""\n'),
        ("t.csv", 'path,text\na.wav, "Ja, hûs"\nb.wav,"sei ""nee"""\n'),
        ("t.csv", 'sep=;\npath;text\na.wav;Ja, hûs\nb.wav;sei "nee"\n'),
    ],
)
def test_a_table_is_the_same_however_it_was_saved(tmp_path, name, content):
    assert table(tmp_path / name, content) == ROWS


def test_an_unbalanced_quote_stays_in_its_row(tmp_path):
    rows = table(tmp_path / "t.tsv", 'path\ttext\na\t"Kom mar\nb\tsei er"\n')
    assert [row["text"] for row in rows] == ['"Kom mar', 'sei er"']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("path,words\na,b\n", "no column named text"),
        ("", "no column named path, text"),
        ("path,text,Text\na,b,c\n", "two columns are named 'text'"),
        ("path,text\na,ja, hear\n", r"t.csv:2: this row has more cells"),
        ("path,text,\na,ja, hear\n", r"t.csv:2: this row has more cells"),
        ('path,text\na,"ja\nb,nee\n', r"t.csv:2: a quote is out of place"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, content, message):
    with pytest.raises(HarkjeError, match=message):
        table(tmp_path / "t.csv", content)


def test_a_list_is_not_split_at_commas(tmp_path):
    (tmp_path / "terms.txt").write_text("Vries, de\n\nJong, de\n")
    assert list(read_rows(tmp_path / "terms.txt")) == [(1, ["Vries, de"]), (3, ["Jong, de"])]


def test_a_workbook_is_read_within_a_limit(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    for row in (["Title"], [], ["path", "text"], *(list(row.values()) for row in ROWS), ["c.wav", 12]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    rows = list(read_table(tmp_path / "t.xlsx", ("path", "text")))
    assert rows == [(4, ROWS[0]), (5, ROWS[1]), (6, {"path": "c.wav", "text": "12"})]
    monkeypatch.setattr(tables, "MAX_WORKBOOK_BYTES", 100)
    with pytest.raises(HarkjeError, match="unpacks to over"):
        list(read_rows(tmp_path / "t.xlsx"))
    with pytest.raises(HarkjeError, match="cannot read this workbook"):
        table(tmp_path / "t.xlsx", "path\ttext\n")


@given(st.text('a"=+-@;, é', min_size=1).map(str.strip))
def test_written_cells_come_back_and_are_never_formulas(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "written.tsv"
    write_table(path, [{"path": "a", "text": text}])
    assert [row["text"] for _, row in read_table(path, ("path", "text"))] == [text]
    assert not path.read_text().split("\t")[-1].startswith(("=", "+", "-", "@", '"='))


def test_keyed_files(tmp_path):
    path = tmp_path / "text"
    path.write_bytes("\ufeffb\tit hûs \r\n\r\na\r\n".encode())
    assert read_keyed(path) == {"b": "it hûs", "a": ""}
    write_keyed(path, read_keyed(path))
    assert path.read_text() == "b it hûs\na\n"
    path.write_text("a x\nb y\na z\n")
    with pytest.raises(HarkjeError, match="text:3: the id 'a' is also on line 1"):
        read_keyed(path)
