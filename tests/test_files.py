import errno
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.files import atomic, atomic_folder, read_json, refuse_overwriting, write_json, write_text

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8))
def test_json_comes_back(tmp_path_factory, value):
    write_json(path := tmp_path_factory.getbasetemp() / "value.json", value)
    assert read_json(path) == json.loads(path.read_bytes()) == value


@pytest.mark.parametrize("text", ["", '{"a": 1', "[" * 200_000, "1" * 5000], ids=["empty", "cut", "deep", "long"])
def test_unreadable_json_is_named(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(HarkjeError, match=r"a\.json.*JSON"):
        read_json(tmp_path / "a.json")


def test_writing_to_a_link_changes_the_file_behind_it(tmp_path):
    (tmp_path / "link.srt").symlink_to(tmp_path / "real")
    with atomic(tmp_path / "link.srt") as draft:
        assert draft.suffix == ".srt"
        draft.write_text("new")
    assert ((tmp_path / "link.srt").is_symlink(), (tmp_path / "real").read_text()) == (True, "new")


def test_a_full_disk_names_the_output_and_keeps_the_old_one(tmp_path):
    write_text(tmp_path / "out/marker", "old")
    with pytest.raises(OSError, match="No space") as raised, atomic_folder(tmp_path / "out", "marker") as draft:
        write_text(draft / "marker", "new")
        with atomic(draft / "more"):
            raise OSError(errno.ENOSPC, "No space left on device")
    assert raised.value.filename == str(tmp_path / "out")
    assert [path.read_text() for path in tmp_path.glob("*/*")] == ["old"]


@pytest.mark.parametrize("output", ["in/a.txt", "in", "link", "in/../in/a.txt"])
def test_an_output_that_is_or_holds_an_input_is_refused(tmp_path, output):
    write_text(source := tmp_path / "in/a.txt", "")
    (tmp_path / "link").symlink_to(source)
    refuse_overwriting(tmp_path / "in/b.txt", [source])
    with pytest.raises(HarkjeError, match=r"would replace a\.txt"):
        refuse_overwriting(tmp_path / output, [source])
