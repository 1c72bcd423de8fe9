"""Rendering the aggregator's pages from the templates in this folder.

Each page is one response, with its style and any script inside it, because a room full of people
who join at once shares one address's rate limit.
"""

import re
from base64 import b64encode
from datetime import UTC, datetime
from hashlib import sha256
from http import HTTPStatus
from importlib.resources import files
from typing import Any

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

_STYLE, _SCRIPT = ((files(__name__) / name).read_text("utf-8") for name in ("style.css", "join.js"))


def _allowed(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _when(time: float, form: str = "%Y-%m-%d %H:%M") -> str:
    return format(datetime.fromtimestamp(time, UTC), form)


def _commands(text: str) -> Markup:
    """Escape a message, and show what it has between backticks as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


# A page can load nothing and send nothing, except its forms to the aggregator.
POLICY = (
    f"default-src 'none'; style-src {_allowed(_STYLE)}; script-src {_allowed(_SCRIPT)}; "
    "img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

_templates = Environment(
    loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined
)
_templates.filters.update(when=_when, commands=_commands)


def page(name: str, code: int = HTTPStatus.OK, **values: Any) -> HTMLResponse:
    text = _templates.get_template(f"{name}.html.j2").render(values, style=_STYLE, script=_SCRIPT)
    return HTMLResponse(text, code, {"content-security-policy": POLICY})
