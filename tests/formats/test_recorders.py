import struct
from datetime import UTC, datetime

import guano
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.audio.decode import open_audio
from tagstudio.errors import FileError
from tagstudio.formats.recorders import NAME_STAMP, RecorderFacts, read_recorder

MOTH = "24A1B2C3D4E5F607"
LOCALISING = "S20240815T091156.982648+1000_E20240815T091251.967555+1000"
RIFF = b"RIFF\0\0\0\0WAVE"


def chunk(name, content):
    return name + struct.pack("<I", len(content)) + content + b"\0" * (len(content) % 2)


def comment(zone):
    text = f"Recorded at 23:59:30 31/12/2023 {zone} by AudioMoth {MOTH} at medium gain."
    return chunk(b"LIST", b"INFO" + chunk(b"ICMT", text.encode()))


def facts(folder, *chunks, name="card.wav"):
    (folder / name).write_bytes(RIFF + b"".join(chunks))
    return read_recorder(folder / name)


def test_what_the_guano_library_writes(tmp_path):
    path = tmp_path / "OTHER_20200101_000000.wav"
    soundfile.write(path, np.zeros(99), 38_400)
    started = datetime(2024, 6, 1, 21, 30, 5, tzinfo=UTC)
    file = guano.GuanoFile(str(path))
    fields = {"GUANO|Version": "1.0", "Timestamp": started, "Loc Position": (51.5, -0.25), "TE": 10}
    for key, value in (
        fields | {"Site Name": "Mühle", "Model": "SM4BAT", "Serial": "S4U1"}
    ).items():
        file[key] = value
    file.write(make_backup=False)
    assert read_recorder(path) == RecorderFacts(started, "Mühle", 51.5, -0.25, 10, "SM4BAT S4U1")


@pytest.mark.parametrize(
    ("zone", "offset"),
    [
        ("(UTC)", "+00:00"),
        ("(UTC+1)", "+01:00"),
        ("(UTC-3:30)", "-03:30"),
        ("(UTC+100)", "+01:00"),
        ("", ""),
    ],
)
def test_the_audiomoth_comment_wins_over_the_name(tmp_path, zone, offset):
    found = facts(tmp_path, comment(zone), name="20200101_000000.WAV")
    assert found.started.isoformat() == f"2023-12-31T23:59:30{offset}"
    assert (found.site, found.device) == (MOTH, f"AudioMoth {MOTH}")


@pytest.mark.parametrize(
    ("timestamp", "expected"),
    [
        ("2024-06-01T21:30:05", "2024-06-01T21:30:05"),
        ("2024-06-01 21:30:05-4:00", "2024-06-01T21:30:05-04:00"),
        ("2024-06-01T21:30:05+100", "2024-06-01T21:30:05+01:00"),
        ("2024-06-01 21:30:05-330", "2024-06-01T21:30:05-03:30"),
        ("2024-06-01 21:30:05+1000", "2024-06-01T21:30:05+10:00"),
        ("2024-06-01 21:30:05 +2", "2024-06-01T21:30:05+02:00"),
        ("2024-06-01T21:30:05.1234567Z", "2024-06-01T21:30:05.123456+00:00"),
        ("yesterday", "2023-12-31T23:59:30+00:00"),
    ],
)
def test_guano_wins_over_the_comment_where_it_is_valid(tmp_path, timestamp, expected):
    fields = f"GUANO|Version:1.0\nTimestamp: {timestamp}\nstray\nTE:0\nLoc Position:95 10"
    found = facts(
        tmp_path, comment("(UTC)"), chunk(b"data", b"odd"), chunk(b"guan", fields.encode())
    )
    assert (found.started.isoformat(), found.time_expansion, found.latitude) == (expected, 1, None)


@pytest.mark.parametrize(
    ("name", "started", "site"),
    [
        ("20240601_213005.WAV", "2024-06-01T21:30:05", ""),
        (f"{MOTH}_20240601_213005T.WAV", "2024-06-01T21:30:05", MOTH),
        ("POND-2_20240601$213005.wav", "2024-06-01T21:30:05", "POND-2"),
        ("POND_0+1_20240601_213005_250.flac", "2024-06-01T21:30:05.250000", "POND"),
        ("POND__0__20240601_213005.wav", "2024-06-01T21:30:05", "POND"),
        ("5E0BE100.WAV", "2020-01-01T00:00:00+00:00", ""),
        ("5E0BE100T.WAV", "2020-01-01T00:00:00+00:00", ""),
        ("POND_20240601T213005+100.wav", "2024-06-01T21:30:05+01:00", "POND"),
        ("POND_20240601_213005-0330_dawn.wav", "2024-06-01T21:30:05-03:30", "POND"),
        ("POND_20240601_213005-0001.wav", "2024-06-01T21:30:05", "POND"),
        ("POND_20240601_213005-02.wav", "2024-06-01T21:30:05", "POND"),
        ("POND_20240601-213005Z.wav", "2024-06-01T21:30:05+00:00", "POND"),
        ("2024-06-01 21-30-05.wav", "2024-06-01T21:30:05", ""),
        ("20240601_213005.665B92DD.WAV", "2024-06-01T21:30:05", ""),
        ("S_20240601_213005.wav", "2024-06-01T21:30:05", "S"),
        (f"{LOCALISING}.wav", "2024-08-15T09:11:56.982648+10:00", ""),
        (f"FEN_{LOCALISING}.wav", "2024-08-15T09:11:56.982648+10:00", "FEN"),
        (
            "S20240601T213005250-0500_E20240601T213505250-0500.wav",
            "2024-06-01T21:30:05.250000-05:00",
            "",
        ),
        ("20240601.wav", None, ""),
        ("POND_20241345_213005.wav", None, ""),
    ],
)
def test_names_of_files_that_a_flat_battery_left_empty(tmp_path, name, started, site):
    (tmp_path / name).touch()
    found = read_recorder(tmp_path / name)
    assert (found.started and found.started.isoformat(), found.site) == (started, site)


def test_a_names_stamp_takes_in_its_zone_and_its_end():
    assert NAME_STAMP.sub("", f"FEN_{LOCALISING}") == "FEN_"


@pytest.mark.parametrize(
    "name",
    [
        f"{LOCALISING}_-12.5+078.25.wav",
        "20240601T213005+1000_Dawn_-12.5+78.25.flac",
        "20240601_213005_Dawn [-12.5 78.25].wav",
    ],
)
def test_a_position_in_the_name(tmp_path, name):
    found = read_recorder(tmp_path / name)
    assert (found.latitude, found.longitude) == (-12.5, 78.25)


def wamd(*fields):
    return chunk(b"wamd", b"".join(struct.pack("<HI", id_, len(v)) + v for id_, v in fields))


@pytest.mark.parametrize(
    "position",
    [
        [(6, b"WGS84,42.5,S,71.25,W,80")],
        [(6, b"WGS84,-42.5,-71.25,55.6")],
        [(0x14, b",42.50000,S,71.25000,W")],
        [(0x14, b"WGS84,1.0,N,2.0,E"), (6, b"WGS84,42.5,S,71.25,W")],
    ],
)
def test_a_song_meter_with_only_a_wamd_chunk(tmp_path, position):
    header = wamd(
        (0, b"\1\0"),
        (1, b"SM4"),
        (2, b"S4A01"),
        (0x10, bytes(range(255))),
        (0xFFFF, b"\0"),
        (4, b"MARSH"),
        (5, b"2024-06-01 21:30:05-04:00"),
        (0x0F, b"\x0a\0"),
        *position,
    )
    started = datetime.fromisoformat("2024-06-01T21:30:05-04:00")
    found = facts(tmp_path, chunk(b"data", bytes(10)), header)
    assert found == RecorderFacts(started, "MARSH", -42.5, -71.25, 10, "SM4 S4A01")


def test_guano_wins_over_wamd_fact_by_fact(tmp_path):
    header = wamd((4, b"MARSH"), (6, b"WGS84,42.5,N,71.25,E"))
    found = facts(tmp_path, header, chunk(b"guan", b"Site Name:Fen"))
    assert (found.site, found.latitude) == ("Fen", 42.5)


def test_guano_behind_the_audio_of_an_rf64_file(tmp_path):
    sizes = chunk(b"ds64", struct.pack("<QQQI", 0, 1000, 500, 0))
    data = b"data\xff\xff\xff\xff" + bytes(1000)
    assert facts(tmp_path, sizes, data, chunk(b"guan", b"Site Name:Fen")).site == "Fen"


@given(st.binary(max_size=40), st.sampled_from([b"", b"ds64", b"guan", b"data", b"LIST", b"wamd"]))
def test_damage_after_the_header_costs_nothing(tmp_path, damage, name):
    assert facts(tmp_path, comment("(UTC)"), name + damage).site == MOTH


def test_no_file_has_no_facts(tmp_path):
    assert read_recorder(tmp_path / "gone.wav") == read_recorder(tmp_path) == RecorderFacts()


@pytest.mark.parametrize(
    ("name", "started", "site"),
    [
        ("audiomoth/20210502_040000.WAV", "2021-05-02T04:00:00+00:00", "247AA5075E06337D"),
        ("audiomoth/AUDIOMOTH.WAV", "2021-05-01T23:32:00+00:00", "240435055C7B17DB"),
        ("guano/AudiomothNoBatCalls.WAV", "2024-09-03T19:31:30+01:00", "24E144055E080032"),
    ],
)
def test_real_recorders(real_data, name, started, site):
    found = read_recorder(real_data / "formats/recorder-wav" / name)
    assert (found.started.isoformat(), found.site) == (started, site)


@pytest.mark.parametrize("year", ["0001", "9999"])
def test_a_year_at_the_end_of_the_calendar_is_no_start(tmp_path, year):
    stamp = chunk(b"guan", f"Timestamp: {year}-12-31T23:59:59".encode())
    assert facts(tmp_path, stamp, name=f"{year}0101_000000.wav").started is None
    assert facts(tmp_path, stamp, name="20240601_213005.wav").started.year == 2024


@pytest.mark.parametrize(
    ("channels", "rate_hz", "cause"), [(1025, 8000, "1025 channels"), (1, 2 << 29, "sample rate")]
)
def test_an_impossible_coding_is_refused_before_any_decoding(tmp_path, channels, rate_hz, cause):
    coding = chunk(b"fmt ", struct.pack("<HHIIHH", 1, channels, rate_hz, 2 * rate_hz, 2, 16))
    (path := tmp_path / "a.wav").write_bytes(RIFF + coding + b"data" + bytes(9000))
    with pytest.raises(FileError, match=cause):
        open_audio(path)


def test_tags_that_claim_a_gigabyte_are_not_passed_to_the_decoder(tmp_path):
    (path := tmp_path / "a.wav").write_bytes(RIFF + b"LIST\xff\xff\xff\xffINFOICMT\0\0\0\x40")
    with pytest.raises(FileError, match="header is too damaged"):
        open_audio(path)
