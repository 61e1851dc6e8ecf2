"""One self-contained web page that runs a pattern."""

from __future__ import annotations

import base64
import html
import json
import re
import zlib
from pathlib import Path
from string import Template
from typing import Any

from lifecircuit.circuit.model import Compiled
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Pattern
from lifecircuit.present import palette
from lifecircuit.present.design import describe_design
from lifecircuit.present.plane import MAX_COORDINATE, plane_data

_LARGEST_GENERATION = 1 << 52  # JavaScript counts exactly up to twice this
_LONGEST_REMARKS = 4000
_STYLE_SHEETS = "page", "ports", "inspector", "layout", "terminal"
_WEB = Path(__file__).with_name("web")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)


def page_html(subject: Compiled | Pattern, title: str) -> str:
    design = page_data(subject, title)
    # Base 64 holds nothing that HTML acts on, whatever the names in the design.
    packed = zlib.compress(json.dumps(design, separators=(",", ":")).encode())
    colours = design["colours"].items()
    return Template(_read("page.html")).substitute(
        title=html.escape(title.encode(errors="replace").decode()),
        colours="".join(f"--{name.replace('_', '-')}:{value};" for name, value in colours),
        style="".join(_read(f"{sheet}.css") for sheet in _STYLE_SHEETS),
        design=base64.b64encode(packed).decode(),
        worker=bundle("worker"),
        script=bundle("main"),
    )


def page_data(subject: Compiled | Pattern, title: str) -> dict[str, Any]:
    """What the page's scripts call the design."""
    pattern = subject.pattern if isinstance(subject, Compiled) else subject
    return {
        "title": title,
        "remarks": "" if isinstance(subject, Compiled) else _remarks(pattern),
        "colours": {name.lower(): value for name, value in vars(palette).items() if name.isupper()},
        "generation": pattern.generation % (_LARGEST_GENERATION // PERIOD * PERIOD),
        "box": pattern.box,
        "torus": pattern.torus,
        **plane_data(subject),
        "reach": MAX_COORDINATE,
        **describe_design(subject),
    }


def bundle(*modules: str) -> str:
    """Join modules and those they import into one script: a page on disk can load no others."""
    included: set[str] = set()

    def with_imports(module: str) -> str:
        if module in included:
            return ""
        included.add(module)
        text = _read(f"{module}.js")
        needed = "".join(map(with_imports, _IMPORT.findall(text)))
        return needed + re.sub(r"(?m)^export ", "", _IMPORT.sub("", text))

    return "".join(map(with_imports, modules))


def _remarks(pattern: Pattern) -> str:
    """The file's comments for people, with their paragraphs joined up for a narrow column."""
    lines = [line.strip() for line in pattern.comments if "[[" not in line]
    return re.sub(r"(?<=\S)\n(?=[a-z(])", " ", "\n".join(lines)).strip()[:_LONGEST_REMARKS]


def _read(name: str) -> str:
    return (_WEB / name).read_text(encoding="utf-8")
