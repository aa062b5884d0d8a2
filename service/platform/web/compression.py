"""Compresses pages on their way out. A paper's MathML shrinks to about a tenth."""

import gzip

from flask import Response, request

_TEXT = {"text/html", "application/json"}
_LEAST_BYTES = 2048
"""A shorter reply, such as an autosave's, takes a packet or two as it is."""
_LONG_BYTES = 64 * 1024
_LEVEL_IF_SHORT, _LEVEL_IF_LONG = 3, 6
"""The higher takes three times the CPU. It saves a long set 50 ms on a slow phone's line, but one problem only 3 ms."""


def _may_be_a_probe() -> bool:
    """Another site could put guesses at a page's secrets into its address, and learn from the length (BREACH)."""
    return bool(request.query_string) and request.headers.get("Sec-Fetch-Site") not in ("same-origin", "none")


def compress(response: Response) -> Response:
    if (
        (response.content_length or 0) >= _LEAST_BYTES
        and response.status_code in (200, 201)
        and response.mimetype in _TEXT
        and not response.is_streamed
        and request.accept_encodings["gzip"]
        and not _may_be_a_probe()
    ):
        text = response.get_data()
        response.set_data(gzip.compress(text, _LEVEL_IF_SHORT if len(text) < _LONG_BYTES else _LEVEL_IF_LONG, mtime=0))
        response.content_encoding = "gzip"
        response.vary.add("Accept-Encoding")
    return response
