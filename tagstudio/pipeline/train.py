"""Train a recipe on a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from tagstudio.dataset import Dataset, Example
from tagstudio.errors import DataError, FileError
from tagstudio.features.base import FrontEnd
from tagstudio.features.pretrained import as_features
from tagstudio.features.summaries import Moments
from tagstudio.learners.site_prior import fit_site_prior
from tagstudio.models.model import Model, Stream, default_thresholds, label_priors
from tagstudio.models.parameters import Settings
from tagstudio.models.recipe import pick
from tagstudio.models.recipes import DEFAULT_RECIPE, find_recipe
from tagstudio.networks.install import find_network
from tagstudio.pipeline.analysis_setup import AnalysisSetup, choose_setup
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.corpus import Corpus, a_few, build_corpus, grouped, of_one_kind, read_inputs
from tagstudio.pipeline.inputs import FrameLoader, InputFile
from tagstudio.pipeline.prefetch import prefetch
from tagstudio.pipeline.training_data import training_data
from tagstudio.pipeline.training_extras import unlabelled_wanted, with_variations
from tagstudio.pipeline.training_windows import (
    Windows,
    cache_windows,
    encode_windows,
)
from tagstudio.predictors.encrypted_sites import encrypt_site_prior
from tagstudio.progress import SILENT, Progress
from tagstudio.running.runner import run_on_files

_MOST_UNLABELLED = 5000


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
        """A recipe that runs on a network takes the first of `networks`, unless one is set."""
        recipe = find_recipe(self.recipe)
        takes = self.networks and any(each.name == "network" for each in recipe.parameters)
        return recipe.settings(
            {"network": self.networks[0], **self.changes} if takes else self.changes
        )


@dataclass(frozen=True, eq=False)
class PreparedDataset:
    """A dataset, read and checked."""

    corpus: Corpus
    unlabelled: list[InputFile]
    failures: list[FileError]
    notes: list[str]
    setup: AnalysisSetup | None
    """For the whole corpus, if that is known. A fold must choose its own."""


@dataclass(frozen=True, eq=False)
class Trained:
    """A trained model, the files that were left out, and notes for the user."""

    model: Model
    failures: list[FileError]
    notes: list[str]


def train(dataset: Dataset, plan: Plan, progress: Progress = SILENT) -> Trained:
    """Train a model. Rows of the fold `test` are left out, as are files that cannot be read."""
    examples = tuple(example for example in dataset.examples if example.fold != "test")
    needed = find_recipe(plan.recipe).least_recordings
    prepared = prepare(replace(dataset, examples=examples), plan, progress.part(0, 0.75), needed)
    model = fit(prepared.corpus, prepared.unlabelled, plan, progress.part(0.75, 1), prepared.setup)
    return Trained(model, prepared.failures, prepared.notes)


def prepare(dataset: Dataset, plan: Plan, progress: Progress, needed: int = 2) -> PreparedDataset:
    """Analyse every recording into the cache, which also finds those that are damaged within."""
    recipe, settings = find_recipe(plan.recipe), plan.settings
    unlabelled = [example for example in dataset.examples if not example.labels]
    unwanted = {"recordings": True, "passages": False}.get(str(settings["learn_from"]))
    wanted = [e for e in dataset.examples if e.labels and bool(e.span_s) is not unwanted]
    most = (
        _MOST_UNLABELLED
        if recipe.pretrains
        else unlabelled_wanted(wanted, int(settings.get("unlabelled") or 0))
    )
    wanted += unlabelled[:: -(-len(unlabelled) // most)] if most and unlabelled else []
    readable, failures = read_inputs(wanted, progress.part(0, 0.04, "Opening recordings"))
    readable, odd = of_one_kind(readable)
    failures += odd

    silent: list[str] = []

    def check() -> tuple[Corpus, list[str]]:
        labelled = [(example, input_file) for example, input_file in readable if example.labels]
        least = int(str(settings["least_examples"]))
        try:
            corpus, notes = build_corpus(dataset.name, labelled, least, needed)
        except DataError as error:
            if not (failures or silent):
                raise
            cause = str(error) if labelled else "There is nothing to train on."
            if failures:
                cause += f" {len(failures)} of {len(wanted)} files could not be read, such as"
                cause += f" {failures[0]}"
            raise DataError(" ".join([cause, *silence_notes(silent)])) from error
        return corpus, notes + silence_notes(silent)

    corpus, notes = check()
    networks = [stream.front_end for stream in _networks(plan, corpus)]
    analysing = progress.part(0.04, 0.8, "Analysing recordings")
    fetched = prefetch(corpus, recipe.features, settings, networks, analysing)
    with_traits = dict(zip(corpus.inputs, fetched, strict=True))
    readable = [(example, with_traits.get(each, each)) for example, each in readable]
    corpus = grouped(replace(corpus, inputs=fetched), progress.part(0.8, 0.82))
    setup = choose_setup(corpus, recipe.features, settings, progress.part(0.82, 0.9))
    front_ends = [setup.front_end, *networks]
    readable, damaged, silent = analyse(readable, front_ends, setup.window_s, progress.part(0.9, 1))
    if damaged or silent:
        failures += damaged
        corpus, notes = check()
        corpus = grouped(corpus, progress.muted())
    others = [input_file for example, input_file in readable if not example.labels]
    return PreparedDataset(corpus, others, failures, notes, None if damaged or silent else setup)


def analyse(
    readable: list[tuple[Example, InputFile]],
    front_ends: Sequence[FrontEnd | None],
    window_s: float,
    progress: Progress,
) -> tuple[list[tuple[Example, InputFile]], list[FileError], list[str]]:
    """Fill the cache. Returns what can be heard, what is damaged, and the names of the silent."""
    loaders = [FrameLoader(front_end, Cache(), progress.check) for front_end in front_ends]
    load, inputs = partial(cache_windows, loaders, window_s), [each for _, each in readable]
    results = list(run_on_files(load, inputs, progress.part(0, 1, "Analysing recordings")))
    pairs = list(zip(readable, results, strict=True))
    return (
        [item for item, result in pairs if result is True],
        [result for result in results if isinstance(result, FileError)],
        [_name(example) for (example, _), result in pairs if result is False and example.labels],
    )


def _name(example: Example) -> str:
    return f"{example.name} at {example.span_s[0]:g} s" if example.span_s else example.name


def silence_notes(names: list[str]) -> list[str]:
    return [f"Left out, as only digital silence: {a_few(names)}."] if names else []


def fit(
    corpus: Corpus,
    unlabelled: Sequence[InputFile],
    plan: Plan,
    progress: Progress,
    setup: AnalysisSetup | None = None,
) -> Model:
    """Fit a model on `corpus` and `unlabelled` alone. Nothing is fitted anywhere else."""
    # These import scikit-learn, which the window and `predict` do without.
    from tagstudio.learners.ensemble import WithNetworks
    from tagstudio.learners.novelty import fit_novelty_detector

    recipe, settings = find_recipe(plan.recipe), plan.settings
    setup = setup or choose_setup(corpus, recipe.features, settings, progress.part(0, 0.1))
    front_end, window_s, taught = setup.front_end, setup.window_s, setup.rows
    loader = FrameLoader(front_end, Cache(), progress.check)
    windows = Windows(loader, taught.inputs, window_s, progress.muted())
    # Encoders use no labels, so retraining after corrections finds this one in the cache.
    encoder_settings = pick(settings, recipe.features.parameters)
    fit_encoder = recipe.features.fit_encoder
    encoder = loader.cache.fetch(
        (fit_encoder.__qualname__, encoder_settings, plan.seed, windows.keys),
        lambda: fit_encoder(
            windows,
            front_end,
            seed=plan.seed,
            progress=progress.part(0.1, 0.4, "Learning the features"),
            **encoder_settings,
        ),
    )
    networks = _networks(plan, corpus)
    streams = (Stream(front_end, encoder), *networks)
    describing = progress.part(0.4, 0.7, "Describing recordings")
    if settings.get("variations") and setup.sparse is None:
        taught = with_variations(taught, window_s)
    vectors, rows, blocks = encode_windows(streams, taught.inputs, window_s, describing)
    variations = np.array([input_file.variation for input_file in taught.inputs])[rows]
    extra = None
    if unlabelled:
        extra, _, _ = encode_windows(streams, unlabelled, window_s, progress.muted())
    learner = recipe.new_learner(settings, plan.seed)
    if networks and not recipe.streams:
        learner = WithNetworks(learner, len(encoder.blocks) or 1, plan.seed)
    # Votes on a whole recording say nothing of the windows between its events.
    targets = taught.soft_targets if setup.sparse is None else taught.targets
    learner.fit(
        vectors,
        targets[rows],
        single_label=corpus.single_label and setup.sparse is None,
        groups=taught.groups[rows],
        unlabelled=extra,
        blocks=blocks,
        variations=variations,
        progress=progress.part(0.7, 1, "Fitting the model"),
    )
    familiar, gist = getattr(learner, "novelty_detector_", None), None
    if familiar is None:
        if not encoder.blocks:
            gists = [Stream(front_end, gist := Moments())]
            vectors, rows, blocks = encode_windows(gists, taught.inputs, window_s, progress.muted())
        real = np.array([not input_file.variation for input_file in taught.inputs])[rows]
        familiar = fit_novelty_detector(vectors[real], blocks, taught.groups[rows][real], plan.seed)
    priors = label_priors(corpus.soft_targets if setup.sparse is None else corpus.targets)
    site_prior = None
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
        thresholds=default_thresholds(priors, setup.pooling),
        front_end=front_end,
        frame_values=windows[0].shape[1],
        window_s=window_s,
        pooling=setup.pooling,
        encoder=encoder,
        predictor=learner.predictor_,
        trained_on=training_data(corpus, priors),
        site_prior=site_prior and encrypt_site_prior(site_prior, progress.check),
        networks=networks,
        familiar=familiar,
        gist=gist,
        sparse=setup.sparse,
    )


def _networks(plan: Plan, corpus: Corpus) -> tuple[Stream, ...]:
    own = plan.settings.get("network")
    if (plan.networks or own) and not corpus.inputs[0].is_audio:
        raise DataError("A pretrained network needs audio, but this dataset is ready features.")
    if streams := find_recipe(plan.recipe).streams:
        return streams(plan.networks) if corpus.inputs[0].is_audio else ()
    return tuple(Stream(*as_features(find_network(name))) for name in plan.networks if name != own)
