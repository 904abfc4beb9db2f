"""Cells as HTML in which nothing runs, links or loads. Maths is typeset as MathML."""

import functools
import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from floatgrade.model import Cell, Output

_LONGEST_FORMULA = 2000  # deeper nesting than this allows could exhaust the converter's stack
_LONGEST_FORMATTED = 50_000
_PICTURE = re.compile(r"data:image/(?:png|jpeg);base64,[A-Za-z0-9+/=]+")
# A notebook holds a pasted picture under one of these addresses. Any other is a file or a site.
PICTURE_ELSEWHERE = re.compile(r"!\[[^\]\n]{0,200}\]\((?!attachment:|picture\))|<img\b")
# What students type that Markdown would garble: 2**-14, a few bare tags, and \(x\).
_HABITS = re.compile(
    r"(?P<text>(?<=[\w)])\*{1,2}(?=[\w(]|-\d))"
    r"|(?P<html_inline></?(?:sup|sub|b|i)>|<br ?/?>)"
    r"|\\\((?P<math_inline>[^\n]{1,300}?)\\\)"
)
_MATHS = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def _maths(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    """A formula that cannot be typeset is shown as it was typed."""
    token = tokens[place]
    if len(token.content) <= _LONGEST_FORMULA:
        try:
            is_block = token.type != "math_inline"
            return _MATHS.convert_with_local_state(token.content, displaystyle=is_block)
        except LatexError:
            pass
    return f"<code>{escape(token.content)}</code>"


def _image(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    address = str(tokens[place].attrs["src"])
    if address == "picture" or address.startswith("attachment:"):
        return '<span class="muted">[picture below]</span>'
    return f'<span class="notice">[a picture that is not in the notebook: {escape(address)}]</span>'


def _habit(state: StateInline, silent: bool) -> bool:
    if not (found := _HABITS.match(state.src, state.pos, state.posMax)):
        return False
    if not silent and found.lastgroup:
        state.push(found.lastgroup, "", 0).content = found[found.lastgroup]
    state.pos = found.end()
    return True


@functools.cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.disable(["link", "autolink", "reference"])  # their addresses stay in view, as text
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
    parser.inline.ruler.before("escape", "habit", _habit)
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _maths)
    parser.add_render_rule("image", _image)
    return parser


def prose_html(text: str) -> str:
    return _markdown().render(text) if len(text) <= _LONGEST_FORMATTED else _verbatim(text)


def line_html(text: str) -> str:
    return str(_markdown().renderInline(text))


def code_html(text: str) -> str:
    if len(text) > _LONGEST_FORMATTED:
        return _verbatim(text)
    return f"<pre>{highlight(text, PythonLexer(), HtmlFormatter(nowrap=True))}</pre>"


def picture_html(url: str) -> str:
    url = "".join(url.split())
    return f'<img alt="A picture in the answer" src="{url}">' if _PICTURE.fullmatch(url) else ""


def _verbatim(text: str, kind: str = "") -> str:
    return f'<pre class="{kind}">{escape(text)}</pre>'


def _output_html(output: Output) -> str:
    if output.kind in ("png", "jpeg"):
        return picture_html(f"data:image/{output.kind};base64,{output.text}")
    return _verbatim(output.text, "output")


def cell_html(cell: Cell) -> str:
    """A cell with its pictures, and what it showed when the grader ran it."""
    body = (code_html if cell.kind in ("code", "edited") else prose_html)(cell.text)
    return "".join([body, *map(picture_html, cell.pictures), *map(_output_html, cell.outputs)])
