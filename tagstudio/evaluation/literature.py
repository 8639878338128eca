"""Published figures for well-known datasets, to show beside the user's own."""

from dataclasses import dataclass

from tagstudio.evaluation.result import Evaluation


@dataclass(frozen=True)
class Published:
    method: str
    measures: dict[str, float]


@dataclass(frozen=True)
class Benchmark:
    """A well-known dataset, recognised by its size and some labels, with published figures."""

    recordings: range
    label_counts: tuple[int, ...]
    some_labels: frozenset[str]
    caveat: str
    figures: tuple[Published, ...]


def _tagging(method: str, f: float, auc: float, mean_ap: float, p_at_10: float) -> Published:
    values = {"annotation_f": f, "macro_auc": auc, "map": mean_ap, "p_at_10": p_at_10}
    return Published(method, values)


def _figures(measure: str, *figures: tuple[str, float]) -> tuple[Published, ...]:
    return tuple(Published(method, {measure: value}) for method, value in figures)


_CAL500_TAGS = frozenset({"Emotion-Calming_/_Soothing", "Emotion-Exciting_/_Thrilling"})
_CAL500_CAVEAT = (
    "Published figures are for CAL-500's {} most common tags, from its delta MFCCs. With other "
    "features or tags they are a comparison, not a replication."
)

BENCHMARKS = (
    Benchmark(
        range(490, 503),
        (78, 174),
        _CAL500_TAGS,
        _CAL500_CAVEAT.format(78) + " least_examples=50 keeps those tags.",
        (
            _tagging("l2 logistic regression", 0.34, 0.72, 0.50, 0.54),
            _tagging("HEM-DTM", 0.30, 0.69, 0.48, 0.53),
            _tagging("CBA", 0.29, 0.69, 0.47, 0.49),
            _tagging("HEM-GMM", 0.26, 0.66, 0.45, 0.47),
        ),
    ),
    Benchmark(
        range(490, 503),
        (97, 103),
        _CAL500_TAGS,
        _CAL500_CAVEAT.format(97),
        (
            _tagging("l2 logistic regression", 0.301, 0.719, 0.459, 0.485),
            _tagging("Dirichlet mixture", 0.303, 0.697, 0.443, 0.470),
            _tagging("GMM", 0.269, 0.698, 0.433, 0.441),
            _tagging("CBA", 0.267, 0.691, 0.425, 0.440),
        ),
    ),
    Benchmark(
        range(1950, 2001),
        (50,),
        frozenset({"chirping_birds", "can_opening", "toilet_flush"}),
        "Published figures are for ESC-50's official folds and its 44.1 kHz audio.",
        _figures(
            "accuracy",
            ("BEATs, pretrained", 0.981),
            ("human listeners", 0.813),
            ("convolutional network", 0.645),
            ("random forest", 0.443),
        ),
    ),
    Benchmark(
        range(90, 201),
        (10,),
        frozenset({"busystreet", "openairmarket", "tubestation"}),
        "Published figures are for the DCASE 2013 scenes, on other splits than this one.",
        _figures(
            "accuracy",
            ("best of the challenge", 0.76),
            ("sparse autoencoder + SVM", 0.67),
            ("stacked RBM + SVM", 0.65),
            ("challenge baseline", 0.55),
        ),
    ),
    Benchmark(
        range(120, 646),
        (18, 19),
        frozenset({"PAWR", "SWTH", "HAFL"}),
        "Published figures are for MLSP 2013's official test half; the winner's is approximate, "
        "and on two thirds of it. Nearly all its clips share a recording with a training clip. "
        "On other splits, or without the clips that have no calls, they are only a guide.",
        _figures(
            "micro_auc",
            ("challenge winner", 0.954),
            ("multi-kernel SVM + site", 0.81),
            ("multi-kernel SVM", 0.68),
            ("sparse autoencoder", 0.63),
            ("stacked RBM", 0.61),
            ("MIML MLP", 0.58),
        ),
    ),
)


def published_for(evaluation: Evaluation) -> Benchmark | None:
    matches = (
        benchmark
        for benchmark in BENCHMARKS
        if len(evaluation.names) in benchmark.recordings
        and len(evaluation.labels) in benchmark.label_counts
        and benchmark.some_labels <= set(evaluation.labels)
    )
    return next(matches, None)
