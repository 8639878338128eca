"""Train a recipe on a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tagstudio.dataset import Dataset, Example
from tagstudio.errors import DataError, FileError
from tagstudio.features.base import FrontEnd
from tagstudio.features.pretrained import as_features
from tagstudio.features.summaries import Moments
from tagstudio.features.windows import typical_window_s
from tagstudio.learners.site_prior import fit_site_prior
from tagstudio.models.model import Model, Stream, TrainingData, default_thresholds, label_priors
from tagstudio.models.parameters import Settings
from tagstudio.models.recipe import Recipe, pick
from tagstudio.models.recipes import DEFAULT_RECIPE, find_recipe
from tagstudio.networks.install import find_network
from tagstudio.parallel import thread_map
from tagstudio.progress import SILENT, Progress
from tagstudio.project.cache import Cache
from tagstudio.workflows.corpus import Corpus, build_corpus, of_one_kind, read_sources
from tagstudio.workflows.sources import FrameLoader, Source
from tagstudio.workflows.training_windows import Windows, encode_windows, training_spans

_MOST_UNLABELLED = 5000
_EVENT_CLIP_S = 10


@dataclass(frozen=True)
class Plan:
    """What to train. `changes` holds only the settings that differ from the recipe's."""

    recipe: str = DEFAULT_RECIPE
    changes: Settings = field(default_factory=dict)
    seed: int = 0
    networks: tuple[str, ...] = ()
    """Pretrained networks whose outputs join the recipe's features"""

    @property
    def name(self) -> str:
        return "+".join((self.recipe, *self.networks))

    @property
    def settings(self) -> Settings:
        return find_recipe(self.recipe).settings(self.changes)


@dataclass(frozen=True, eq=False)
class Material:
    """A dataset, read and checked."""

    corpus: Corpus
    unlabelled: list[Source]
    failures: list[FileError]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Trained:
    model: Model
    failures: list[FileError]
    notes: list[str]


def train(dataset: Dataset, plan: Plan, progress: Progress = SILENT) -> Trained:
    """Rows of the fold `test` are left out, as are files that cannot be read."""
    examples = tuple(example for example in dataset.examples if example.fold != "test")
    needed = find_recipe(plan.recipe).least_recordings
    material = prepare(replace(dataset, examples=examples), plan, progress.part(0, 0.65), needed)
    model = fit(material.corpus, material.unlabelled, plan, progress.part(0.65, 1))
    return Trained(model, material.failures, material.notes)


def prepare(dataset: Dataset, plan: Plan, progress: Progress, needed: int = 2) -> Material:
    """Analyse every recording into the cache, which also finds those that are damaged within."""
    recipe, settings = find_recipe(plan.recipe), plan.settings
    unlabelled = [example for example in dataset.examples if not example.labels]
    stride = -(-len(unlabelled) // _MOST_UNLABELLED) or 1
    unwanted = {"recordings": True, "passages": False}.get(str(settings["learn_from"]))
    wanted = [e for e in dataset.examples if e.labels and bool(e.span_s) is not unwanted]
    wanted += unlabelled[::stride] if recipe.pretrains else []
    readable, failures = read_sources(wanted, progress.part(0, 0.04, "Opening recordings"))
    readable, odd = of_one_kind(readable)
    failures += odd

    def check() -> tuple[Corpus, list[str]]:
        labelled = [(example, source) for example, source in readable if example.labels]
        try:
            return build_corpus(
                dataset.name, labelled, int(str(settings["least_examples"])), needed
            )
        except DataError as error:
            if not failures:
                raise
            cause = str(error) if labelled else "There is nothing to train on."
            unread = f"{len(failures)} of {len(wanted)} files could not be read, such as"
            raise DataError(f"{cause} {unread} {failures[0]}") from error

    corpus, notes = check()
    front_end, window_s = _analysis(recipe, settings, corpus.sources)
    front_ends = [front_end, *(stream.front_end for stream in _networks(plan, front_end))]
    readable, damaged = analyse(readable, front_ends, window_s, progress.part(0.04, 1))
    if damaged:
        failures += damaged
        corpus, notes = check()
    return Material(corpus, [s for example, s in readable if not example.labels], failures, notes)


def analyse(
    readable: list[tuple[Example, Source]],
    front_ends: Sequence[FrontEnd | None],
    window_s: float,
    progress: Progress,
) -> tuple[list[tuple[Example, Source]], list[FileError]]:
    """Fill the cache. Returns the recordings that could be decoded, and why the others not."""
    loaders = [FrameLoader(front_end, Cache(), progress.check) for front_end in front_ends]

    def load(item: tuple[Example, Source]) -> FileError | None:
        try:
            for loader in loaders:
                for _frames in loader.load(item[1], training_spans(item[1], window_s)):
                    pass
        except FileError as error:
            return error
        return None

    analysing = progress.part(0, 1, "Analysing recordings")
    errors = list(analysing.track(thread_map(load, readable), len(readable)))
    sound = [item for item, error in zip(readable, errors, strict=True) if not error]
    return sound, list(filter(None, errors))


def fit(corpus: Corpus, unlabelled: Sequence[Source], plan: Plan, progress: Progress) -> Model:
    """Everything that is fitted is fitted here, on `corpus` and `unlabelled` alone."""
    # These import scikit-learn, which the window and `predict` do without.
    from tagstudio.learners.committee import WithNetworks
    from tagstudio.learners.familiarity import fit_familiar

    recipe, settings = find_recipe(plan.recipe), plan.settings
    front_end, window_s = _analysis(recipe, settings, corpus.sources)
    loader = FrameLoader(front_end, Cache(), progress.check)
    windows = Windows(loader, corpus.sources, window_s)
    # Encoders use no labels, so retraining after corrections finds this one in the cache.
    encoder_settings = pick(settings, recipe.features.parameters)
    fit_encoder = recipe.features.fit_encoder
    encoder = loader.cache.fetch(
        (fit_encoder.__qualname__, encoder_settings, plan.seed, windows.keys),
        lambda: fit_encoder(
            windows,
            front_end,
            seed=plan.seed,
            progress=progress.part(0, 0.4, "Learning the features"),
            **encoder_settings,
        ),
    )
    networks = _networks(plan, front_end)
    streams = (Stream(front_end, encoder), *networks)
    describing = progress.part(0.4, 0.7, "Describing recordings")
    vectors, rows, blocks = encode_windows(streams, corpus.sources, window_s, describing)
    extra = None
    if unlabelled:
        extra, _, _ = encode_windows(streams, unlabelled, window_s, progress.muted())
    learner = recipe.new_learner(settings, plan.seed)
    if networks:
        learner = WithNetworks(learner, len(encoder.blocks) or 1, plan.seed)
    learner.fit(
        vectors,
        corpus.targets[rows],
        single_label=corpus.single_label,
        groups=corpus.groups[rows],
        unlabelled=extra,
        blocks=blocks,
        progress=progress.part(0.7, 1, "Fitting the model"),
    )
    familiar, gist = getattr(learner, "familiar_", None), None
    if familiar is None:
        if not encoder.blocks:
            gists = [Stream(front_end, gist := Moments())]
            vectors, rows, blocks = encode_windows(
                gists, corpus.sources, window_s, progress.muted()
            )
        familiar = fit_familiar(vectors, blocks, corpus.groups[rows], plan.seed)
    pooling = str(settings["pooling"])
    if pooling == "auto":
        pooling = "max" if not corpus.single_label and window_s <= _EVENT_CLIP_S else "mean"
    priors, site_prior = label_priors(corpus.targets), None
    if site_weight := settings["site_weight"]:
        site_prior = fit_site_prior(
            corpus.examples,
            corpus.targets,
            corpus.groups,
            weight=float(site_weight),
            single_label=corpus.single_label,
            progress=progress.muted(),
        )
    return Model(
        recipe=recipe.name,
        settings=settings | getattr(learner, "chosen_", {}),
        seed=plan.seed,
        labels=corpus.labels,
        single_label=corpus.single_label,
        thresholds=default_thresholds(priors, pooling),
        front_end=front_end,
        frame_values=windows[0].shape[1],
        window_s=window_s,
        pooling=pooling,
        encoder=encoder,
        predictor=learner.predictor_,
        trained_on=TrainingData(corpus.name, corpus.fingerprints, priors),
        site_prior=site_prior,
        networks=networks,
        familiar=familiar,
        gist=gist,
    )


def _networks(plan: Plan, front_end: FrontEnd | None) -> tuple[Stream, ...]:
    if plan.networks and front_end is None:
        raise DataError("A pretrained network needs audio, but this dataset is ready features.")
    return tuple(Stream(*as_features(find_network(name))) for name in plan.networks)


def _analysis(
    recipe: Recipe, settings: Settings, sources: list[Source]
) -> tuple[FrontEnd | None, float]:
    """The front end and the window length that suit these recordings."""
    if not sources[0].is_audio:
        return None, 0.0
    # A band that only some recordings have would tell labels apart by recorder, not by sound.
    rate_hz = np.quantile([source.content.rate_hz for source in sources], 0.1, method="lower")
    # A short window would give each part of a clip all of the clip's labels, so clips set it.
    whole = [source for source in sources if not source.span_s]
    typical = whole if len(whole) >= len(sources) / 10 else sources
    window_s = settings["window_s"] or typical_window_s(
        [source.seconds for source in typical], recipe.features.longest_window_s
    )
    options = pick(settings, recipe.features.front_end_parameters)
    return recipe.features.front_end(max(int(rate_hz), 4000), **options), float(window_s)
