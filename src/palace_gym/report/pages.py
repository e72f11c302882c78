"""Self-contained HTML pages, in which users' text stays text."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

# The browser itself then refuses any request, whatever a page holds.
_HEAD = Markup(
    '<meta charset="utf-8">\n<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
    '<link rel="icon" href="data:,">'
)


def render_page(template: Path, shorten: Callable[[str], str] = str, /, **values: Any) -> str:
    """A template gets `head`, and `inline(name)` for the styles and scripts beside it.

    Each text that it shows passes through `shorten`.
    """

    def shown(value: Any) -> Any:
        return shorten(value) if isinstance(value, str) and not isinstance(value, Markup) else value

    def inline(name: str) -> Markup:
        return Markup((template.parent / name).read_text("utf-8"))

    environment = Environment(
        autoescape=True, finalize=shown, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(template.read_text("utf-8")).render(head=_HEAD, inline=inline, **values)
