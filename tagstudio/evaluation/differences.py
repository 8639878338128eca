"""A paired test in words, tables and a chart."""

import numpy as np

from tagstudio.evaluation.charts import Chart, Line
from tagstudio.evaluation.measures import MEASURES, TOO_FEW
from tagstudio.evaluation.paired import ALPHA, Difference, LabelDifference, PairedTest
from tagstudio.evaluation.tables import Cell, Estimate, PValue, Sheet, cell_text, interval_text

CAVEAT = (
    "The test allows for the choice of recordings, not for the chance in training again. "
    "Intervals are not corrected for the number of labels."
)
_MOST_NAMED = 3


def sentences(test: PairedTest) -> str:
    """The result of the headline measure, and of the labels, as a paper would state it."""
    (name, other), (measure, found) = test.names, next(iter(test.measures.items()))
    title = MEASURES[measure][0]
    text = (
        f"{title} was {cell_text(found.first)} for {name} and {cell_text(found.second)} for {other}"
    )
    if found.interval is None or found.p is None:
        return f"{text}. Too few groups hold examples to test the difference."
    p = cell_text(PValue(found.p))
    groups = f" in {test.groups:,} groups" if test.groups < test.recordings else ""
    return (
        f"{text}, a {'significant' if found.p < ALPHA else 'non-significant'} difference of "
        f"{cell_text(found.value)} (95% CI {interval_text(found.interval, signed=True)}, "
        f"p {p if '<' in p else f'= {p}'}; two-sided paired jackknife test over "
        f"{test.recordings:,} held-out recordings{groups}). {_of_labels(test)}"
    ).rstrip()


def difference_table(test: PairedTest) -> Sheet:
    rows = [(MEASURES[measure][0], *_cells(found)) for measure, found in test.measures.items()]
    return Sheet(("Measure", *test.names, "Difference", "p"), rows)


def label_difference_table(test: PairedTest) -> Sheet:
    rows: list[tuple[Cell, ...]] = [
        (each.label, each.examples, *_cells(each.auc), _p(each.p_holm))
        for each in by_evidence(test)
    ]
    aucs = (f"AUC, {name}" for name in test.names)
    return Sheet(("Label", "Examples", *aucs, "Difference", "p", "p (Holm)"), rows)


def by_evidence(test: PairedTest) -> list[LabelDifference]:
    """The labels, from the lowest p."""
    return sorted(test.labels, key=lambda e: 2 if e.auc is None or e.auc.p is None else e.auc.p)


def difference_chart(test: PairedTest) -> Chart:
    """A dot for each label. Those above the diagonal are better in the first evaluation."""
    lines = []
    for name, differs, colour in (("no clear difference", False, 0), ("Holm p < 0.05", True, 1)):
        aucs = [each.auc for each in test.labels if each.auc and each.differs == differs]
        x, y = np.array([(auc.second, auc.first) for auc in aucs]).reshape(-1, 2).T
        if aucs:
            lines.append(Line(f"{name} ({len(aucs)})", x, y, colour, marked=True, joined=False))
    least = min([0.5, *(min(line.x.min(), line.y.min()) for line in lines)])
    return Chart(
        "AUC of each label", *test.names[::-1], lines, True, square_from=np.floor(10 * least) / 10
    )


def _of_labels(test: PairedTest) -> str:
    tested = [each for each in by_evidence(test) if each.p_holm is not None]
    if len(tested) < 2:
        return ""
    wins = []
    for name, ahead in zip(test.names, (True, False), strict=True):
        won = [e.label for e in tested if e.differs and e.auc and (e.auc.value > 0) == ahead]
        if won:
            named = f" ({', '.join(won)})" if len(won) <= _MOST_NAMED else ""
            wins.append(f"for {name} on {len(won)}{named}")
    outcome = f"AUC was higher {' and '.join(wins)}" if wins else "none differed significantly"
    return f"After Holm's correction for the {len(tested)} labels tested, {outcome}."


def _cells(found: Difference | None) -> tuple[Cell, ...]:
    if found is None:
        return (TOO_FEW,) * 4
    value = Estimate(found.value, found.interval, signed=True) if found.interval else found.value
    return found.first, found.second, value, _p(found.p)


def _p(p: float | None) -> Cell:
    return TOO_FEW if p is None else PValue(p)
