"""Bytes as text. Text is UTF-8, or what its byte-order mark says, unless the user names another."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import webencodings

from pipeline.errors import UserError

# What a page offers. A command takes any name that browsers or Python know.
COMMON = {
    "windows-1252": "Western European, Windows",
    "windows-1250": "Central European, Windows",
    "windows-1251": "Cyrillic, Windows",
    "windows-1253": "Greek, Windows",
    "windows-1254": "Turkish, Windows",
    "windows-1255": "Hebrew, Windows",
    "windows-1256": "Arabic, Windows",
    "windows-1257": "Baltic, Windows",
    "windows-1258": "Vietnamese, Windows",
    "windows-874": "Thai, Windows",
    "mac_roman": "Western European, Mac",
    "cp850": "Western European, zips and DOS",
    "cp437": "American, zips and DOS",
    "cp852": "Central European, zips and DOS",
    "cp866": "Cyrillic, zips and DOS",
    "cp857": "Turkish, zips and DOS",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
    "utf-16le": "UTF-16 without its mark",
}
BEFORE, AFTER = 30, 50  # bytes of a sample, around its first that is not ASCII
NOT_ASCII = re.compile(rb"[\x80-\xff]")
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")


class NotUnicode(UserError):
    """Reading can go on once the user names an encoding, which `sample` helps them to choose."""

    def __init__(self, what: str, sample: bytes, encoding: str) -> None:
        shown = _one_line(CONTROL.sub("�", sample.decode("cp1252", "replace")))
        super().__init__(
            f"{what} is {f'neither Unicode nor {encoding}' if encoding else 'not Unicode'}, "
            f"and would read “{shown}” as Windows-1252; name its encoding "
            "(with a command, --encoding NAME) or save it as UTF-8."
        )
        self.sample = sample


class Choice(NamedTuple):
    encoding: str
    title: str
    text: str  # how a sample reads in it


def decode(data: bytes, encoding: str = "", errors: str = "strict") -> str:
    """A byte-order mark wins over `encoding`, which is UTF-8 if empty."""
    return webencodings.decode(data, _lookup(encoding or "utf-8"), errors)[0]


def codec_of(encoding: str) -> str:
    """Python's name for it, for libraries that do their own decoding."""
    return _lookup(encoding or "utf-8").codec_info.name


def checked_encoding(name: str) -> str:
    if name := name.strip():
        _lookup(name)
    return name


def sample_of(text: bytes) -> bytes:
    """Enough of the first line that is not ASCII to tell one encoding from another."""
    if b"\0" in text[:AFTER] or not (found := NOT_ASCII.search(text)):
        return text[: BEFORE + AFTER]
    at = found.start()
    before = re.split(rb"[\r\n]", text[max(0, at - BEFORE) : at])[-1]
    return before + text[at : at + AFTER].splitlines()[0]


def note_on(what: str, text: str, encoding: str) -> str:
    """For a report, so that a wrong choice shows."""
    shown = _one_line(decode(sample_of(text.encode(errors="replace")), errors="ignore"))
    return f"Read {what} with the encoding {encoding}, which gives “{shown}”."


def choices(sample: bytes) -> Iterator[Choice]:
    """The common encodings in which a sample is text. Its end may cut a character."""
    for encoding, title in COMMON.items():
        with suppress(UnicodeError):
            text = _one_line(codecs.getincrementaldecoder(codec_of(encoding))().decode(sample))
            if not CONTROL.search(text) and (b"\0" in sample or encoding != "utf-16le"):
                yield Choice(encoding, title, text)


def _lookup(name: str) -> webencodings.Encoding:
    try:
        if not (encoding := webencodings.lookup(name)):
            b"a".decode(name, "replace")  # refuses the codecs that are not for text, like base64
            encoding = webencodings.Encoding(name, codecs.lookup(name))
    except (LookupError, ValueError):
        raise UserError(
            f"There is no encoding called “{name[:40]}”; "
            "name one such as windows-1252, cp1250, mac_roman or cp932."
        ) from None
    return encoding


def _one_line(text: str) -> str:
    return " ".join(text.split())
