import numpy as np
import pytest

import tabrl
from tabrl import MDP, InputError

CLEAN = """state,action,next_state,probability,reward,terminated
home,walk,park,0.75,-1.5,false
home,walk,home,0.25,0,false
park,rest,bed,1,10,true
"""


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (path := tmp_path / "model.csv").write_bytes(text.encode())
        return tabrl.world(path, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n").replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        "My model,,,,,\n,,,,,\n" + CLEAN.replace("next_state", "Next State").replace("true", "TRUE"),
        CLEAN.replace("0.75", "3/4").replace("0.25", "25%").replace("false", ""),
        "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()),
        "\n".join(line.rpartition(",")[0] for line in CLEAN.splitlines()),
        CLEAN.replace(",", "，"),
        CLEAN.replace("next_state,probability,reward", 's’,"p(s\'|s,a)",Reward ($)'),
        CLEAN + "home,walk,bed,0,-,true\n" + CLEAN.splitlines()[0],
        CLEAN.replace("home", "家").replace("walk", "走"),
    ],
)
def test_a_model_reads_the_same_however_it_was_saved(read, text):
    world = read(text)
    assert world.outcomes(0, 0) == [(0.75, 1, -1.5, False), (0.25, 0, 0, False)]
    assert world.outcomes(1, 1) == [(1, 2, 10, True)]
    assert (world.state_names[1:], world.action_names[1:], world.start[0]) == (("park", "bed"), ("rest",), 1)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (CLEAN.replace("0.75", "0.85"), "state home, action walk: .* 1.1"),
        (CLEAN.replace("0.25", "a lot"), "line 3: probability"),
        (CLEAN.replace(",10,", ",,"), "line 4: reward is empty"),
        (CLEAN.replace(",10,", ",nan,"), "line 4: reward"),
        (CLEAN.replace(",10,", ',"1,000",'), "line 4: .*thousands"),
        ("state;action;next_state;reward\na;b;c;1.000", "line 2: .*thousands"),
        (CLEAN.replace("0.75", "0,75"), "line 2: 7 cells"),
        (CLEAN.replace("walk,park", "walk,prak"), 'line 2: the state "prak" has no rows'),
        ("state,action,next_state,reward\nhome,go,Home,1", 'line 2: "Home" and "home" differ only in case'),
        (CLEAN + "HOME,bus,park,1,0,false", "line 5: .* only in case"),
        ('s,a,to,r\n"(1,1)",up,"(1, 2)",0\n"(1,2)",up,end,1', "line 2: .* only in how they are typed"),
        (CLEAN + "ｈｏｍｅ.,bus,park,1,0,false", "line 5: .* only in how they are typed"),
        (CLEAN.replace("0.75", "3月4日"), "line 2: .* made a date"),
        (CLEAN.replace("0.75", "4-Mar"), "line 2: .* made a date"),
        (CLEAN + "park,rest,bed,0,0,true\n" * 600 + "park,rest,bed,1/0,0,true", "line 605: probability"),
        (CLEAN.replace("true", "maybe"), "line 4: terminated"),
        (CLEAN.replace("terminated", "terminted"), 'Did you mean "terminated"'),
        (CLEAN.replace("reward", "pay"), "no reward column"),
        (CLEAN.splitlines()[0], "no rows"),
        ("", "header"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(read, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text)


def test_a_state_that_nothing_leads_to_is_noted(read):
    assert "spelling" not in str(read(CLEAN).notes)
    assert "check their spelling: hmoe." in read(CLEAN + "hmoe,bus,park,1,0,false").notes[0]


def test_numbers_stay_state_numbers_and_the_start_can_be_chosen(read):
    text = "state,action,next_state,reward\n2,1,0.0,5\n0,0,1,1\n"
    assert read(text).outcomes(2, 1) == [(1, 0, 5, False)]
    assert (read(text).start.argmax(), read(text, start=0).start.argmax()) == (2, 0)
    assert read(text.replace("2,1", "2000000000,1")).state_names == ("0", "1", "2000000000")
    with pytest.raises(InputError, match="start state"):
        read(CLEAN, start="moon")


@pytest.mark.parametrize("name", ["Taxi-v4", "FrozenLake-v1", "blackjack", "maze"])
def test_a_saved_model_has_the_same_answers(name, tmp_path):
    tabrl.save_world(name, path := tmp_path / "model.csv")
    assert tabrl.world(path).time_limit == tabrl.world(name).time_limit
    assert tabrl.solve(path).start_value == pytest.approx(tabrl.solve(name).start_value, abs=2e-6)


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    names = ("=1+1", '\'@a, "b"')
    world = MDP.from_arrays([[[0, 1], [1, 0]]], [1, 2], state_names=names, noise=np.ones(2))
    tabrl.save_world(world, path := tmp_path / "model.csv")
    assert "\n'=1+1," in path.read_text(encoding="utf-8-sig")
    assert (tabrl.world(path).state_names, tabrl.world(path).noise.tolist()) == (names, [1, 1])
