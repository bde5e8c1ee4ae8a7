import pytest

from harkje.subtitles.check import breaches, read_cues
from harkje.subtitles.profiles import PROFILES
from harkje.text.captions import Caption

TTML = '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:p="http://www.w3.org/ns/ttml#parameter" {}>\n<body>{}</body></tt>'


@pytest.mark.parametrize(
    ("profile", "cues", "kinds"),
    [
        ("netflix", [(0, 2.48, "a" * 42), (2.56, 3.393, "b")], []),
        ("netflix", [(0, 5, "a" * 43)], ["line length"]),
        ("netflix", [(0, 5, "u\u0302" * 42)], []),
        ("netflix", [(0, 5, "a|b|c")], ["line count"]),
        ("netflix", [(0, 2, "a" * 35)], ["speed"]),
        ("netflix", [(0, 0.8, "a"), (1, 8.1, "b")], ["duration", "duration"]),
        ("netflix", [(0, 1, "a"), (1.04, 2, "b")], ["gap"]),
        ("netflix", [(0, 6, "a"), (1, 2, "b"), (3, 4, "c")], ["overlap", "overlap"]),
        ("netflix", [(5, 6, "a"), (1, 2, "b"), (3, 4, "c"), (8, 7, "d")], ["order", "order"]),
        ("professional", [(0, 1.3, "a"), (1.4, 3.4, "b" * 31)], ["duration", "speed", "gap"]),
        ("bbc", [(0, 1, "a b c"), (1, 10, "d"), (11, 12, "e")], []),
        ("bbc", [(0, 1, "a b c d"), (1.5, 4, "e" * 38)], ["speed", "line length", "gap"]),
    ],
)
def test_each_norm(profile, cues, kinds):
    captions = [Caption(start, end, text.split("|"), 0) for start, end, text in cues]
    assert [breach.kind for breach in breaches(captions, PROFILES[profile])] == kinds


def test_the_command_names_the_line_and_fails(harkje, tmp_path):
    good, bad = tmp_path / "good.vtt", tmp_path / "bad.SRT"
    good.write_text(f"WEBVTT\n\nNOTE x\n\n00:01.000 --> 00:05.000 line:0\n<v Anna><i>{'a' * 41}&amp;</i>\n")
    bad.write_bytes(b"\xef\xbb\xbf1\r\n00:00:01,000 --> 00:00:01,200\r\nJa.\r\n")
    assert harkje("subtitles", "check", good).status == 0
    outcome = harkje("subtitles", "check", bad, good, "--profile", "Netflix")
    assert outcome.status == 1
    assert outcome.out.splitlines() == [
        f"{bad}:2: duration: 0.20 s; at least 0.833",
        f"{bad}: 1 cue; breaches: duration 1",
        f"{good}: 1 cue; no breach",
    ]


@pytest.mark.parametrize(
    ("rates", "body"),
    [
        ("", '<div><p begin="00:00:01.000" end="2.4s">a\n  <span>b</span><br/><!-- x -->c</p></div>'),
        ("", '<div begin="1s"><p dur="1400ms">a b<br/>c<metadata>x</metadata></p></div>'),
        ("", '<div><p><span begin="1s" end="2s">a b</span><br/><span begin="2s" end="2.4s">c</span></p></div>'),
        ('p:frameRate="25"', '<div><p begin="25f" end="00:00:02:10">a b<br/>c</p></div>'),
        ('p:tickRate="1000"', '<div><p begin="1000t" end="2400t">a b<br/>c</p></div>'),
    ],
)
def test_ttml_as_others_write_it(tmp_path, rates, body):
    (tmp_path / "a.xml").write_text(TTML.format(rates, body))
    assert read_cues(tmp_path / "a.xml") == [Caption(1, 2.4, ["a b", "c"], 2)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.srt", "only words", "found no subtitle"),
        ("a.txt", "", "no subtitle format"),
        ("a.ttml", "<tt>\n<body>", "a.ttml:2: this is not well-formed"),
        ("a.ttml", "<html/>", "not TTML"),
        ("a.ttml", TTML.format("", '<p begin="soon" end="1s"/>'), "a.ttml:2: cannot read the time"),
        ("a.ttml", TTML.format("", "<p>a</p>"), "never ends"),
        ("a.ttml", TTML.format('p:frameRate="0"', ""), "rates"),
    ],
)
def test_a_faulty_file_is_refused(harkje, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    outcome = harkje("subtitles", "check", tmp_path / name)
    assert outcome.status == 2
    assert message in outcome.err
