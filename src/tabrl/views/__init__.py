"""Pictures of worlds and of what was learned in them.

`picture` describes a grid once, `scene` turns that into a few kinds of shape, and the painters only paint.
Names load on first use, so that a report in the terminal never waits for Matplotlib.
"""

lazy from tabrl.views.axes import draw
lazy from tabrl.views.curves import Chart, chart
lazy from tabrl.views.description import Picture, picture, scale_holding
lazy from tabrl.views.figures import draw_curves, draw_training
lazy from tabrl.views.gif import save_gif
lazy from tabrl.views.layers import LAYERS
lazy from tabrl.views.raster import to_rgb
lazy from tabrl.views.saving import check_figure_path, save_figure
lazy from tabrl.views.scene import cell_at
lazy from tabrl.views.sheets import arrow_keys
lazy from tabrl.views.svg import to_svg
lazy from tabrl.views.table import q_table
lazy from tabrl.views.text import plain_text, to_text
lazy from tabrl.views.window import Window

__all__ = [
    "LAYERS",
    "Chart",
    "Picture",
    "Window",
    "arrow_keys",
    "cell_at",
    "chart",
    "check_figure_path",
    "draw",
    "draw_curves",
    "draw_training",
    "picture",
    "plain_text",
    "q_table",
    "save_figure",
    "save_gif",
    "scale_holding",
    "to_rgb",
    "to_svg",
    "to_text",
]
