import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harkje.corpora.brackets import Markup, as_brackets, parse_brackets
from harkje.corpora.readers import fame, fcmc
from harkje.corpora.utterance import join_spans

OWN = Markup({"fy": "fy", "nl": "nl", "und": ""}, descriptions=True)


def parse(text, markup):
    spans, faults = parse_brackets(text, "fy", markup)
    return " | ".join(f"{span.text}/{span.language}" for span in spans), faults


@pytest.mark.parametrize(
    ("markup", "text", "expected"),
    [
        (fame.MARKUP, "wy hawwe [eh] de [nl begroting] [spn] sjoen", "wy hawwe eh de/fy | begroting/nl | sjoen/fy"),
        (fame.MARKUP, "[nl de [en deal] is [eh] [fr hiel] goed]", "de/nl | deal/en | is eh/nl | hiel/fy | goed/nl"),
        (fame.MARKUP, "[fr-nl bylden] [fa merci] [o ciao] [hoest]", "bylden/fy | merci/fr | ciao/"),
        (fcmc.MARKUP, "it [nl: plan] [NL:: van][nl :ons] [hè]", "it/fy | plan van ons/nl | hè/fy"),
        (fcmc.MARKUP, "ja [++: hamer [nl: valt]] [--: ruis] [frl-??: sokke] nee", "ja nee/fy"),
        (OWN, "[gelach in de zaal] ja [nl goed] [de: genau] [Voorzitter: stil]", "ja/fy | goed/nl | genau/de"),
        (OWN, "[applaus] []", ""),
    ],
)
def test_switches_become_spans_and_events_go(markup, text, expected):
    assert parse(text, markup) == (expected, [])


@pytest.mark.parametrize(
    ("text", "expected", "fault"),
    [
        ("it [nl: plan van ons", "it/fy | plan van ons/nl", "never closed"),
        ("it plan] fan ús", "it plan fan ús/fy", "closes nothing"),
        ("[++: ik stel foar", "ik stel foar/fy", "never closed"),
        ("[eh ik [nl: stel] foar", "eh ik/fy | stel/nl | foar/fy", "never closed"),
        ("it [ln: plan]", "it/fy | plan/", "'ln' is unknown"),
    ],
)
def test_a_fault_is_named_and_costs_no_word(text, expected, fault):
    spans, (message,) = parse(text, fcmc.MARKUP)
    assert spans == expected
    assert fault in message


WORDS = st.sampled_from(["hûs", "dy't", "plan,", "19:30"])
TREES = st.recursive(WORDS, lambda inner: st.tuples(st.sampled_from(["fr", "nl", "nsn"]), st.lists(inner, max_size=4)))


def written(tree):
    return tree if isinstance(tree, str) else f"[{tree[0]} {' '.join(map(written, tree[1]))}]"


def meant(tree, language):
    if isinstance(tree, str):
        return [(tree, language)]
    label, children = tree
    return [] if label == "nsn" else [word for child in children for word in meant(child, fame.MARKUP.languages[label])]


@given(st.lists(TREES, max_size=5))
def test_any_nesting_gives_each_word_its_innermost_language(trees):
    spans, faults = parse_brackets(" ".join(map(written, trees)), "fy", fame.MARKUP)
    assert (spans, faults) == (join_spans(meant(("fr", trees), "fy")), [])


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["[nl: ", "[frl ", "[x ", "[eh]", "]", " ", "\n", " wurd ", ":"])).map("".join))
def test_unbalanced_text_loses_no_word_and_is_reported(text):
    spans, faults = parse_brackets(text, "fy", fcmc.MARKUP)
    said = " ".join(span.text for span in spans)
    assert said.count("wurd") == text.count("wurd")
    assert not set(said) & set("[]")
    assert faults or text.count("[") == text.count("]")


@settings(max_examples=300)
@given(st.text("[]: nl+-eh\t"), st.sampled_from([OWN, fcmc.MARKUP]))
def test_any_text_gives_well_formed_spans(text, markup):
    spans, _ = parse_brackets(text, "fy", markup)
    assert all(span.text and span.text == " ".join(span.text.split()) for span in spans)
    assert spans == join_spans((span.text, span.language) for span in spans)


@given(st.lists(st.tuples(WORDS, st.sampled_from(["fy", "nl", "de", ""]))), st.sampled_from(["fy", ""]))
def test_written_brackets_are_read_back(words, language):
    assert parse_brackets(as_brackets(join_spans(words), language), language, OWN) == (join_spans(words), [])


def test_depth_needs_no_stack():
    assert parse("[nl " * 20_000 + "diep" + "]" * 20_000, OWN) == ("diep/nl", [])
