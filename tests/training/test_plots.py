"""The figures of a result."""

import pytest
from matplotlib.figure import Figure

import tabrl


@pytest.fixture(scope="module")
def result():
    return tabrl.train("cliff", runs=3, episodes=100, alpha=0.5, grade_every=10)


def test_the_figure_names_its_settings_and_has_the_regret_beside_the_returns(result):
    figure = result.plot(Figure(), maps=False)
    assert [ax.get_ylabel() for ax in figure.axes] == ["return", "regret"]
    assert "alpha 0.5" in figure.texts[0].get_text()
    assert figure.axes[1].get_ylim()[1] > result.regret_curve.mean(axis=0).max()


def test_returns_can_be_drawn_with_no_smoothing(result):
    ax = result.plot_returns(Figure().add_subplot(), smooth=1)
    assert ax.lines[0].get_ydata() == pytest.approx(result.returns.mean(axis=0))


def test_many_agents_have_a_map_each_and_a_legend_clear_of_the_curves():
    agents = [f"q-learning:alpha={alpha}" for alpha in (0.1, 0.2, 0.3, 0.4)]
    curves, *maps = tabrl.compare("cliff", agents, runs=2, episodes=20).plot(Figure()).axes
    assert len(maps) == 4
    assert curves.bbox.x1 < curves.get_legend().get_window_extent().x0
    assert curves.get_legend().get_window_extent().x1 < curves.figure.bbox.x1


def test_a_notebook_shows_a_runs_table_as_a_table(result):
    assert repr(result.table()).splitlines()[1].split() == ["state", "up", "right", "down", "left"]


def test_the_wrong_thing_to_draw_on_gets_a_message(result):
    for draw, given in (result.plot, "a.png"), (result.plot, Figure().add_subplot()), (result.plot_regret, Figure()):
        with pytest.raises(tabrl.InputError, match="savefig"):
            draw(given)
