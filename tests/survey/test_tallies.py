from collections import Counter
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.dataset import PRESENT, UNKNOWN
from tagstudio.errors import SettingError
from tagstudio.survey.accumulation import accumulate
from tagstudio.survey.count_grid import NO_TIME, count_grid
from tagstudio.survey.daylight import DayAtPosition, daylight
from tagstudio.survey.detections import Detection, Detections
from tagstudio.survey.effort import Efforts
from tagstudio.survey.occupancy import HistoryRule, detection_history
from tagstudio.survey.tallies import searched_in, tally

MAY = datetime(2026, 5, 1)
LONDON, SYDNEY, SVALBARD = (51.5, -0.13), (-33.87, 151.21), (78.2, 15.6)


def counted(recordings, found):
    by_label = Detections.of(found).in_order().by_label()
    return tally(by_label.items(), Efforts.of(recordings))


def heard(id_, at_s, label="wren", verdict=None):
    return Detection(id_, at_s, at_s + 3, label, 0.9, verdict)


recordings = st.tuples(
    st.integers(1, 30 * 60),
    st.sampled_from(["", "north", "south"]),
    st.none() | st.integers(0, 3 * 24 * 60).map(lambda minutes: MAY + timedelta(minutes=minutes)),
)
calls = st.tuples(
    st.integers(0, 9),
    st.integers(0, 30 * 60),
    st.sampled_from(["tit", "wren"]),
    st.sampled_from([PRESENT, UNKNOWN, None]),
)


@given(
    st.lists(recordings, min_size=1, max_size=4),
    st.lists(calls, max_size=12),
    st.sampled_from(["Date", "Site", "Hour"]),
)
def test_every_cell_equals_a_count_made_minute_by_minute(made, called, across):
    def cell(id_, minute):
        _, site, started = made[id_]
        if across == "Site":
            return site, site or "no site"
        form = "%Y-%m-%d" if across == "Date" else "%H:00"
        return site, f"{started + timedelta(minutes=minute):{form}}" if started else NO_TIME

    called = [(n % len(made), m % made[n % len(made)][0], *rest) for n, m, *rest in called]
    minutes = Counter(cell(n, minute) for n, each in enumerate(made) for minute in range(each[0]))
    expected = Counter((label, *cell(n, m), said) for n, m, label, said in called)
    efforts = [(n, 60 * length, *place) for n, (length, *place) in enumerate(made)]
    tallies = counted(efforts, [heard(n, 60 * m, *rest) for n, m, *rest in called])
    grid = count_grid(tallies, across, by_site=True)
    assert grid.totals.sum() == len(called)
    for row, (label, site) in enumerate(grid.rows):
        for column, name in enumerate(grid.columns):
            assert grid.hours[row, column] == pytest.approx(minutes[site, name] / 60)
            assert grid.searched[row, column] == bool(minutes[site, name])
            kinds = [expected[label, site, name, said] for said in (PRESENT, UNKNOWN, None)]
            assert grid.counts[row, column].tolist() == kinds
            if name != NO_TIME and across != "Site" and grid.searched[row, column]:
                assert tallies.count(grid.scope(row, column)) == sum(kinds)


@pytest.fixture
def week():
    """North runs past the midnight after 1 May. South has 4 May, and audio of no known time."""
    made = [
        (1, 5400, "north", MAY + timedelta(hours=23.5)),
        (2, 1800, "south", MAY + timedelta(days=3)),
        (3, 60, "south", None),
    ]
    found = [heard(1, 10, verdict=PRESENT), heard(1, 1800), heard(2, 5, "tit"), heard(3, 1, "owl")]
    return counted(made, found), Efforts.of(made)


def test_a_history_tells_not_detected_from_not_searched(week):
    def wren(**rule):
        history = detection_history(week[0].only("wren"), HistoryRule(**rule))
        return [" ".join(row[2]) for row in history.rows(history.occasions)]

    assert wren() == ["1 1 NA NA", "NA NA NA 0"]
    assert wren(confirmed_only=True) == ["1 0 NA NA", "NA NA NA 0"]
    assert wren(days=3) == ["1 NA", "NA 0"]
    with pytest.raises(SettingError, match="whole days"):
        HistoryRule(0)


def test_species_accumulate_over_the_searched_days(week):
    assert accumulate(week[0]).sheet().rows == [
        ("2026-05-01", 0.5, 1, 1, "wren"),
        ("2026-05-02", 1.5, 1, 1, ""),
        ("2026-05-04", 2.0, 2, 1, "tit"),
    ]


def test_a_zero_leads_to_the_recordings_that_were_searched(week):
    grid = count_grid(week[0].only("tit", "north"), "Date")
    assert (grid.columns, grid.totals.tolist()) == (["2026-05-01", "2026-05-02"], [[0, 0]])
    assert searched_in(grid.scope(0, 1), week[1]) == [1]


def test_an_unset_clock_does_not_add_decades_of_empty_days():
    tallies = counted([(1, 60, "", datetime(1970, 1, 1)), (2, 60, "", MAY)], [heard(1, 0)])
    assert count_grid(tallies, "Date").columns == ["1970-01-01", "2026-05-01"]


def test_the_sun_follows_each_clock_and_an_assumed_zone_is_stated():
    """At midsummer the almanacs give London 04:43 and 21:21, and Sydney 07:00 and 16:54."""
    midsummer, hour = date(2026, 6, 21), timedelta(hours=1)
    london = daylight([DayAtPosition(midsummer, LONDON, hour)])
    times_h = (london.sunrise.mean_h, london.sunset.mean_h)
    assert times_h == pytest.approx((4 + 43 / 60, 21 + 21 / 60), abs=0.03)
    assert "assumed" not in london.note
    unzoned = daylight(
        [DayAtPosition(midsummer, SYDNEY, None), DayAtPosition(midsummer, None, None)]
    )
    assert unzoned.sunrise.mean_h == pytest.approx(7, abs=0.03)
    assert "UTC+10 is assumed" in unzoned.note
    assert "without a position are left out" in unzoned.note
    (night_h,) = daylight([DayAtPosition(midsummer, SYDNEY, 0 * hour)]).nights_h()
    assert night_h == pytest.approx((6.9, 21), abs=0.03)
    polar = daylight([DayAtPosition(midsummer, SVALBARD, hour)])
    assert (polar.nights_h(), "without a sunrise" in polar.note) == ([], True)
