"""Signs of an interrupted copy in the formats that FFmpeg would read as a shorter recording, without a word."""

import os
import re
from io import BufferedReader

_UNKNOWN_SIZE = 0x7FFF0000  # a program that writes WAV to a pipe states this size or more
_OGG_PAGE = 65307  # the longest page, in bytes (RFC 3533)
_SLACK = 2048  # writers disagree about which headers a size includes


def is_truncated(file: BufferedReader) -> bool:
    if not file.seekable():
        return False
    size = file.seek(0, os.SEEK_END)
    head = _bytes_at(file, 0, 12)
    if head.startswith(b"RIFF"):
        truncated = size + _SLACK < int.from_bytes(head[4:8], "little") < _UNKNOWN_SIZE
    elif head.startswith(b"OggS"):
        truncated = not _ends_with_whole_page(_bytes_at(file, max(0, size - _OGG_PAGE), _OGG_PAGE))
    else:
        truncated = size + _SLACK < _stated_mp3_size(file, head)
    file.seek(0)
    return truncated


def _ends_with_whole_page(tail: bytes) -> bool:
    for page in re.finditer(rb"OggS\x00.{21}(.)", tail, re.DOTALL):
        body = page.end() + page[1][0]
        end = body + sum(tail[page.end() : body])
        if end == len(tail) or (end < len(tail) and tail[page.start() + 5] & 4):  # 4 marks the last page
            return True
    return False


def _stated_mp3_size(file: BufferedReader, head: bytes) -> int:
    """The size in the Xing header of an MP3 file's first frame, or 0."""
    start = 10 + sum(byte << 7 * place for place, byte in enumerate(head[9:5:-1])) if head.startswith(b"ID3") else 0
    xing = re.match(
        rb"\xff.{12,37}?(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", _bytes_at(file, start, 64), re.DOTALL
    )
    return start + int.from_bytes(xing[1]) if xing else 0


def _bytes_at(file: BufferedReader, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)
