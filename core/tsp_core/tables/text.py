"""Decodes the bytes of a text file."""

import codecs
import re

import chardet

from tsp_core.errors import InputError, quoted

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = (*(f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))), "gb18030", "big5")
_SEPARATORS = bytes.maketrans(b",;\t\r", b"\n\n\n\n")
_BETWEEN_CELLS = re.compile(rb"[ |][-+.\d |]{3,}")  # where spaces or bars separate them


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the text, with "\\n" for every line end, and its encoding unless that is Unicode."""
    encoding = encoding or _detected(data)
    if encoding is None:
        raise InputError("This is not a text file. If it is, name its encoding.")
    try:
        text = data.decode(encoding)
    except LookupError as error:
        raise InputError(f"There is no text encoding called {quoted(encoding)}.") from error
    except UnicodeError as error:
        raise InputError(f"The text is not in {encoding}. Name its encoding.") from error
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text, "" if codecs.lookup(encoding).name.startswith("utf") else encoding


def _detected(data: bytes) -> str | None:
    """Detect the encoding. Where it is safe, ASCII cells are hidden from chardet.

    Columns of digits would otherwise outweigh the few cells that reveal the encoding.
    """
    if b"\0" not in data and not data.startswith(b"<?xml"):
        cells = () if data.isascii() else data.translate(_SEPARATORS).split(b"\n")
        data = _BETWEEN_CELLS.sub(b" ", b" ".join(cell for cell in cells if not cell.isascii()))
    known = _UNICODE + _CODE_PAGES
    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=known)["encoding"]
