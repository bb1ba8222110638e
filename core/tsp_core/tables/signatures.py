"""Recognises files that people try to open, but that hold no stops."""

import re

from tsp_core.errors import InputError

_SIGNATURES = {
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|RIFF.{4}WEBP"
    rb"|II\*\0|MM\0\*|.{4}ftyp[ah]",
    "a PDF document": rb"%PDF-",
    "an SVG drawing": rb"(?><\?xml.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>|\s)*<svg\b",
    "a web page": rb"(?i:\s*<(?:!DOCTYPE )?html\b)",
    "an Excellon drill file": rb"\s*(?>(?:%|;[^\n]*)\s+)*M48\b",
    "a Gerber file": rb"\s*(?:G04 |%FS[LT]|%TF\.|%MO(?:MM|IN))",
    "a G-code program": rb"\s*(?>(?:%|;[^\n]*|\([^\n]*\))\s+)*"
    rb"(?:N\d+ )?G(?:17|2[018]|9[01]|0?[01] X)[ \r\nG-]",
    "a DXF drawing": rb"\s*(?:999\s+[^\n]*\s+)?0\s+SECTION\s",
    "a shapefile": rb"\0\0\x27\x0a",
    "a database": rb"SQLite format 3",
    "a compressed archive": rb"\x1f\x8b|7z\xbc\xaf|Rar!",
}


def refuse_other_formats(data: bytes) -> None:
    head = data[:2000].removeprefix(b"\xef\xbb\xbf")
    for description, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            raise InputError(
                f"This is {description}, which is not read as stops or data. Use a table, or a"
                " GPX, KML, GeoJSON or TSPLIB file."
            )
