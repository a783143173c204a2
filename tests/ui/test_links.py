from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pdeid
from pdeid.ui.experiment.state import ExperimentState
from pdeid.ui.links import Screen, chosen_settings, read_link, write_link
from pdeid.ui.tabs import TABS

STATES = {name: tab.state_class for name, tab in TABS.items()}
quickly = settings(max_examples=60, deadline=None, derandomize=True)


def values(state):
    return {name: getattr(state, name) for name in state.settings}


@quickly
@given(
    st.fixed_dictionaries(
        {},
        optional={
            "setup": st.sampled_from(["paper", "varied"]),
            "noise": st.sampled_from([0.0, 0.1]) | st.floats(0, 1),
            "peclet": st.just((8.0, 16.0)) | st.tuples(st.floats(1, 40), st.floats(1, 40)),
            "seed": st.integers(0, 10**9 - 1),
            "held_out": st.none() | st.integers(1, 8),
            "families": st.lists(st.sampled_from(["motion", "balance"]), unique=True),
        },
    ),
    st.sampled_from(list(TABS)),
    st.sampled_from([None, [], ["noise", "seed"]]),
)
def test_a_link_gives_back_the_screen(chosen, tab, only):
    state = ExperimentState(**chosen)
    screen, unknown = read_link(
        write_link(Screen(tab, "dark", only, {"experiment": chosen_settings(state)})), STATES
    )
    assert (screen.tab, screen.theme, screen.only, unknown) == (tab, "dark", only, [])
    assert values(ExperimentState(**screen.settings["experiment"])) == values(state)


@pytest.mark.parametrize("tab", TABS)
def test_every_setting_of_every_tab_fits_in_a_link(tab):
    defaults = values(STATES[tab]())
    screen, _ = read_link(write_link(Screen(tab, settings={tab: defaults})), STATES)
    assert screen.settings[tab] == defaults


@pytest.mark.parametrize(
    "bad",
    [
        "samples=99999999",
        "samples=1.5",
        "samples=true",
        "samples=",
        "noise=NaN",
        "noise=1e999",
        "noise=abc",
        "noise=null",
        "peclet=[1,2,3]",
        "peclet=[1,1e9]",
        "peclet=7",
        "peclet=[true,2]",
        "held_out=33",
        "held_out=1.0",
        "families=null",
        'families=["nothing"]',
        "families=" + "[" * 5000,
        "tab=nothing",
        "theme=pink",
        "only=" + "x" * 20_000,
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_link_opens_on_the_defaults_with_a_message(bad):
    board = pdeid.dashboard(link=f"?seed=5&{bad}")
    assert board.notice.startswith("This link could not be used")
    assert len(board.notice) < 250
    assert values(board.experiment) == values(ExperimentState())


@quickly
@given(
    st.sampled_from([f"{tab}.{name}" for tab in TABS for name in STATES[tab].settings]),
    st.text('[]{},:"-.e019atrunl'),
)
def test_any_value_is_taken_or_refused_with_a_sentence(name, text):
    try:
        screen, _ = read_link(urlencode({name: text}), STATES)
    except pdeid.InputError as error:
        assert name.partition(".")[2] in str(error)
    else:
        assert list(screen.settings) == [name.partition(".")[0]]


def test_a_name_that_a_course_site_added_is_reported_and_the_rest_is_kept():
    board = pdeid.dashboard(link="http://localhost:5006/app?noise=0.2&utm_source=course#top")
    assert board.experiment.noise == 0.2
    assert "utm_source" in board.notice


def test_an_unknown_tab_names_the_choices():
    with pytest.raises(pdeid.InputError, match="experiment"):
        pdeid.dashboard("nothing")
