"""A plain model of what people have said, for a project to be compared with."""

from dataclasses import dataclass, field

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.music.tempo_and_key import Corrections

ME, DETECTOR, LABEL_TABLE = "person", "call detector", "labels.csv"


@dataclass
class Box:
    start_s: float
    label: str
    source: str
    made_by: str
    vouched: bool = False
    deleted: bool = False
    note: str = ""


@dataclass
class Work:
    """On one recording."""

    removed: bool = False
    site: str = ""
    note: str = ""
    boxed: bool = False
    labels: dict = field(default_factory=dict)
    """By source, then label"""
    boxes: list = field(default_factory=list)
    verdicts: dict = field(default_factory=dict)
    """By label and start"""
    answers: dict = field(default_factory=dict)
    """By search and start"""
    detections: dict = field(default_factory=dict)
    """By source: a set of label and start"""

    sections: tuple = ()
    """The person's own"""
    corrections: Corrections = field(default_factory=Corrections)

    def accepted_after_review(self):
        return self.labels.get(LABEL_TABLE, {}) | self.labels.get(ME, {})

    def with_verdict(self, verdict):
        return {label for label, said in self.accepted_after_review().items() if said == verdict}

    def live_boxes(self):
        return [box for box in self.boxes if not box.deleted]

    def box_like(self, segment, source):
        key = (segment.start_s, segment.label, source, segment.extra.get("Notes", ""))
        return next(b for b in self.live_boxes() if (b.start_s, b.label, b.source, b.note) == key)

    def replace_boxes(self, source, rows):
        """What the person has touched stays as they left it."""
        touched = {
            b.start_s for b in self.boxes if b.made_by == source and (b.deleted or b.source == ME)
        }
        own, rows = [b for b in self.live_boxes() if b.source == source], set(rows)
        for box in own:
            if (box.start_s, box.label) in rows:
                rows.remove((box.start_s, box.label))
            elif box.vouched:
                box.source = ME
            else:
                self.boxes = [other for other in self.boxes if other is not box]
        rows -= {(b.start_s, b.label) for b in self.live_boxes()}  # no box shows twice
        self.boxes += [Box(at, label, source, source) for at, label in rows if at not in touched]

    def accept(self, source, label, start_s, confirmed):
        """A match gets no second box, and overrules nothing that a person said."""
        there = [
            b for b in self.boxes if b.start_s == start_s and (not b.deleted or b.label == label)
        ]
        if not there:
            self.boxes.append(Box(start_s, label, ME if confirmed else source, source))
        for box in there:
            if confirmed and not (box.deleted or box.vouched or box.source == ME):
                box.label, box.source = label, ME

    def rename(self, old, new):
        had = {old, new} & self.with_verdict(PRESENT)
        for said in self.labels.values():
            _merge(said, old, new)
        if had and self.labels.get(ME, {}).get(new, PRESENT) != PRESENT:
            del self.labels[ME][new]
        for _label, start_s in [key for key in self.verdicts if key[0] == old]:
            _merge(self.verdicts, (old, start_s), (new, start_s))
        for box in self.boxes:
            box.label = new if box.label == old else box.label
        for source, found in self.detections.items():
            self.detections[source] = {(new if name == old else name, at) for name, at in found}

    def summary(self):
        return {
            "place": (self.site, self.note, self.boxed),
            "labels": (self.with_verdict(PRESENT), self.with_verdict(ABSENT)),
            "boxes": sorted((b.start_s, b.label, b.source) for b in self.live_boxes()),
            "notes": sorted((b.start_s, b.note) for b in self.live_boxes() if b.note),
            "verdicts": self.verdicts,
            "answers": self.answers,
            "sections": self.sections,
            "corrections": self.corrections,
            "detections": {(s, *d) for s, found in self.detections.items() for d in found},
        }


@dataclass
class Said:
    work: dict = field(default_factory=dict)
    """By the recording's id"""
    renames: dict = field(default_factory=lambda: {LABEL_TABLE: []})
    """For each imported file, those made since it first came in"""
    thresholds: dict = field(default_factory=dict)
    """The one for all labels, by the source's id"""
    queries: dict = field(default_factory=dict)
    """The saved searches, by name"""
    model_names: dict = field(default_factory=dict)
    """Those that the person gave, by the model's id"""
    takes: set = field(default_factory=set)
    """The scene and the file of each take of Live"""

    def live(self):
        return {id_: work for id_, work in self.work.items() if not work.removed}

    def spell(self, source, label):
        for old, new in self.renames.setdefault(source, []):
            label = new if label == old else label
        return label

    def rename(self, old, new):
        for work in self.work.values():
            work.rename(old, new)
        for renames in self.renames.values():
            renames.append((old, new))

    def remove_source(self, source):
        self.renames.pop(source, None)
        for work in self.work.values():
            work.labels.pop(source, None)
            work.detections.pop(source, None)
            work.replace_boxes(source, [])
            for box in work.boxes:
                box.made_by = "gone" if box.made_by == source else box.made_by


def _merge(said, old, new):
    if old in said:
        verdict = said.pop(old)
        said[new] = PRESENT if verdict == PRESENT else said.get(new, verdict)
