"""Results as a notebook shows them: plain HTML with no script, in which users' text is only ever text."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dnlg.texts import Span, Text

# Translucent, so that they suit a dark page too.
_COLOURS = {"value": "#3b82f633", "fallback": "#f59e0b40", "user": "#22c55e33"}


def preformatted(text: str) -> str:
    return _block(escape(text))


def text_html(text: "Text") -> str:
    """With `explain`, a stretch tells where it came from when it is pointed at."""
    parts, end = list[str](), 0
    for span in text.spans:
        parts += escape(text.text[end : span.start]), _marked(text.text[span.start : span.end], span)
        end = span.end
    note = text.status + (f"; left unsaid: {', '.join(text.omitted)}" if text.omitted else "")
    others = "".join(f"\n{number}. {escape(other)}" for number, other in enumerate(text.alternatives, 2))
    body = (
        f'{"".join(parts)}{escape(text.text[end:])}\n<small style="opacity:.7">{escape(note)}{others}</small>'
    )
    return _block(body, "font-family:inherit")


def _marked(words: str, span: "Span") -> str:
    title = ", ".join(dict.fromkeys(filter(None, (span.origin, span.field, span.support, *span.rows))))
    colour = _COLOURS.get(span.origin, "none")
    return f'<span style="background:{colour}" title="{escape(title)}">{escape(words)}</span>'


def _block(html: str, style: str = "") -> str:
    """In any other element, Jupyter would typeset what stands between two dollar signs."""
    return f'<pre style="white-space:pre-wrap;{style}">{html}</pre>'
