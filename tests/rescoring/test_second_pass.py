from dataclasses import dataclass, field

import numpy as np
import pytest
import torch
import transformers as hf
from hypothesis import given
from hypothesis import strategies as st

from harkje.acoustic.encoders import keep_encoder
from harkje.decoder.decoder import Decoder
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.units import Units
from harkje.lm.estimate import estimate
from harkje.rescoring.attention import FEW, attend_few
from harkje.rescoring.contest import Sound, Weights
from harkje.rescoring.fitting import Example, fitted
from harkje.rescoring.passages import passages
from harkje.rescoring.proposals import Proposal, change, crossings
from harkje.rescoring.rescorer import Rescorer, Tuning
from harkje.rescoring.settings import RescoreSettings
from harkje.rescoring.whisper import WhisperJudge, keep_judge
from harkje.rescoring.whisper_decoder import HISTORY, Tree
from harkje.training.weights import read_tensors
from harkje.transcript import Word

UNITS = Units.of("abcdefghijklmnopqrstuvwxyz", "letters")
TUNING = Tuning(settings=RescoreSettings(sure=1))


@pytest.fixture(scope="module")
def kept(whisper_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    keep_encoder(str(whisper_folder), folder / "encoder")
    keep_judge(str(whisper_folder), folder / "encoder", folder / "judge")
    return folder / "judge"


@torch.inference_mode()
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 0.02), ("auto", 0.5)])
def test_scores_over_prefix_trees_are_those_of_transformers(whisper_folder, kept, precision, tolerance):
    torch.manual_seed(0)
    judge, sounds = WhisperJudge(kept, precision), [torch.randn(30, 16), torch.randn(7, 16)]
    hearings = judge.listen(sounds, ["nl", "nl"])
    proposed = judge.propose(hearings, ["de raad", "ja"])
    assert all(proposed)
    assert not any(letter.isdigit() for texts in proposed for text in texts for letter in text)
    texts = [["de raad", "de rest", "dé"], ["nee", "de raad"]]
    model = hf.WhisperForConditionalGeneration.from_pretrained(whisper_folder)
    tokenizer, silence = (
        hf.AutoTokenizer.from_pretrained(whisper_folder),
        read_tensors(kept / "model.safetensors")["silence"],
    )
    for sound, own, scores in zip(sounds, texts, judge.score(hearings, texts), strict=True):
        for text, score in zip(own, scores, strict=True):
            tokens = torch.tensor([257, 258, 259, 260, *tokenizer.encode(f" {text}", add_special_tokens=False)])
            logits = model(encoder_outputs=(torch.cat([sound, silence])[None],), decoder_input_ids=tokens[None]).logits
            expected = logits[0, 3:-1].log_softmax(1).gather(1, tokens[4:, None]).sum()
            assert score == pytest.approx(float(expected), abs=tolerance)
    assert (judge.knows("nl"), judge.knows("fy")) == (True, False)


def test_a_text_costs_few_nodes_once_it_has_rejoined_another():
    tree, text = Tree([]), tuple(range(40))
    assert len(tree.grow([text])) == 40
    for other in ((*text[:5], 99, *text[6:]), (*text[:9], 98, 97, *text[9:]), (*text[:20], *text[22:])):
        assert len(tree.grow([other])) <= HISTORY + 1
        assert tree.nodes[other] is tree.nodes[text]
    assert len(tree.grow([text[30:]])) == 10  # the same tokens, but for another part of the sound
    assert len(tree.grow([(50,) * 9])) == 9


@pytest.mark.parametrize("queries", [1, 3, FEW + 1])
def test_attention_for_few_queries_is_torchs(queries):
    torch.manual_seed(queries)
    parts = [torch.randn(1, 3, length, 20).bfloat16() for length in (queries, 77, 77)]
    expected = torch.nn.functional.scaled_dot_product_attention(*(part.float() for part in parts))
    assert torch.allclose(attend_few(*parts).float(), expected, atol=0.01)


def test_a_change_is_the_same_in_texts_that_differ_elsewhere():
    def changed(base, other):
        return change(tuple(base), tuple(other))

    assert changed("abcde", "abXde") == changed("Zbcd", "ZbXd") == (tuple("bcd"), tuple("bXd"))
    assert changed("aa", "aaa") == (("a",), ("a", "a"))
    assert changed("ab", "Xb") == (tuple("ab"), tuple("Xb"))


@dataclass
class Listener:
    """Stands in for Whisper: it proposes one text, and finds each word of `doubted` unlikely."""

    text: str
    doubted: tuple = ()
    asked: list = field(default_factory=list)

    def knows(self, language):
        return language == "nl"

    def listen(self, sounds, languages):
        self.asked += languages
        return languages

    def propose(self, hearings, expected):
        return [[self.text] for _ in hearings]

    def score(self, hearings, texts):
        return [[-40.0 * sum(word in self.doubted for word in text.split()) for text in own] for own in texts]


@pytest.fixture(scope="module")
def decoder(tmp_path_factory):
    text = tmp_path_factory.mktemp("lm") / "text.txt"
    lines = {"nl": ["de raad is voor", "het plan is niet goed"], "fy": ["wy binne hjoed tsjin"]}
    text.write_text("".join(f"{f'-{code} '.join(line.split())}-{code}\n" for code in lines for line in lines[code]))
    lm = estimate([text], 2)
    return Decoder(UNITS, Lexicon.spelled(lm.words, UNITS, ("fy", "nl")), lm, ("fy", "nl"))


def said(text, rival=None):
    """Synthetic posteriors; where `rival` has another letter, that is nearly as likely."""
    logits = np.zeros((2 * len(text), len(UNITS.symbols)), np.float32)
    logits[1::2, UNITS.blank] = 12
    for letters, height in ((rival or text, 11), (text, 12)):
        logits[range(0, len(logits), 2), [UNITS.ids.get(letter, UNITS.boundary) for letter in letters]] = height
    return Sound(torch.from_numpy(logits).log_softmax(1).numpy(), 0.02, 10.0, torch.zeros(len(logits), 1))


def second_pass(decoder, listener, sound, tuning=TUNING):
    (contests,) = Rescorer(decoder, tuning, None, listener).contests([sound])
    return tuning.words(contests)


def test_the_winner_has_the_right_words_of_both_passes(decoder):
    sound = said("de raad is niet goed", "de zaal is niet goed")
    words = second_pass(decoder, Listener("De zaal is heel goed. De zaal is", doubted=("raad",)), sound)
    assert [word.tagged for word in words] == ["de-nl", "zaal-nl", "is-nl", "niet-nl", "goed-nl"]
    assert words[1].start == pytest.approx(10.12, abs=0.03)


def test_whisper_cannot_vote_out_a_term(decoder):
    sound, listener = (
        said("de zwolsman is voor", "de zwolaman is voor"),
        Listener("De zwolaman is voor.", ("zwolsman",)),
    )
    assert second_pass(decoder, listener, sound)[1].text == "zwolaman"
    assert second_pass(decoder.with_terms(["Zwolsman"]), listener, sound)[1].text.lower() == "zwolsman"


def test_whisper_is_asked_only_about_unsure_passages_in_its_languages(decoder):
    listener, sound = Listener("Het plan is niet goed."), said("wy binne hjoed tsjin het plan is niet goed")
    assert "".join(word.language[0] for word in second_pass(decoder, listener, sound)) == "ffffnnnnn"
    second_pass(decoder, listener, sound, Tuning(settings=RescoreSettings(sure=0.1)))
    assert listener.asked == ["nl"]


def test_fitting_learns_to_trust_a_judge_that_is_right(decoder):
    start = TUNING.model_copy(update={"judged": Weights(whisper=0.3, unknown=3)})
    rescorer = Rescorer(decoder, start, None, Listener("De raam is voor.", ("raad",)))
    (contests,) = rescorer.contests([said("de raam is voor", "de raad is voor")])
    examples = [Example(contests, ["de", "raam", "is", "voor"], 1.0)] * 50
    tuned = fitted(start, examples, lambda words: [word.text for word in words])
    assert [tuning.words(contests)[1].text for tuning in (start, tuned)] == ["raad", "raam"]


def test_our_words_get_whispers_capitals_and_punctuation():
    proposal = Proposal(" Ja, de raad in Sneek stemt. Ja, de", "nl", ("ja", "de", "raad", "in", "snits", "stemt"))
    assert proposal.words == ("ja", "de", "raad", "in", "sneek", "stemt")
    assert proposal.dressed(("nee", "de", "raad", "in", "snits", "stemt", "niet")) == "Nee, de raad in Snits stemt niet"


@given(*[st.lists(st.sampled_from("abc"), max_size=8).map(tuple)] * 2)
def test_crossings_lead_from_one_text_to_the_other(base, other):
    for _ in range(8):
        base = next(crossings(base, other), base)
    assert base == other


@given(st.lists(st.sampled_from(["fy", "nl"]), max_size=80))
def test_passages_hold_every_word_and_are_short(languages):
    words = [Word("a", number / 2, number / 2 + 0.3, language) for number, language in enumerate(languages)]
    found = passages(words)
    assert [word for _, part in found for word in part] == words
    assert all(part[-1].end - part[0].start <= 12 for _, part in found)
