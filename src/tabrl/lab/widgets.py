"""Small widgets that several tabs use. Whatever comes from a world file goes through a label, so it stays text."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from nicegui import ui
from nicegui.elements.mixins.value_element import ValueElement
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from tabrl import views

USUAL_TEXT = 14  # pixels; pictures are drawn for text of this size, and grow with it
FIELD = "dense outlined hide-bottom-space"


def box(classes: str = "", name: str | None = None) -> ui.element:
    """`name` is how tests find it."""
    return named(ui.element().classes(classes), name)


def named[Element: ui.element](element: Element, name: str | None) -> Element:
    if name:
        element.props["data-name"] = name
    return element


def button(text: str, icon: str | None, action: Callable[..., object] | None, hint: str = "") -> ui.button:
    """With a hint and no text, it is an icon alone."""
    made = ui.button(text, icon=icon, color=None, on_click=action).props("flat dense no-caps")
    if hint:
        made.props["title"] = hint
        made.props["aria-label"] = text or hint.partition(" (")[0]
    return made


def on_edit[Control: ValueElement[Any]](element: Control, change: Callable[[Any], object]) -> Control:
    """Call back when the user changes a control, and not when the page sets it."""
    element.on_value_change(lambda event: getattr(element, "following", False) or change(event.value))
    return element


@contextmanager
def following(control: Any) -> Iterator[None]:
    control.following = True
    try:
        yield
    finally:
        control.following = False


def follow(control: Any, value: Any, options: Any = None) -> None:
    """Make a control show what is so."""
    with following(control):
        if options is not None and options != control.options:
            control.set_options(options, value=value)
        control.value = value


def select(label: str, options: Any, change: Callable[[Any], object], **more: Any) -> ui.select:
    made = ui.select(options, label=label, **more).props(f"{FIELD} options-dense")
    made.style(f"--letters: {len(label)}").on("popup-hide", js_handler="() => setTimeout(release)")
    return on_edit(named(made, label.lower()), change)


def toggle(label: str, options: Any, change: Callable[[Any], object]) -> ui.toggle:
    made = ui.toggle(options).props(f'dense no-caps unelevated role=group aria-label="{label}"')
    return on_edit(made, change)


class Slider(ui.slider):
    LOOPBACK = False  # a late echo from the server would pull it back

    def __init__(self, label: str, change: Callable[[Any], object], low: float, high: float, step: float = 1) -> None:
        super().__init__(min=low, max=high, step=step, value=low)
        self.props["aria-label"] = label
        self._held, self._change = False, change
        on_edit(self.props("dense"), change).on("pan", lambda event: self._pan(event.args))

    def show(self, value: float, high: float | None = None) -> None:
        """While it is being dragged, it is ahead of the page, and stays there."""
        if not self._held:
            with following(self):
                self.max, self.value = self.max if high is None else high, value

    def _pan(self, phase: str) -> None:
        self._held = phase == "start"
        if not self._held:
            self._change(self.value)  # once more, so that it springs back if that value is refused


class Entry(ui.input):
    """A value to type. It is sent on Enter, or on leaving the field."""

    def __init__(self, label: str, change: Callable[[str], object], hint: str = "") -> None:
        super().__init__(label)
        self.props(f"{FIELD} stack-label autocomplete=off").props["title"] = hint
        self.style(f"--letters: {len(label)}")
        self._shown: str | None = None
        self.on("change", lambda event: self._send(change, str(event.args)))

    def show(self, value: object) -> None:
        """What is being typed is left alone, unless the value has changed."""
        text = f"{value:.10g}" if isinstance(value, float) else str(value)
        if text != self._shown:
            self.value = self._shown = text

    def _send(self, change: Callable[[str], object], text: str) -> None:
        self._shown = None
        change(text)


class Figures(ui.element):
    """A row of numbers, each above its name."""

    def __init__(self) -> None:
        super().__init__()
        self.classes("figures")
        self._labels: dict[str, ui.label] = {}

    def show(self, figures: Mapping[str, str]) -> None:
        if list(figures) != list(self._labels):
            self._labels = {}
            with self.clear():
                for name in figures:
                    with box():
                        self._labels[name] = named(ui.label().classes("figure"), name)
                        ui.label(name).classes("faint")
        for name, text in figures.items():
            self._labels[name].text = text


class Code(ui.html):
    def __init__(self) -> None:
        super().__init__(sanitize=False)  # Pygments escapes it
        self.classes("scrolls code").props("tabindex=0")

    def show(self, python: str) -> None:
        formatter = HtmlFormatter(noclasses=True, nobackground=True, linespans="line")
        self.content = highlight(python, PythonLexer(), formatter)


class Board(ui.element):
    """A picture that fills its box, drawn with as much detail as the box has room for."""

    def __init__(self, name: str, description: str, tight: bool = False) -> None:
        super().__init__()
        self.classes("board").props(f'role=img aria-label="{description}"')
        self._picture: views.Picture | None = None
        self._tight = tight
        self._options: dict[str, Any] = {}  # empty until it has been measured
        with named(self, name):
            self._svg = ui.html(sanitize=False)  # views.to_svg escapes every name
            measure = f"(box) => emit([box.width, box.height].map((side) => side * {USUAL_TEXT} / rem()))"
            ui.element("q-resize-observer").on("resize", lambda event: self._resize(*event.args), js_handler=measure)

    def show(self, picture: views.Picture | None) -> None:
        self._picture = picture
        self._svg.content = views.to_svg(picture, **self._options) if picture and self._options else ""

    def on_cell(self, event: str, act: Callable[[tuple[int, int]], object]) -> None:
        """Call back with the cell under the pointer, during a press that began on the board."""

        def locate(x: float, y: float) -> None:
            if self._picture and (cell := views.cell_at(self._picture, x, y, **self._options)):
                act(cell)

        emit = "(event) => grabbed(event) && emit(pointed(event))"
        self.on(event, lambda event: locate(*event.args), js_handler=emit, throttle=0.03)

    def _resize(self, width: float, height: float) -> None:
        if width and height:  # a hidden one has neither
            self._options = {"width": min(width, 4000), "height": min(height, 4000), "tight": self._tight}
            self.show(self._picture)
