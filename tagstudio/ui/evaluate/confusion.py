"""The confusion matrix. A click on a cell plays its recordings."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.evaluation.confusions import confusions
from tagstudio.evaluation.result import Evaluation
from tagstudio.evaluation.summary import Summary
from tagstudio.evaluation.tables import confusion_table
from tagstudio.ui.evaluate.class_matrix import ClassMatrix
from tagstudio.ui.evaluate.tag_matrices import OUTCOMES, TagMatrices
from tagstudio.ui.state.evaluations import Evaluations
from tagstudio.ui.widgets.basics import check_box, column, label, row, shrinkable
from tagstudio.ui.widgets.export import offer_table

_FEW_CLASSES = 12


class Confusion(QWidget):
    def __init__(self, evaluations: Evaluations) -> None:
        super().__init__()
        self._evaluations = evaluations
        self.classes, self.tags = ClassMatrix(), TagMatrices()
        self._stack = QStackedWidget()
        for view in (self.classes, self.tags):
            self._stack.addWidget(view)
            offer_table(view, "Confusion", lambda: confusion_table(self._evaluation))
        self._hint = shrinkable(label(quiet=True, wrap=True))
        self.large = check_box(
            "Large cells", "Scroll through the matrix, at the usual size of print."
        )
        self.large.toggled.connect(self.classes.keep_legible)
        self.setLayout(
            column((self._stack, 1), row((self._hint, 1), self.large), margin=4, spacing=4)
        )
        self.classes.cell_chosen.connect(evaluations.play_rows)
        self.tags.cell_chosen.connect(self._hear_tag)

    @property
    def _evaluation(self) -> Evaluation:
        return self._evaluations.summaries[0].evaluation

    def show_summaries(self, summaries: Sequence[Summary]) -> None:
        evaluation = summaries[0].evaluation
        if evaluation.single_label:
            self.classes.show_confusions(confusions(evaluation))
        else:
            self.tags.show_counts(evaluation.labels, evaluation.outcomes())
        self._stack.setCurrentWidget(self.classes if evaluation.single_label else self.tags)
        self.large.setVisible(evaluation.single_label and len(evaluation.labels) > _FEW_CLASSES)
        keys = "Enter" if evaluation.single_label else "1 to 4"
        self._hint.setText(
            f"Rows are your labels, columns the model's. Click a cell ({keys}) to hear it."
        )

    def _hear_tag(self, tag: int, outcome: int) -> None:
        evaluation, said = self._evaluation, outcome % 2 == 0
        given = evaluation.truth[:, tag] == (PRESENT if outcome < 2 else ABSENT)
        chosen = given & (evaluation.decisions()[:, tag] == said)
        scores = evaluation.scores[:, tag]
        rows = np.flatnonzero(chosen)
        rows = rows[np.argsort(-scores[rows] if said else scores[rows])]
        self._evaluations.play_rows(f"{evaluation.labels[tag]}: {OUTCOMES[outcome]}", rows.tolist())
