from datetime import datetime

import openpyxl
import pytest

from tagstudio.errors import FileError
from tagstudio.formats.clock_cells import parse_offset_s
from tagstudio.formats.deployments import Deployment, is_deployment_table, read_deployments
from tagstudio.formats.positions import parse_position

POND = Deployment("Pond", (51.5, -0.25), datetime(2024, 5, 1), datetime(2024, 5, 21), -90.0)


def read(tmp_path, text):
    (path := tmp_path / "sites.csv").write_text(text, "utf-8")
    assert is_deployment_table(path)
    return read_deployments(path)


@pytest.mark.parametrize(
    "text",
    [
        "site,latitude,longitude,start,end,clock_offset_s\nPond,51.5,-0.25,2024-05-01,2024-05-20,-90",
        "Sites 2024\n\nStation;Lat;Long;Deployed;Retrieved;Offset (min)\n"
        "Pond;51,5;−0,25;1.5.2024;20.5.24;-1,5\nTotal;51,5;;;;-1,5",
        'Site ID,GPS,From,To,Clock offset\nPond,"51.5, -0.25",5/1/2024,5/20/2024,-0:01:30',
        "SiteName\tLat (WGS84)\tLon (WGS84)\tStartDate\tEndDate\tTime correction\tHabitat\n"
        "Pond\t51°30'N\t0° 15′ 0″ W\t01-May-24\tMay 20, 2024\t-1 min 30 s\treeds",
        "locationName,decimalLatitude,decimalLongitude,deploymentStart,deploymentEnd,offset_seconds\n"
        "Pond,N51.5,W0.25,45413,45432,-90",
    ],
)
def test_a_deployment_is_read_however_it_is_spelt(tmp_path, text):
    (reading,) = read(tmp_path, text)
    assert (reading.deployments, reading.problems) == ([POND], [])


def test_a_workbooks_last_day_counts_whole(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Site", "Lat", "Lon", "Start", "End", "Offset (s)"])
    book.active.append(["Pond", 51.5, -0.25, datetime(2024, 5, 1), datetime(2024, 5, 20), -90])
    book.save(path := tmp_path / "sites.xlsx")
    assert read_deployments(path)[0].deployments == [POND]


def test_times_may_have_columns_of_their_own(tmp_path):
    (reading,) = read(
        tmp_path, "site,start date,start time,end time\nA,2024-05-01,2:30 PM,2024-05-02T09:00"
    )
    assert reading.deployments == [
        Deployment("A", None, datetime(2024, 5, 1, 14, 30), datetime(2024, 5, 2, 9))
    ]


def test_dates_that_could_be_either_way_round_give_both_readings(tmp_path):
    readings = read(tmp_path, "site,start,end\nA,01/05/2024,09/05/2024")
    assert [r.deployments[0].start.month for r in readings] == [5, 1]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B,95,0,,,", "not a latitude"),
        ("B,51.5,,,,", "only one of"),
        ("B,,,2024-05-09,2024-05-01,", "ends before it starts"),
        ("B,,,soon,,", "not a date"),
        ("B,,,,,2", "has no unit"),
        (",1,2,,,", "names no site"),
        ("B,51,5,0,25,2024-05-01,2024-05-02,0", "more cells than the header"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_is_read(tmp_path, row, cause):
    (reading,) = read(tmp_path, f"site,lat,lon,start,end,offset\nA,1,2,NA,,0\n{row}")
    assert reading.deployments == [Deployment("A", (1, 2))]
    assert reading.problems[0].startswith("Line 3: ")
    assert cause in reading.problems[0]


@pytest.mark.parametrize(
    "text",
    ["file,labels,site,lat,lon\na.wav,wren,A,1,2", "site,start,end\nA,0.5,1.5", "site,note\nA,wet"],
)
def test_other_tables_with_sites_are_not_deployments(tmp_path, text):
    (path := tmp_path / "a.csv").write_text(text)
    assert not is_deployment_table(path)


def test_a_table_without_sites_says_what_it_needs(tmp_path):
    (path := tmp_path / "a.csv").write_text("lat,lon\n1,2")
    with pytest.raises(FileError, match="“site”"):
        read_deployments(path)


@pytest.mark.parametrize(
    "text",
    [
        "-33.5, 18.25",
        "-33.5,18.25",
        "-33,5; 18,25",
        "33.5 S 18.25 E",
        "33°30'S 18°15'E",
        "S33 30 E18 15",
    ],
)
def test_positions_are_read_as_maps_and_receivers_give_them(text):
    assert parse_position(text) == (-33.5, 18.25)


def test_two_numbers_with_a_colon_are_hours_unless_the_title_says_otherwise():
    assert [parse_offset_s("+1:30", unit_s) for unit_s in (None, 60)] == [5400, 90]
