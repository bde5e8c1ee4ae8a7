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


def test_m2m100_is_told_both_languages(tmp_path, monkeypatch):
    import sentencepiece
    from transformers import M2M100Config, M2M100ForConditionalGeneration, M2M100Tokenizer

    with (tmp_path / "pieces").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(["a b"]), model_writer=file, model_type="char", vocab_size=6, minloglevel=2
        )
    (tmp_path / "words.json").write_text(json.dumps({"<pad>": 0, "</s>": 1, "<unk>": 2, "<s>": 3, "a": 4}))
    tokenizer = M2M100Tokenizer(str(tmp_path / "words.json"), str(tmp_path / "pieces"))
    tokenizer.save_pretrained(tmp_path / "model")
    layers = {
        f"{side}_{size}": 1 for side in ("encoder", "decoder") for size in ("layers", "attention_heads", "ffn_dim")
    }
    M2M100ForConditionalGeneration(M2M100Config(vocab_size=120, **layers, **SIZES)).save_pretrained(tmp_path / "model")
    generate, ends = M2M100ForConditionalGeneration.generate, []

    def watched(model, **inputs):
        tokens = generate(model, **inputs)
        ends.extend([inputs["input_ids"][0, 0], tokens[0, 1]])
        return tokens

    monkeypatch.setattr(M2M100ForConditionalGeneration, "generate", watched)
    Translator(str(tmp_path / "model"), "nl")(["a"], "fy")
    assert ends == [tokenizer.get_lang_id("fy"), tokenizer.get_lang_id("nl")]
