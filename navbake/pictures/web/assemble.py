"""Puts the page together from its files."""

import html
import json
import re
from collections.abc import Iterator
from importlib.resources import files
from string import Template

from navbake.pictures.drawing import Drawing
from navbake.pictures.options import PictureOptions
from navbake.pictures.web.scene import scene_of
from navbake.support.formatting import visible

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)
_SHADERS = "shared", "face.vertex", "face.fragment", "line.vertex", "line.fragment"


def encode_page(drawing: Drawing, options: PictureOptions) -> bytes:
    scene = scene_of(drawing, options) | {"shaders": {name: _read(f"{name}.glsl") for name in _SHADERS}}
    page = Template(_read("page.html")).substitute(
        title=html.escape(visible(drawing.title) or "Navigation mesh"),
        style=_read("panel.css") + _read("stage.css"),
        # With no "<" in it, no name can end the script element.
        scene=json.dumps(scene, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
        script="\n".join(_modules("main.js", set())),
    )
    return page.encode()


def _modules(name: str, seen: set[str]) -> Iterator[str]:
    """Bundles JS modules, each after its imports. They share one scope, so no two may declare the same name."""
    if name not in seen:
        seen.add(name)
        text = _read(name)
        for imported in _IMPORT.findall(text):
            yield from _modules(imported, seen)
        yield re.sub(r"^export ", "", _IMPORT.sub("", text), flags=re.MULTILINE)


def _read(name: str) -> str:
    return files("navbake.pictures.web").joinpath(name).read_text(encoding="utf-8")
