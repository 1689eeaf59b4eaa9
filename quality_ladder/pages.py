"""Renders a template into one HTML file that needs no other, nor a network."""

import functools
import html
from importlib import resources

import jinja2
from markupsafe import Markup

from . import charts, keys, report
from .console import printable


def plot_text(text: str) -> str:
    """Plotly obeys tags and entities in its labels."""
    return html.escape(printable(text), quote=False)


def clock(seconds: float) -> str:
    """Such as 0:01:02.500, which players and ffmpeg's -ss take."""
    minutes, milliseconds = divmod(abs(total := round(seconds * 1000)), 60_000)
    return f"{'-' * (total < 0)}{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _printable(value: object) -> object:
    return printable(value) if type(value) is str and not value.isprintable() else value


@functools.cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("quality_ladder"),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"bitrate": report.bitrate_text, "clock": clock}
    library = resources.files("plotly").joinpath("package_data").joinpath("plotly.min.js")
    environment.globals |= {
        "plotly": Markup(library.read_text(encoding="utf-8")),
        "key_title": keys.title,
        "score_text": report.score_text,
        "size_text": charts.size_text,
    }
    return environment.get_template(name)


def render(name: str, /, **values: object) -> bytes:
    return template(name).render(values).encode()
