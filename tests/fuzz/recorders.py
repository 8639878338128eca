"""What recorders put in a WAV's chunks and in its name.

An input is JSON: the name, the kind of RIFF, and each chunk's name, content and stated size, if
that is a wrong one. Contents are Latin-1. The file around them is always put together properly.
"""

import json
import math
import struct

from tagstudio.audio.decode import open_audio
from tagstudio.audio.file_time import clock_of
from tagstudio.formats.annotations.own import clock_text
from tagstudio.formats.names import safe_name
from tagstudio.formats.recorders import read_recorder
from tagstudio.segments import Segment
from tagstudio.workflows.examining import examine
from tests.fuzz.harness import check_place, clear_errors, damaged_text, is_clear, stretched

MOST_BYTES = 20_000
_MOTH = "AudioMoth 24A1B2C3D4E5F607"
_GUANO = (
    "GUANO|Version: 1.0\nTimestamp: 2024-06-01T21:30:05.25+01:00\nLoc Position: 51.5 -0.25\n"
    "TE: 10\nSamplerate: 384000\nSite Name: Fen\nMake: WA\nModel: SM4BAT\nSerial: S4U1\n"
    "WA|Song Meter|Prefix: POND\n"
)
_COMMENT = f"Recorded at 23:59:30 31/12/2023 (UTC-3:30) by {_MOTH}. Amplitude threshold was 512."
_NAMES = (
    "20240601_213005T",
    "5E0BE100",
    "POND_0+1_20240601$213005_250",
    "FEN_S20240815T091156.982648+1000_E20240815T091251.967555+1000_-27.4+153.0",
    "2024-06-01 21-30-05Z [51.5 -0.25]",
)
WORDS = (
    *_GUANO.splitlines(keepends=True),
    *_COMMENT.split(),
    *_NAMES,
    *("0001", "9999", "00010101", "99991231", "235959", "000000", "+23:59", "-23:59", "+99", "Z"),
    *("0001-01-01T00:00:00+14", "9999-12-31T23:59:59", "31/12/9999", "\0", "\xff", "\n", ",", "S"),
)
_SIZES = (0, 1, 7, 15, 17, 1000, 0x7FFF_FFFF, 0xFFFF_FFFF)


def _text(content):
    return content.decode("latin-1")


def _wav(name, *chunks, riff="RIFF"):
    return json.dumps({"name": name, "riff": riff, "chunks": chunks}).encode()


def _coding(kind, channels, rate_hz, bits, more=b""):
    frame = channels * bits // 8
    packed = struct.pack("<HHIIHH", kind, channels, rate_hz, rate_hz * frame, frame, bits)
    return "fmt ", _text(packed + more), None


def _wamd(fields):
    packed = (struct.pack("<HI", id_, len(value)) + value for id_, value in fields.items())
    return "wamd", _text(b"".join(packed)), None


def seeds(_folder):
    mono, sound = _coding(1, 1, 38_400, 16), ("data", "sound of 24 bytes, loud.", None)
    marker = struct.pack("<32h", 1, 1, *[-1] * 30) + bytes(448)
    comment = b"INFOICMT" + struct.pack("<I", len(_COMMENT)) + _COMMENT.encode()
    wamd = {1: b"SM4", 2: b"S4A", 4: b"POND_", 5: b"2024-06-01 21:30:05-4:00", 15: b"\x0a\0"}
    extensible = struct.pack("<HHIH", 22, 24, 3, 1) + bytes.fromhex("000000001000800000aa00389b71")
    long_sizes = ("ds64", _text(struct.pack("<QQQI", 96, 24, 6, 0)), None)
    yield from (_wav(name, mono, sound) for name in _NAMES)
    yield _wav("a", mono, sound, ("guan", _GUANO, None))
    yield _wav("a", mono, ("LIST", _text(comment), None), ("data", _text(marker) + "ends", None))
    yield _wav("a", mono, sound, _wamd(wamd | {6: b"WGS84,51.4,N,0.1,W"}))
    yield _wav("a", _coding(0xFFFE, 2, 48_000, 24, extensible), sound, _wamd({20: b"W,5.4,-0.1"}))
    yield _wav("a", long_sizes, _coding(3, 1, 8000, 32), (*sound[:2], 0xFFFF_FFFF), riff="RF64")


def mutate(data, rng, blindly):
    try:
        wav = json.loads(data)
        chunks, chunk = wav["chunks"], rng.choice(wav["chunks"])
    except (ValueError, IndexError):
        return next(seeds(None))
    if (choice := rng.random()) < 0.2:
        wav["name"] = damaged_text(wav["name"], rng, WORDS)[:120]
    elif choice < 0.25:
        wav["name"] = _text(blindly(wav["name"].encode("latin-1", "replace")))[:120]
    elif choice < 0.3:
        chunk[2] = rng.choice([*_SIZES, None, len(chunk[1]) + rng.randrange(9)])
    elif choice < 0.35:
        other = json.loads(rng.choice(list(seeds(None))))
        chunks.insert(rng.randrange(len(chunks) + 1), rng.choice(other["chunks"]))
        wav["riff"] = rng.choice([wav["riff"], other["riff"]])
    elif choice < 0.38 or len(chunks) > 8:
        chunks.remove(chunk)
    elif choice < 0.7:
        chunk[1] = _text(blindly(chunk[1].encode("latin-1")))
    else:
        chunk[1] = _text(damaged_text(chunk[1], rng, WORDS).encode("latin-1", "replace"))
    return json.dumps(wav).encode()


def _file_bytes(wav):
    body = b"WAVE"
    for name, text, size in wav["chunks"]:
        content = stretched(text.encode("latin-1"))
        stated = struct.pack("<I", len(content) if size is None else size)
        body += name.encode() + stated + content + b"\0" * (len(content) % 2)
    return wav["riff"].encode() + struct.pack("<I", len(body)) + body


def check(data, folder):
    try:
        wav = json.loads(data)
    except ValueError:  # libFuzzer begins with an empty input, and cuts long ones short
        return
    (path := folder / f"{safe_name(wav['name'])}.wav").write_bytes(_file_bytes(wav))
    try:
        _check_facts(path, data)
        with clear_errors(data, path), open_audio(path) as reader:
            _check_audio(reader)
    finally:
        path.unlink()


def _check_facts(path, data):
    recorder, facts = read_recorder(path), examine(path)
    assert 0 < recorder.time_expansion < math.inf
    check_place(recorder.started, None)
    clock_text(recorder.started, facts.seconds)
    if facts.error:
        assert is_clear(facts.error, data), facts.error
    else:
        assert 0 < facts.seconds < math.inf
        check_place(facts.place.started, facts.place.position)
        "".join([facts.place.site, *facts.tags.values()]).encode()


def _check_audio(reader):
    info, clock = reader.info, clock_of(reader)
    for start in (0, max(info.frames - 100, 0)):
        samples = reader.read(start, 600)
        assert samples.shape == (info.channels, 600)
        assert math.isfinite(samples.sum())
    again = clock.from_file(clock.to_file(Segment(0, info.seconds, 10, 20)))
    assert math.isclose(again.end_s, info.seconds, rel_tol=1e-4, abs_tol=1e-6)
