"""Fonts for names that Matplotlib's own cannot write, such as Chinese ones. They come from the user's machine."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.text import Text

USUAL = "DejaVu Sans"  # Matplotlib ships it, and unlike Pillow's own font it has α, γ and ε
# Tried before the rest, since a character has other forms in a Japanese or Korean font
PREFERRED = ("Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK JP")


def add_fallback_fonts(artist: Artist) -> None:
    """Give each text in a figure, or in a part of one, a second font to fall back on if it needs one."""
    for text in artist.findobj(Text):
        family = family_for(text.get_text())
        if family not in (USUAL, *text.get_fontfamily()):
            text.set_fontfamily([*text.get_fontfamily(), family])


def font_file(family: str) -> font_manager.FontPath:
    return font_manager.findfont(font_manager.FontProperties(family=[family], style="normal", weight="normal"))


def family_for(text: str) -> str:
    """The usual font, unless it lacks some of these characters and another has them."""
    missing = frozenset(ord(letter) for letter in text if letter.isprintable()) - _usual_characters()
    return _family_with(missing) if missing else USUAL


@cache
def _usual_characters() -> frozenset[int]:
    return frozenset(font_manager.get_font(font_file(USUAL)).get_charmap())


@cache
def _family_with(characters: frozenset[int]) -> str:
    for family, file in _installed().items():
        with suppress(OSError, RuntimeError):  # removed, or damaged
            if all(map(font_manager.get_font(file).get_char_index, characters)):
                return family
    return USUAL


@cache
def _installed() -> dict[str, str]:
    """A file of each family, the preferred first. Matplotlib's list lacks fonts installed since its first run."""
    manager = font_manager.fontManager
    for file in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # such as a font of bitmaps
            manager.addfont(file)
    # A "Last Resort" font claims every character, and draws a box for it.
    files = {
        font.name: font.fname for font in manager.ttflist if "lastresort" not in font.name.lower().replace(" ", "")
    }
    return {family: files[family] for family in (*PREFERRED, *sorted(files)) if family in files}
