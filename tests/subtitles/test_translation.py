import json

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers

from harkje import HarkjeError, Transcript, Word
from harkje.subtitles.formats import read_transcript, write_transcript
from harkje.subtitles.translation import translated
from harkje.subtitles.translator import Translator

MEETING = Transcript(
    (
        Word("Goeie", 1, 2, "fy", speaker="a"),
        Word("moarn.", 5, 6, "fy", speaker="a"),
        Word("Dank", 7, 7.5, "nl", speaker="b"),
        Word("u.", 7.5, 8, "nl", speaker="b"),
    ),
    9,
)
PIECES = ["<pad>", "</s>", "<unk>", "<s>", "a", "▁", ">>deu<<"]
SIZES = {"d_model": 8, "pad_token_id": 0, "eos_token_id": 1, "decoder_start_token_id": 0}


def test_sentences_are_translated_whole_and_timed_over_the_original():
    def translate(sentences, source):
        assert (sentences, source) == (["Goeie moarn."], "fy")
        return ["Een heel goede morgen."]

    result = translated(MEETING, translate, "nl")
    assert result.text == "Een heel goede morgen. Dank u."
    assert {(word.speaker, word.language) for word in result.words[:4]} == {("a", "nl")}
    assert (result.words[0].start, result.words[3].end) == pytest.approx((1, 6))
    assert all(word.start <= 2 or word.start >= 5 for word in result.words)


def test_an_empty_translation_loses_no_sentence():
    assert translated(MEETING, lambda sentences, source: [" "] * len(sentences), "de").verbatim() == MEETING


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

    folder, words = tmp_path_factory.mktemp("t5"), ["<pad>", "</s>", "<unk>", *"abcdefghijklm"]
    tokenizer = Tokenizer(models.WordLevel({word: place for place, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", eos_token="</s>").save_pretrained(folder)
    tasks = {f"translation_{source}_to_de": {"prefix": f"{source}: "} for source in ("fy", "nl")}
    torch.manual_seed(0)
    config = T5Config(vocab_size=16, d_kv=4, d_ff=8, num_layers=1, num_heads=2, task_specific_params=tasks, **SIZES)
    model = T5ForConditionalGeneration(config)
    model.generation_config.suppress_tokens = [0, 1, 2]  # so that random weights say something
    model.save_pretrained(folder)
    return folder


def test_the_command_writes_both_languages(harkje, t5, tmp_path):
    write_transcript(MEETING, tmp_path / "a.json")
    options = ("-o", tmp_path / "out", "--format", "json,srt", "--translate", "DE", "--translation-model", t5)
    assert harkje("subtitles", "render", tmp_path / "a.json", *options).status == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.de.json", "a.de.srt", "a.json", "a.srt"]
    words = read_transcript(tmp_path / "out/a.de.json").words
    assert {(word.language, word.speaker) for word in words} == {("de", "a"), ("de", "b")}


def test_a_language_that_the_model_lacks_is_refused(t5):
    with pytest.raises(HarkjeError, match="not translate into 'fr'"):
        Translator(str(t5), "fr")
    with pytest.raises(HarkjeError, match="not translate 'en' into 'de'"):
        Translator(str(t5), "de")(["Hello."], "en")


@pytest.fixture
def pieces(tmp_path):
    """The files of a SentencePiece tokenizer: its vocabulary, and its model."""
    import sentencepiece

    with (tmp_path / "pieces").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(["a b"]), model_writer=file, model_type="char", vocab_size=6, minloglevel=2
        )
    (tmp_path / "words.json").write_text(json.dumps({word: place for place, word in enumerate(PIECES)}))
    return str(tmp_path / "words.json"), str(tmp_path / "pieces")


@pytest.fixture
def first_tokens(tmp_path, monkeypatch):
    """Translate Frisian with random weights; give the first token that went in, and the first that came out."""

    def translate(tokenizer, network, target):
        layers = {
            f"{side}_{size}": 1 for side in ("encoder", "decoder") for size in ("layers", "attention_heads", "ffn_dim")
        }
        for part in tokenizer, network(network.config_class(vocab_size=120, **layers, **SIZES)):
            part.save_pretrained(tmp_path / "model")
        generate, ends = network.generate, []

        def watched(model, **inputs):
            tokens = generate(model, **inputs)
            ends.extend([inputs["input_ids"][0, 0], tokens[0, 1]])
            return tokens.clamp(max=len(PIECES) - 1)

        monkeypatch.setattr(network, "generate", watched)
        Translator(str(tmp_path / "model"), target)(["a"], "fy")
        return ends

    return translate


def test_m2m100_is_told_both_languages(pieces, first_tokens):
    from transformers import M2M100ForConditionalGeneration, M2M100Tokenizer

    tokenizer = M2M100Tokenizer(*pieces)
    expected = [tokenizer.get_lang_id("fy"), tokenizer.get_lang_id("nl")]
    assert first_tokens(tokenizer, M2M100ForConditionalGeneration, "nl") == expected


@pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")
@pytest.mark.parametrize(("target", "first"), [("en", "▁"), ("deu", ">>deu<<")])
def test_marian_gets_a_marker_only_if_it_has_several_targets(pieces, first_tokens, target, first):
    from transformers import MarianMTModel, MarianTokenizer

    vocabulary, model = pieces
    tokenizer = MarianTokenizer(model, model, vocabulary, target_lang="en")
    assert first_tokens(tokenizer, MarianMTModel, target)[0] == PIECES.index(first)
