"""The figure of a diagnosis."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from tabrl import views
from tabrl.diagnosis.doctoring.diagnosis import Diagnosis
from tabrl.diagnosis.doctoring.report import map_title
from tabrl.errors import InputError
from tabrl.training.plots import plot as plot_training
from tabrl.training.plots import references
from tabrl.training.summary import summarise
from tabrl.views.figures import new_figure
from tabrl.words import number

WIDTH, CURVES, LOWEST_MAP, TALLEST_MAP = 10, 4, 3.5, 7  # inches


def plot(diagnoses: Sequence[Diagnosis], figure: Figure | None) -> Figure:
    results = [each.result for each in diagnoses if each.result]
    maps = {f"{map_title(each)}: regret {number(each.regret)}": each.exam.picture() for each in diagnoses if each.exam}
    if results and not maps:
        return plot_training(results, summarise(results), figure)
    shapes = [picture.layout.rows / picture.layout.columns for picture in maps.values()]
    heights = [CURVES] * bool(results) + [min(max(WIDTH * shape + 0.5, LOWEST_MAP), TALLEST_MAP) for shape in shapes]
    if not heights:
        raise InputError("This table has no greedy policy, so there is nothing to draw. Leave the plot out.")
    figure = figure or new_figure(WIDTH, sum(heights))
    figure.set_size_inches(WIDTH, sum(heights))
    figure.set_layout_engine("constrained")
    axes = list(figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0])
    if results:
        curves = {result.label: result.returns for result in results}
        views.draw_curves(curves, references=references(summarise(results)), ax=axes.pop(0))
    for ax, (title, picture) in zip(axes, maps.items(), strict=True):
        views.draw(picture, ax)
        ax.set_title(title, loc="left", parse_math=False)
    return figure
