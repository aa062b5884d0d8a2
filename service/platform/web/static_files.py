"""Each feature's scripts and styles, from its own folder: `lti/steps.js` is `lti/static/steps.js`.

An address begins with a hash of them all, as in `/static/0123456789ab/lti/steps.js`, so browsers keep a file for good.
The relative addresses in a script or a style sheet stay under that hash, and so no file has to be rewritten.
"""

import gzip
import posixpath
import re
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from urllib.parse import quote

from flask import Flask, Response, abort, request
from markupsafe import Markup

from service.platform.features import ROOT
from service.platform.web.maths_font import COMMON, RARE, font_file, font_version
from service.platform.web.styles import site_styles

_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".woff": "font/woff"}
"""Windows takes these from its registry, where scripts are often plain text, which browsers will not run."""
_HASHED = re.compile(r"(?:([0-9a-f]{12})/)?(.*)", re.DOTALL)
_IMPORT = re.compile(rb'^import\s(?:[^";]*\sfrom\s)?"(\.[^"]+)"', re.MULTILINE)
_FOR_GOOD = "public, max-age=31536000, immutable"


@cache
def _files() -> Mapping[str, bytes]:
    """Read once, so that a file always agrees with its hash, even while an upgrade replaces it on the disk."""
    files = {"gatework.css": site_styles().encode()}
    for folder in sorted(ROOT.rglob("static")):
        feature = "" if folder.parent == ROOT else f"{folder.parent.name}/"
        served = (path for path in sorted(folder.rglob("*")) if path.suffix in _MEDIA_TYPES)
        files |= {feature + path.relative_to(folder).as_posix(): path.read_bytes() for path in served}
    return files


@cache
def _hash() -> str:
    return sha256(repr((_files(), font_version())).encode()).hexdigest()[:12]


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_files()[name], mtime=0)


def send_static(address: str) -> Response:
    hashed, name = _HASHED.findall(address)[0]
    # Another hash is from a page of another release, and what we have instead must not be kept under it.
    headers = {"Cache-Control": _FOR_GOOD if hashed == _hash() else "no-cache", "Vary": "Accept-Encoding"}
    if name in (COMMON, RARE):
        content = font_file(name)
    elif name not in _files():
        abort(404)
    elif request.accept_encodings["gzip"]:
        content, headers["Content-Encoding"] = _compressed(name), "gzip"
    else:
        content = _files()[name]
    return Response(content, headers=headers, mimetype=_MEDIA_TYPES[posixpath.splitext(name)[1]])


@cache
def _imported_by(name: str) -> list[str]:
    """At any depth."""
    found = [name]
    for module in found:
        relative = (each.decode() for each in _IMPORT.findall(_files()[module]))
        imports = dict.fromkeys(posixpath.normpath(f"{module}/../{each}") for each in relative)
        found += [each for each in imports if each not in found]
    return found[1:]


def static_url(name: str) -> str:
    return f"{quote(request.script_root)}/static/{_hash()}/{name}"


@cache
def _script_tags(name: str, folder: str) -> Markup:
    early = Markup().join(
        Markup('<link rel="modulepreload" href="{}{}">').format(folder, each) for each in _imported_by(name)
    )
    return Markup('<script type="module" src="{}{}"></script>{}').format(folder, name, early)


def module_script(name: str) -> Markup:
    """A script's tag, with links that fetch all its imports at once. Else each level of them costs a round trip."""
    return _script_tags(name, static_url(""))


def install(app: Flask) -> None:
    app.add_template_global(static_url)
    app.add_template_global(module_script)
