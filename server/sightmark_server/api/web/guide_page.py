"""The guide as one file. On a slow link, each further request would cost a round trip, and often a TLS handshake."""

import hashlib
import html
import json
import posixpath
import re
from base64 import b64encode
from functools import cache
from string import Template
from typing import NamedTuple
from urllib.parse import quote

from sightmark.brand import drawings
from sightmark.brand.palette import PALETTE
from sightmark.translations import translation
from sightmark_server.api.web.files import NO_MARKUP, files, page_headers

_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_SCENE = {"street": drawings.SCENE_STREET, "landmark": drawings.SCENE_LANDMARK, "frame": drawings.SCENE_FRAME}


class Page(NamedTuple):
    content: bytes
    headers: dict[str, str]


@cache
def guide_page(language: str, *, right_to_left: bool) -> Page:
    """It is the same for every city, and holds nothing that needs a key."""
    words = translation("guide", [language])
    script = '"use strict"; {\n' + _joined("guide/main.js", set()) + "}"  # a scope as strict as a module's
    style = _text("common/common.css") + _text("guide/guide.css")
    given = {
        "words": words.messages,
        "icons": {name: drawings.svg_path(strokes) for name, strokes in drawings.ICONS.items()},
        "scene": {name: drawings.svg_path(strokes) for name, strokes in _SCENE.items()},
        "colour": PALETTE["page"].dark,
    }
    page = Template(_text("guide/index.html")).substitute(
        PALETTE["page"]._asdict(),
        language=language,
        direction="rtl" if right_to_left else "ltr",
        logo="data:image/svg+xml," + quote(_text("common/logo.svg"), safe=" /=:"),
        no_script=html.escape(words.say("no_script")),
        given=json.dumps(given, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"),
        script=script,
        style=style,
    )
    allowed = f"script-src {_hash(script)}", f"style-src {_hash(style)}", "worker-src 'self'", "manifest-src data:"
    return Page(page.encode(), page_headers(*allowed, NO_MARKUP, "trusted-types worker") | {"Vary": "Accept-Language"})


def _joined(module: str, done: set[str]) -> str:
    """The module after all that it imports, in one scope. So no two may declare one name, or the browser objects."""
    if module in done:
        return ""
    done.add(module)
    source, folder = _text(module), posixpath.dirname(module)
    imported = [_joined(posixpath.normpath(f"{folder}/{path}"), done) for path in _IMPORT.findall(source)]
    return "".join(imported) + re.sub("^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)


def _text(name: str) -> str:
    """With the line ends that a browser would hash, even from a checkout on Windows."""
    return files()[name].decode().replace("\r\n", "\n")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
