"""The colours of every widget and figure, for light and dark pages.

Each one except `line`, `surface` and `background` is readable as text (contrast 4.5:1 or more) on
both `background` and `surface`. Colours that appear together stay apart under red-green colour
blindness, but always pair a colour with a label, a marker or a dash pattern.
"""

_LIGHT_AND_DARK = {
    "background": ("#ffffff", "#14181e"),
    "surface": ("#f5f7fa", "#1f252e"),
    "line": ("#c9d0da", "#46505e"),
    "text": ("#1b222c", "#e6eaf0"),
    "muted": ("#566170", "#a3aebd"),
    "accent": ("#0b5fc0", "#79b8ff"),
    "good": ("#08705f", "#5fdcc4"),
    "bad": ("#c22a12", "#ff8a6b"),
    "sign": ("#9c1458", "#f58ab0"),
    "exponent": ("#9a5b00", "#f5bd4a"),
    "mantissa": ("#0b5fc0", "#79b8ff"),
    "float64": ("#3a4350", "#dde3ec"),
    "float32": ("#00786e", "#4cc2b4"),
    "tf32": ("#5a6b00", "#b4cc5a"),
    "float16": ("#b84a00", "#ff9a47"),
    "bfloat16": ("#3d4fe0", "#8c9bff"),
    "e4m3": ("#6e0a43", "#ffc9e8"),
    "e5m2": ("#4f3d00", "#f7ee7a"),
    "e3m2": ("#006f9c", "#62c8f5"),
    "e2m3": ("#8a3fc0", "#cf9cf5"),
    "e2m1": ("#14286e", "#b5e6ff"),
    "e8m0": ("#7a6557", "#c4ab98"),
}

LIGHT = {name: light for name, (light, _) in _LIGHT_AND_DARK.items()}
DARK = {name: dark for name, (_, dark) in _LIGHT_AND_DARK.items()}

# The book, JupyterLab, VS Code and Colab.
_DARK_PAGES = (
    'html[data-theme="dark"],body[data-jp-theme-light="false"],body.vscode-dark,html[theme="dark"]'
)


def css() -> str:
    """Every colour as a variable (`--fb-sign`), following the page's theme."""
    light, dark = (
        "".join(f"--fb-{name}:{colour};" for name, colour in theme.items())
        for theme in (LIGHT, DARK)
    )
    # Paper is white whatever the theme.
    return f":root{{{light}}}\n@media screen{{{_DARK_PAGES}{{{dark}}}}}\n"
