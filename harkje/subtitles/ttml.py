"""EBU-TT-D subtitles (EBU Tech 3380), the TTML profile of European broadcasters."""

import re
from collections.abc import Sequence
from html import escape

from harkje.subtitles.cues import Cue, stamp
from harkje.subtitles.words import language_runs, main_language
from harkje.transcript import Word

_LANGUAGE = re.compile(r"[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*")
_DOCUMENT = """\
<?xml version="1.0" encoding="UTF-8"?>
<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttp="http://www.w3.org/ns/ttml#parameter"
    xmlns:tts="http://www.w3.org/ns/ttml#styling" xmlns:ttm="http://www.w3.org/ns/ttml#metadata"
    xmlns:ebuttm="urn:ebu:tt:metadata" ttp:timeBase="media" ttp:cellResolution="32 15" xml:lang="{language}">
  <head>
    <metadata>
      <ebuttm:documentMetadata>
        <ebuttm:conformsToStandard>urn:ebu:tt:distribution:2018-04</ebuttm:conformsToStandard>
      </ebuttm:documentMetadata>
{agents}    </metadata>
    <styling>
      <style xml:id="cue" tts:fontFamily="proportionalSansSerif" tts:lineHeight="120%" tts:textAlign="center"/>
      <style xml:id="words" tts:color="#FFFFFF" tts:backgroundColor="#000000"/>
    </styling>
    <layout>
      <region xml:id="bottom" tts:origin="5% 70%" tts:extent="90% 25%" tts:displayAlign="after" tts:overflow="visible"/>
    </layout>
  </head>
{body}</tt>
"""
_AGENT = '      <ttm:agent xml:id="{}" type="person"><ttm:name type="full">{}</ttm:name></ttm:agent>\n'
_BODY = '  <body>\n    <div region="bottom" style="cue">\n{}    </div>\n  </body>\n'


def as_ttml(cues: Sequence[Cue]) -> str:
    speakers = dict.fromkeys(cue.speaker for cue in cues if cue.speaker)
    agents = {speaker: f"speaker{number}" for number, speaker in enumerate(speakers, 1)}
    paragraphs = "".join(_paragraph(number, cue, agents) for number, cue in enumerate(cues, 1))
    return _DOCUMENT.format(
        language=_checked(main_language([word for cue in cues for line in cue.lines for word in line])),
        agents="".join(_AGENT.format(agent, escape(speaker)) for speaker, agent in agents.items()),
        body=_BODY.format(paragraphs) if cues else "",  # the schema allows no empty body
    )


def _paragraph(number: int, cue: Cue, agents: dict[str, str]) -> str:
    agent = f' ttm:agent="{agents[cue.speaker]}"' if cue.speaker else ""
    times = f'begin="{stamp(cue.start_ms)}" end="{stamp(cue.end_ms)}"'
    return f'      <p xml:id="cue{number}" {times}{agent}>{"<br/>".join(map(_line, cue.lines))}</p>\n'


def _line(words: Sequence[Word]) -> str:
    """All text stands in spans, and so does the space between two of them."""
    spans = []
    for language, text in language_runs(words):
        attribute = f' xml:lang="{language}"' if _checked(language) else ""
        spans.append(f'<span style="words"{attribute}>{escape(text, quote=False)}')
    return " </span>".join(spans) + "</span>"


def _checked(language: str) -> str:
    return language if _LANGUAGE.fullmatch(language) else ""
