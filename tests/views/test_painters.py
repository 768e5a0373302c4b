import itertools
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

from tabrl import InputError, views
from tabrl.views import fonts
from tabrl.views.colours import INK
from tabrl.views.scene import compose

SVG = "{http://www.w3.org/2000/svg}"


def svg_texts(shown, **options):
    return [text.text for text in ElementTree.fromstring(views.to_svg(shown, **options)).iter(f"{SVG}text")]


def figure_pixels(shown):
    figure = views.draw(shown).figure
    figure.canvas.draw()
    return np.asarray(figure.canvas.buffer_rgba())[-compose(shown).size[1] :, :, :3]


def test_figures_and_pages_say_the_same(cliff, best, route):
    shown = views.picture(cliff, q=best.q, route=route)
    texts = svg_texts(shown)
    assert texts == [text.get_text() for text in views.draw(shown).texts]
    assert (texts.count("cliff"), texts.count("goal")) == (10, 1)
    assert "-7.46" in texts


@pytest.mark.parametrize("layer", ["values", "q", "policy", "error"])
def test_figures_and_pixels_look_the_same(cliff, best, route, layer):
    shown = views.picture(cliff, q=best.q + 1, route=route, layer=layer, exact=best, agent_at=3)
    assert np.abs(figure_pixels(shown).astype(int) - views.to_rgb(shown)).mean() < 6


@pytest.mark.parametrize("action", range(4))
def test_wedges_and_arrows_lie_the_way_the_action_moves(cliff, action):
    q = np.zeros((48, 4))
    q[17, action] = 1
    down, right = cliff.layout.moves[action]

    def brightness(layer, along, aside):
        shown = views.picture(cliff, q=q, layer=layer)
        at = compose(shown).pixels(5 + 1j + complex(right, down) * complex(along, aside))
        return views.to_rgb(shown)[round(at.imag), round(at.real)].mean()

    assert brightness("q", 0.42, 0.25) < 100 < brightness("q", -0.42, 0.25)
    assert brightness("policy", 0.11, 0.07) < 100 < brightness("policy", -0.11, 0.07)


@pytest.mark.parametrize("options", [{}, {"width": 400, "caption": "Episode 1"}])
def test_a_click_on_the_agent_finds_its_cell(cliff, options):
    shown = views.picture(cliff, agent_at=31)
    pixels = views.to_rgb(shown, **options)
    y, x = np.argwhere((pixels != views.to_rgb(views.picture(cliff), **options)).any(axis=2)).mean(axis=0)
    assert views.cell_at(shown, x / pixels.shape[1], y / pixels.shape[0], **options) == (2, 7)
    assert views.cell_at(shown, 0.0, 0.0, **options) is None


@pytest.mark.parametrize("shape", [(3, 500), (500, 3)])
def test_a_long_thin_map_is_cut_into_strips_that_keep_every_arrow_and_can_be_clicked(grid, shape):
    world, state = grid(["." * shape[1]] * shape[0]), 1234
    shown = views.picture(world, policy=np.ones(1500), agent_at=state)
    assert views.to_svg(shown).count(f'fill="{INK}"/>') >= 1500
    pixels = views.to_rgb(shown)
    y, x = np.argwhere((pixels != views.to_rgb(replace(shown, agent_at=None))).any(axis=2)).mean(axis=0)
    assert views.cell_at(shown, x / pixels.shape[1], y / pixels.shape[0]) == divmod(state, shape[1])


def test_a_small_grid_is_centred_under_its_caption(grid):
    scene = compose(views.picture(grid(["..G"])), caption="episode 1")
    assert scene.size[0] < 600
    assert scene.pixels(1).real == pytest.approx(scene.size[0] / 2, abs=20)


@pytest.mark.filterwarnings("error")  # Matplotlib warns of each missing glyph
@pytest.mark.parametrize("name", ["ⓐⓑ", "悬崖"])  # a font that Matplotlib ships has the first
def test_names_that_the_usual_font_lacks_fall_back_on_another(grid, name):
    if name == "悬崖" and fonts.family_for(name) == fonts.USUAL:
        pytest.skip("This machine has no Chinese font.")
    shown = views.picture(grid([".G"], labels={0: name}))
    views.draw_training({name: shown}, {name: [[1, 2]]}, title=name).canvas.draw()
    assert (views.to_rgb(shown, caption=name[0]) != views.to_rgb(shown, caption=name[1])).any()


def test_every_layer_has_the_same_size(cliff, best):
    pictures = [views.picture(cliff, q=best.q, values=np.ones(48), exact=best, layer=name) for name in views.LAYERS]
    assert len({views.to_rgb(shown).shape for shown in [views.picture(cliff), *pictures]}) == 1


def test_names_stay_text(machine, tmp_path):
    shown = views.picture(machine, policy=[0, 1, 1], agent_at=1)
    assert {"<b>&", r"$\nope$", "</svg> "} <= set(svg_texts(shown, caption="</svg>\0"))
    name = r"_$\nope$"
    figure = views.draw_training({name: shown}, {name: np.ones((2, 9))}, {name: 1}, title=name, ylabel=name)
    views.save_figure(figure, tmp_path / "names.png")
    assert figure.axes[0].get_legend().get_texts()[0].get_text() == name


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_any_grid_and_table_can_be_painted_within_its_room(grid, seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.choice([1, 2, 7, 40, 130], 2)
    moves = tuple(itertools.product((-1, 0, 1), repeat=2))[: rng.choice([1, 4, 9])]
    world = grid(rng.choice(list("....#CH!G"), (rows, columns)), moves, wind=tuple(rng.integers(-1, 3, columns)))
    q = rng.choice([0, 1, -1e-9, 1e308, -1e308, np.inf, -np.inf, np.nan], (world.n_states, len(moves)))
    route = rng.integers(world.n_states, size=rng.integers(5))
    shown = views.picture(world, q=q, layer=["q", "values", "policy"][seed % 3], route=route, agent_at=0, read=[(0, 0)])
    height, width, _ = views.to_rgb(shown, width=600, height=500).shape
    assert width <= 600
    assert height <= 500
    assert "nan" not in views.to_svg(shown).split("<image")[0] + "".join(svg_texts(shown))
    assert max(map(len, views.plain_text(views.to_text(shown), 80).splitlines())) <= 80


def test_a_large_grid_has_few_shapes(grid):
    shown = views.picture(grid(["." * 300] * 300), q=np.random.default_rng(0).random((90_000, 4)))
    assert len(list(ElementTree.fromstring(views.to_svg(shown)).iter())) < 1000


def test_the_training_figure_has_curves_above_two_maps_for_each_agent(cliff, best, route):
    panels = {name: views.picture(cliff, q=best.q * size, route=route) for name, size in (("a", 1), ("b", 2))}
    figure = views.draw_training(panels, {"a": np.ones((2, 9))}, {"optimum": -13}, figure=Figure())
    curves, *maps = figure.axes
    assert [ax.get_title("left")[:9] for ax in maps] == ["a: values", "", "b: values", ""]
    assert all(ax.get_position().y1 < curves.get_position().y0 for ax in maps)
    assert "-15.4" in [text.get_text() for text in maps[0].texts]  # the scale is shared with b
    assert len(views.draw_training({"a": views.picture(cliff, values=best.values)}, {"a": [[1]]}).axes) == 2
    assert len(views.draw_training({}, {"a": np.ones((2, 9))}).axes) == 1


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml")])
def test_figures_save_in_the_format_named(grid, tmp_path, name, start):
    views.save_figure(views.draw(views.picture(grid([".G"]))).figure, tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(("name", "message"), [("a.doc", r"\.png"), ("a", r"\.png"), ("no/a.png", "no folder")])
def test_a_bad_path_is_refused_early(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        views.check_figure_path(tmp_path / name)


def test_a_gif_plays_back_its_frames(cliff, best, tmp_path):
    frames = [views.to_rgb(views.picture(cliff, q=best.q, agent_at=s), caption=f"ε {s}") for s in (36, 24, 24, 25)]
    views.save_gif(iter(frames), tmp_path / "walk.gif", fps=5)
    with Image.open(tmp_path / "walk.gif") as gif:
        for frame, played in zip([*frames, frames[-1]], ImageSequence.Iterator(gif), strict=True):
            assert np.abs(np.asarray(played.convert("RGB"), int) - frame).max() < 40
            assert played.info["duration"] == (200 if gif.tell() < 4 else 1500)


def test_a_failed_recording_keeps_the_old_file(tmp_path):
    (path := tmp_path / "walk.gif").write_bytes(b"old")
    with pytest.raises(InputError, match="no frames"):
        views.save_gif([], path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.slow
def test_a_notebook_shows_each_thing_once(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    sources = [
        "import tabrl; from tabrl import views; views.picture(tabrl.world('cliff'))",
        "tabrl.world('cliff')",
        "views.draw_training({}, {'a': [[1, 2]]})",
        "figure = views.draw_training({}, {'a': [[1, 2]]})",
        "views.draw(views.picture(tabrl.world('cliff')))",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    for cell in nbclient.execute(notebook).cells:
        assert sum(kind.startswith("image/") for output in cell.outputs for kind in output.get("data", ())) == 1


def test_a_tight_picture_gives_the_room_of_a_missing_colour_bar_to_its_cells(cliff, best):
    coloured = views.picture(cliff, q=best.q)
    zooms = [compose(each, height=200, tight=True).zoom for each in (coloured, coloured.policy_only())]
    assert compose(coloured, height=200).zoom == zooms[0] < zooms[1]
