"""Each part of the page, in Chromium, against the Python API."""

import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

import tabrl
from tabrl.training.terms import shown
from tabrl.words import number

pytestmark = pytest.mark.slow


def part(page, name):
    return page.locator(f'[data-name="{name}"]:visible')


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def enter(page, label, value):
    field = page.get_by_role("textbox", name=label, exact=True)
    field.fill(str(value))
    field.press("Enter")
    field.blur()


def pick(page, name, option):
    page.locator(f".q-select:has([data-name={name}]):visible").click()
    page.get_by_role("option", name=option, exact=True).click()


def point_at(page, board, row, column):
    """Where the headings of a row and a column cross."""
    expect(part(page, board).locator("svg")).to_be_visible()
    crossing = """(board, [row, column]) => {
        const heading = (anchor, place) => [...board.querySelectorAll(`text[fill="#667080"][text-anchor=${anchor}]`)]
            .find((text) => text.textContent == place).getBoundingClientRect();
        const [side, top] = [heading("end", row), heading("middle", column)];
        return [top.x + top.width / 2, side.y + side.height / 2];
    }"""
    return part(page, board).evaluate(crossing, [row, column])


def download(page, item):
    press(page, "Download")
    with page.expect_download() as waiting:
        page.get_by_text(item, exact=True).click()
    path = waiting.value.path()
    return path.rename(path.with_name(waiting.value.suggested_filename))


def load(page, name, content):
    with page.expect_file_chooser() as chooser:
        press(page, "Load")
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def expect_figures(page, result):
    expect(part(page, "moves")).to_have_text(f"{result.steps[0]:,}")
    expect(part(page, "last return")).to_have_text(number(result.returns[0, -1]))
    expect(part(page, "regret")).to_have_text(number(result.regret[0]))


def expect_verdicts(page, comparison):
    for place, agent in enumerate(comparison.summary.agents):
        card = part(page, f"verdict {place}")
        expect(part(card, "online return")).to_have_text(str(agent.online_return))
        expect(part(card, "optimal runs")).to_have_text(f"{agent.optimal_runs}/{agent.runs}")
        expect(part(card, "median regret")).to_have_text(number(agent.median_regret))
        for finding in tabrl.doctor(comparison[place], seconds=0).findings:
            expect(part(card, "findings")).to_contain_text(finding.message)


def test_each_move_is_written_out_beside_the_source(open_lab):
    page, stepper = open_lab("epsilon=0.5"), tabrl.Stepper("cliff", epsilon=0.5)
    expect(part(page, "source")).to_contain_text("def q_learning(")
    moves = [stepper.step() for _ in range(8)]
    assert {move.explored for move in moves} == {True, False}
    for move in moves:
        press(page, "Move")
        expect(part(page, "move")).to_have_text(f"Move {move.number} in episode 1")
        expect(part(page, "how")).to_have_text("explored" if move.explored else "exploited")
        expect(part(page, "workings")).to_contain_text(move.updates[0].arithmetic.replace("*", "×"))
        expect(part(page, "workings")).to_contain_text(f"→ {shown(move.updates[0].new)}")
    expect(part(page, "step board")).to_contain_text("updated")
    press(page, "Back a move")
    expect(part(page, "move")).to_have_text("Move 7 in episode 1")


def test_episodes_go_forward_and_back_by_keyboard(open_lab):
    page = open_lab()
    page.keyboard.type("eeee")
    expect_figures(page, tabrl.train("cliff", episodes=4, runs=1))
    page.keyboard.type("ww")
    expect_figures(page, tabrl.train("cliff", episodes=2, runs=1))
    page.keyboard.type("r")
    expect(part(page, "moves")).to_have_text("0")


def test_arrow_keys_steer(open_lab):
    page = open_lab()
    for key in ["ArrowUp", *["ArrowRight"] * 11, "ArrowDown"]:
        page.keyboard.press(key)
    expect(part(page, "last return")).to_have_text("-13")
    expect(part(page, "how")).to_have_text("steered")


def test_play_pauses_speeds_up_and_ends_where_train_does(open_lab):
    page = open_lab("agent=sarsa&episodes=300")
    press(page, "Restart")
    page.keyboard.press("Space")  # a button that was clicked does not keep the key
    expect(part(page, "moves")).not_to_have_text("0")
    press(page, "Pause")
    pick(page, "speed", "100 episodes/s")
    press(page, "Play")
    expect_figures(page, tabrl.train("cliff", "sarsa", episodes=300, runs=1))
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_a_key_that_comes_at_once_after_a_click_still_goes_to_the_tab(open_lab):
    page = open_lab()
    page.get_by_role("button", name="Restart", exact=True).evaluate(
        """button => {
            button.focus();
            button.dispatchEvent(new PointerEvent("pointerup", { bubbles: true }));
            button.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true, cancelable: true }));
        }"""
    )
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


def test_every_layer_is_drawn_and_the_table_holds_q(open_lab):
    page, result = open_lab("agent=sarsa-lambda"), tabrl.train("cliff", "sarsa-lambda", episodes=2, runs=1)
    page.keyboard.type("ee")
    for layer, word in {
        "Values": "value",
        "Visits": "visits (log)",
        "Traces": "trace",
        "Error": "wrong action",
    }.items():
        press(page, layer)
        expect(part(page, "step board")).to_contain_text(word)
    press(page, "Table")
    expect(page.get_by_role("row", name="(0,1)").get_by_role("cell")).to_have_text(
        ["(0,1)", *map(shown, result.q[0, 1])]
    )


def test_a_slider_retrains_and_the_latest_change_wins(open_lab):
    page = open_lab("tab=compare")
    expect_verdicts(page, tabrl.compare("cliff", "q-learning", "sarsa"))
    slider = page.get_by_role("slider", name="alpha")
    for _ in range(5):
        slider.press("ArrowRight")
    comparison = tabrl.compare("cliff", "q-learning", "sarsa", alpha=0.15, grade_every=100)
    expect_verdicts(page, comparison)
    expect(part(page, "command")).to_have_text("tabrl compare cliff q-learning sarsa --alpha 0.15 --grade-every 100")
    chart = "(chart) => getElement(chart).chart.getOption().series.find((each) => each.name === 'sarsa').data"
    drawn = part(page, "regret").locator(".nicegui-echart").evaluate(chart)
    assert [regret for _, regret in drawn] == pytest.approx(comparison["sarsa"].regret_curve.mean(axis=0))


def test_a_long_job_shows_progress_and_a_newer_change_cancels_it(open_lab):
    page = open_lab("tab=compare&agents=q-learning&runs=20")
    enter(page, "ε explore", 1)
    enter(page, "Episodes", 20_000)  # a random walk for so long takes many seconds, but is within the limit
    expect(part(page, "progress")).to_contain_text("Training")
    enter(page, "Episodes", 10)
    expect(part(page, "caption")).to_contain_text("20 runs of 10 episodes", timeout=20_000)
    expect(part(page, "message")).to_have_count(0)


def test_painting_in_mid_run_is_solved_kept_in_the_address_and_downloaded(open_lab):
    page = open_lab("tab=paint")
    page.keyboard.type("eee")
    page.mouse.move(*point_at(page, "paint board", 2, 5))
    page.mouse.down()
    page.mouse.move(*point_at(page, "paint board", 1, 5), steps=3)
    page.mouse.up()
    expect(part(page, "best return")).to_have_text("-17")
    expect(part(page, "episodes")).to_have_text("3")
    enter(page, "Slip", 0.1)
    expect(part(page, "best return")).not_to_have_text("-17")

    rows = ["." * 12, *[".....#......"] * 2, "SCCCCCCCCCCG"]
    value = number(tabrl.solve(tabrl.world("cliff", slip=0.1, map=rows)).start_value)
    assert number(tabrl.solve(download(page, "World file")).start_value) == value
    for each in (page, open_lab(urlsplit(page.url).query)):
        expect(part(each, "exact value at the start")).to_have_text(value)


def test_a_bad_edit_gets_a_message_and_loses_nothing(open_lab):
    page = open_lab("tab=paint")
    page.mouse.click(*point_at(page, "paint board", 2, 5))
    expect(part(page, "best return")).to_have_text("-15")
    for cell, problem in {(3, 0): "no start", (2, 11): "cut the start off"}.items():
        page.mouse.click(*point_at(page, "paint board", *cell))
        expect(part(page, "message")).to_contain_text(problem)
    expect(part(page, "best return")).to_have_text("-15")
    press(page, "Undo")
    expect(part(page, "best return")).to_have_text("-13")


def test_painting_and_resizing_by_keyboard(open_lab):
    page = open_lab("tab=paint")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(part(page, "best return")).to_have_text("-15")
    enter(page, "Columns", 6)
    expect(part(page, "best return")).to_have_text("-9")


def test_names_from_a_world_file_stay_text(open_lab):
    page, name = open_lab("tab=compare&runs=2&episodes=10"), "<img src=x onerror=alert(1)>{{1+1}}`${2}`"
    load(page, "mine.toml", f'name = "{name}"\nmap = "S.G"'.encode())
    expect(part(page, "caption")).to_contain_text(name)
    page.reload()
    expect(part(page, "caption")).to_contain_text(name)
    load(page, "<b>bad.txt", b"S.Z")
    expect(part(page, "message")).to_contain_text('<b>bad.txt, line 1: unknown cell "Z"')
    expect(page.locator(".lab img, .lab b")).to_have_count(0)


def test_a_result_and_its_figure_download_and_the_result_loads_again(open_lab):
    page = open_lab("tab=compare&runs=5&episodes=60")
    comparison = tabrl.compare("cliff", "q-learning", "sarsa", runs=5, episodes=60)
    saved = download(page, "Result (.npz)")
    assert (tabrl.load(saved)["sarsa"].q == comparison["sarsa"].q).all()
    assert Image.open(download(page, "Figure (.png)")).width > 500
    assert ElementTree.parse(download(page, "Figure (.svg)")).getroot().tag.endswith("svg")
    other = open_lab()
    load(other, "kept.npz", saved.read_bytes())
    expect_verdicts(other, comparison)


@pytest.mark.parametrize("method", ["value-iteration", "policy-iteration"])
def test_planning_goes_sweep_by_sweep(open_lab, method):
    page, world = open_lab("tab=plan&set.slip=0.2"), tabrl.world("cliff", slip=0.2)
    history = tabrl.solve(world, method=method, history=True).history
    press(page, method.replace("-", " ").capitalize())
    expect(part(page, "command")).to_contain_text(method)
    page.mouse.click(*point_at(page, "plan board", 2, 10))
    for sweep in history[1:3]:
        press(page, "Next")
        expect(part(page, "largest change")).to_have_text(number(sweep.change))
        expect(part(page, "lookaheads").get_by_text("=")).to_have_text([f"= {shown(q)}" for q in sweep.q[34]])
    press(page, "Last")
    expect(part(page, "conclusion")).to_contain_text(shown(history[-1].values[34]))


def test_the_command_and_the_python_can_be_copied(open_lab):
    page = open_lab("alpha=0.5")
    for name in ("Command", "Python"):
        press(page, name)
        text = part(page, name.lower()).inner_text()
        expect(page.get_by_text("Copied").first).to_be_visible()
        page.wait_for_function("async (text) => await navigator.clipboard.readText() === text", arg=text)
        assert page.evaluate("navigator.clipboard.readText()") == text


def test_blackjack_gets_its_strategy_chart_and_curves(open_lab):
    page = open_lab()
    pick(page, "world", "blackjack")
    expect(part(page, "step board")).to_contain_text("dealer card")
    page.get_by_role("slider", name="Episode").press("End")
    expect_figures(page, tabrl.train("blackjack", runs=1))
    expect(part(page, "returns")).to_contain_text("optimum")


def test_a_bad_address_or_value_gets_a_message(open_lab):
    page = open_lab("agent=rule.py")
    expect(part(page, "message")).to_contain_text('Unknown agent "rule.py"')
    enter(page, "γ discount", 3)
    expect(part(page, "message")).to_contain_text("gamma must be")
    expect(page.get_by_role("textbox", name="γ discount")).to_have_value("0.9")


def test_a_slider_dragged_to_a_refused_value_springs_back(open_lab):
    page = open_lab("world=jump-grid&tab=plan")
    slider = page.get_by_role("slider", name="gamma")
    track = slider.bounding_box()
    page.mouse.move(track["x"] + 0.9 * track["width"], middle := track["y"] + track["height"] / 2)
    page.mouse.down()
    page.mouse.move(track["x"] + 2 * track["width"], middle, steps=3)
    page.mouse.up()
    expect(part(page, "message")).to_be_visible()
    expect(slider).not_to_have_attribute("aria-valuenow", "1")


def test_a_first_compile_shows_progress_and_the_page_still_answers(browser, new_server, tmp_path):
    with new_server(TABRL_CACHE_DIR=str(tmp_path / "empty")) as server, browser.new_page() as page:
        page.goto(f"{server.address}/?tab=compare")
        expect(part(page, "progress")).to_contain_text("compiles")
        page.keyboard.press("?")
        expect(part(page, "keys")).to_be_visible()
        expect(part(page, "progress")).to_be_visible()


def test_two_pages_do_not_disturb_each_other(open_lab):
    first, second = open_lab(), open_lab()
    enter(second, "α step size", 0.5)
    first.keyboard.type("eee")
    second.keyboard.type("ee")
    expect_figures(first, tabrl.train("cliff", episodes=3, runs=1))
    expect_figures(second, tabrl.train("cliff", episodes=2, runs=1, alpha=0.5))
    expect(second).to_have_url(re.compile(r"\?alpha=0.5$"))


@pytest.mark.parametrize("size", [(1366, 650), (1920, 1080), (1024, 768)])
def test_every_tab_fits_the_screen(open_lab, size):
    page = open_lab()
    page.set_viewport_size({"width": size[0], "height": size[1]})
    for key, board in zip("1234", ("step board", "policy 0", "paint board", "plan board"), strict=True):
        page.keyboard.press(key)
        expect(part(page, board).locator("svg")).to_be_in_viewport(ratio=1)
        assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == list(size)
