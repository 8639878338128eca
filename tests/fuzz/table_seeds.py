"""A small sound table of every kind that is read. Each has the letter of its reader in front."""

import json

from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.files import FORMATS
from tagstudio.segments import Segment

_MEASURES = {"Peak Time (s)": "1.2", "Begin Clock Time": "04:30:01", "Delta Time (s)": "1.0"}
_SEGMENTS = (
    Segment(0.5, 1.5, 2000, 4000.5, "wren", 0, {"Confidence": "0.87", **_MEASURES}),
    Segment(2, 2, label='=Mühle, "1"', extra={"Selection": "7", "Value": "3"}),
)
_RAVEN = "Selection|View|Channel|Begin Time (s)|End Time (s)|Low Freq (Hz)|High Freq (Hz)"
_CALL = {"start_time": 0.1, "end_time": 0.2, "low_freq": 4e4, "high_freq": 6e4, "class": "Myotis"}
_CALLS = [_CALL | {"class_prob": 0.6, "det_prob": 0.7}, _CALL]
_DENSE = {"time": [0, 1], "duration": [1, 0], "value": [440, {"a": 1}], "confidence": [1, None]}
_ANNOTATIONS = (
    f"{_RAVEN}|Begin File|File Offset (s)|Species\n1|Waveform 1|1|1|2|0|9|a.wav|1|x\n"
    "1|Spectrogram 1|1|1|2|0|9|a.wav|1|\n3|Spectrogram 1|2|61,5|62|0|9|b.wav|1,5|nocall",
    f"{_RAVEN}|Common Name|Confidence|Begin Path|File Offset (s)\n"
    "1|Spectrogram 1|1|0|3|0|15000|Redwing|0.5|/x/a.wav|0\n2|S|1|3|6|0|15000|Owl|2|/x/a.wav|3",
    "1.0|2.0|Redwing 87.5%\n\\|100|-1\n3|4|Owl 200%",
    "0.5|3.5|Turdus_Blackbird|0.91\n4|point",
    "Start (s),End (s),Scientific name,Common name,Confidence,File\n0,3,Strix aluco,Owl,0.9,a.wav",
    "Survey\n\nfolder;file;onset;dur;fmin;fmax;class;score (%)\n;;ms;s;kHz;kHz;;\n"
    "x;a.wav;1.200,5;1,5;2;3;owl;80\nx;b.wav;1:02.5;2 s;2;3;owl;5%\nTotal;;;;;;;",
    "clip,von,bis,art\na.wav,0.5,1.5,x\na.wav,2.5,3.5,y",
    "a.wav,0.5,1.5,x\na.wav,2.5,3.5,y",
    "file,label,score\na.wav,owl,0.5\nb.wav,wren,0.25",
    '"sound.files"|"start"|"end"|"bottom.freq"|"top.freq"\n"1"|"a.wav"|1|2|2|8\n"2"|"a"|3|4|NA|NA',
    "audio_file,annotation,start_time,end_time,low_f,high_f\nx/a.wav,fin whale,1.0,2.5,15.0,30.0",
    "file,start_time,end_time,wren,owl\na.wav,0.0,3.0,0.9,0.01\nb.wav,0.0,3.0,-2,True",
    "file,start_time,end_time,labels\na.wav,0,3,\"['wren', 'owl']\"\nb.wav,0,3,[]",
    "file,wren,owl\na.wav,0.9,0.01",
    "id,det_prob,start_time,end_time,high_freq,low_freq,class,class_prob\n0,.7,.1,.2,6e4,4e4,M,.6",
    "INDIR,FOLDER,IN FILE,CHANNEL,OFFSET,DURATION,AUTO ID*,PULSES,MATCHING,Fmax,Fmin,MANUAL ID\n"
    'D:\\b,p,a.wav,0,0,5.5,PIP,4,2,61,44,\nD:\\b,p,b.wav,1,0,0,Noise,,,,,"A,B"',
    "FOLDER,IN FILE*,OFFSET,DURATION,Fmin,Fmax,TOP1MATCH*,TOP1DIST\nw,a.wav,1,2,2100,5200,c3,0.5",
    "File,Detection start,Detection end,Common name,Confidence,File offset\n"
    "a.wav,2024-05-01 23:59:58.500,2024-05-02 00:00:01.500,Redwing,0.9,00:01:1.5\n"
    "a.wav,59:58.5,00:01.5,Owl,confirmed,3",
    json.dumps([{"id": "a.wav", "time_exp": 10, "duration": 3, "annotation": _CALLS}]),
    json.dumps({"annotations": [{"namespace": "pitch_hz", "data": _DENSE}]}),
)
_LABELS = (
    "file,labels,group,fold,site,Artist\na.wav,jazz;calm,g,1.0,Fen,X\na.wav,,g,,,\nb.npy,x,,test,,",
    "Songs\nfile;labels\na.wav;calm=0.4;sad\nb.wav;calm=2/5\nTotal;2",
    "name|calm (%)|votes: sad|loud|score\na.wav|40|0.5|x|0.3\nb.wav|100|NA|0|1",
    "file,labels,rejected,complete,vote shares,audio id,started,latitude,longitude\n"
    "a.wav,owl,wren,yes,owl=0.75,12ab,2026-05-01T04:30:00+02:00,44.2,-122.3",
    "audio/a.wav|park|a001\naudio/b.wav|bus|a002",
)
_DEPLOYMENTS = (
    "site,latitude,longitude,start,end,clock offset (s),time zone,recorder,folder\n"
    "Fen,44.21,-122.26,2026-05-01,2026-05-09 04:30+02:00,-90,Europe/Berlin,S4U1,card1\n"
    "Moor,44°12'36 N,W 122 15.6,01/05/2026,9 May 2026,1 h 30 min,UTC+2,,",
    "name;position;start date;start time;end date;end time;offset\n"
    "Fen;44.21, -122.26;46143;0,1875;20260509;4:30 pm;+1:00:00\nB;;20260501_0430;;;;0",
)
SHEET = (
    '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
    '<row r="1"><c r="A1" t="str"><v>start</v></c><c r="B1" t="str"><v>end</v></c></row>'
    '<row r="2"><c r="A2"><v>1.5</v></c><c r="B2"><v>2</v></c></row></sheetData></worksheet>'
)
TYPED = {
    letter: [text.replace("|", "\t") + "\n" for text in texts]
    for letter, texts in (("a", _ANNOTATIONS), ("l", _LABELS), ("d", _DEPLOYMENTS))
}


def seeds(folder):
    files = [Annotated(name, _SEGMENTS, 60, 48_000) for name in ("x/a.wav", "b.wav")]
    for kind in FORMATS.values():
        kind.write(path := folder / "seed", files[: 1 + kind.many_files])
        yield b"a" + path.read_bytes()
    for letter, texts in TYPED.items():
        yield from (f"{letter}{text}".encode() for text in texts)
        yield letter.encode() + texts[0].encode("utf-16")
    yield from (b"c" + text.encode() for text in TYPED["a"][5:8])
    yield b"w" + SHEET.encode()
