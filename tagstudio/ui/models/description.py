"""A model in words, for its card and for the dialog of ready models."""

from tagstudio.evaluation.measures import MEASURES
from tagstudio.models.model import Card, Model
from tagstudio.ui.wording import count

_MOST_LABELS = 120


def card_text(card: Card) -> str:
    return f"{card.summary}\n\n{card.credit}\nTerms: {card.terms}\n\nLimits: {card.limits}"


def facts(model: Model) -> str:
    data = count(len(model.labels), *(("class", "classes") if model.single_label else ("label",)))
    if model.trained_on.recordings:
        data += f", from {count(model.trained_on.recordings, 'recording')}"
        if any(map(str.isalnum, model.trained_on.name)):  # a site's name is hidden
            data += f" of {model.trained_on.name}"
    if model.front_end is None:
        return f"{data}. It takes ready features with {model.frame_values} columns."
    pooled = "highest" if model.pooling == "max" else "mean"
    return (
        f"{data}. It listens up to {model.top_hz / 1000:g} kHz, {model.window_s:.3g} s at a time, "
        f"and gives a longer recording its windows' {pooled} score."
    )


def score_lines(model: Model) -> list[str]:
    return [
        f"{title}: {model.scores[key]:.3f}"
        for key, (title, _) in MEASURES.items()
        if key in model.scores
    ]


def label_list(model: Model) -> str:
    more = len(model.labels) - _MOST_LABELS
    return "; ".join(model.labels[:_MOST_LABELS]) + (f"; and {more:,} more" if more > 0 else "")
