"""Gather a survey's methods, effort, precision and examples for its report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import open_audio
from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.errors import DataError, FileError, SettingError
from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.files import stamp_of
from tagstudio.formats.survey_report import Figure, ReportedSurvey, write_report_page
from tagstudio.models.cards import CARDS
from tagstudio.models.model import Model
from tagstudio.progress import SILENT, Progress
from tagstudio.project import keys, recordings, results, scans
from tagstudio.project.recordings import Collection, Recording
from tagstudio.project.store import Project
from tagstudio.segments import Segment
from tagstudio.spectra.closeup import draw_closeup
from tagstudio.survey.count_grid import NO_SITE, NO_TIME
from tagstudio.survey.detections import Detection, species_of
from tagstudio.survey.results import LabelSummary
from tagstudio.survey.tallies import Tallies
from tagstudio.survey.thresholds import sampled_precisions
from tagstudio.workflows.audio_files import current_recordings
from tagstudio.workflows.effort import list_coverage
from tagstudio.workflows.scan_thresholds import checked_thresholds
from tagstudio.workflows.survey_summary import daylight_over, site_positions, summarise_survey
from tagstudio.workflows.surveys import Survey, each_survey

_COARSE_SUN_H = 0.5
"""Exact times of sunrise and sunset would give a position away."""
_EXAMPLE_SHAPE = (128, 300)
_LONGEST_EXAMPLE_S = 6.0
_EXAMPLE_TOP_HZ, _AUDIBLE_RATE_HZ = 12_000, 96_000


def report_on_collections(
    path: Path,
    project: Project,
    collections: Sequence[Collection],
    progress: Progress = SILENT,
    *,
    source: str | None = None,
    positions: bool = False,
    thresholds: Mapping[str, float] | None = None,
) -> None:
    """A part for each source of each collection, or for those of one name."""
    sourced = [scan for each in collections for scan in scans.list_scans(project, each.id)]
    given = checked_thresholds(project, sourced, thresholds or {})

    def surveys() -> Iterator[Survey]:
        names = list[str]()
        for each in collections:
            known = current_recordings(project, each.id, progress.muted())
            for survey in each_survey(project, each.id, known, given):
                names.append(survey.name)
                if source in (None, survey.name):
                    yield survey
        if not names:
            raise DataError(f"{project.path} has no detections or labelled boxes. Scan first.")
        if source not in (None, *names):
            raise SettingError(f"There is no source “{source}”. There are: {', '.join(names)}.")

    write_survey_report(path, project, surveys(), progress, positions=positions)


def write_survey_report(
    path: Path,
    project: Project,
    surveys: Iterable[Survey],
    progress: Progress = SILENT,
    *,
    positions: bool = False,
) -> None:
    """Positions can give away a nest. File names can hold them too, so the report has none."""
    write_report_page(path, [_gather(project, each, positions, progress) for each in surveys])


def _gather(
    project: Project, survey: Survey, positions: bool, progress: Progress
) -> ReportedSurvey:
    known = {r.id: r for r in recordings.list_recordings(project, survey.collection_id)}
    tallies, detected = summarise_survey(survey).tallies, survey.detected()
    best: dict[str, Detection] = {}
    for item in sorted(filter(None, (each.example for each in detected)), key=_merit):
        best[species_of(item.label)] = item
    examples = {
        species: _example(item, recording)
        for species, item in progress.track(best.items(), len(best))
        if (recording := known.get(item.recording_id))
    }
    return ReportedSurvey(
        f"{recordings.collection_by_id(project, survey.collection_id).name}: {survey.name}",
        _methods(project, survey, tallies, known, positions),
        _effort(survey, tallies, known, positions),
        _species(survey, sorted(detected, key=lambda each: each.label)),
        tallies,
        daylight_over(tallies, known, step_h=0 if positions else _COARSE_SUN_H),
        examples,
    )


def _methods(
    project: Project,
    survey: Survey,
    tallies: Tallies,
    known: Mapping[int, Recording],
    positions: bool,
) -> list[tuple[str, str]]:
    efforts, scan, thresholds = survey.efforts, survey.scan, survey.thresholds
    audio = f"{len(efforts):,} of the collection's {len(known):,} recordings were searched: "
    audio += f"{efforts.seconds.sum() / 3600:,.2f} hours"
    audio += f", from {efforts.dates[0]} to {efforts.dates[-1]}." if len(efforts.dates) else "."
    faults = sum(bool(recording.error) for recording in known.values())
    methods = [("Audio", audio + f" {faults:,} are now missing or unreadable." * bool(faults))]
    if scan is None:
        found = "Labelled boxes, each of which is one detection. A recording counts as searched if "
        methods.append(("Source", f"{found}it has one, or is marked as fully boxed."))
    else:
        found = f"Results imported from {scan.name}, in windows of typically {scan.window_s:g} s."
        version = "Not recorded. Add the name and version of the detector that wrote these results."
        if scan.model_id:
            version = _origin(results.read_model(project, scan.model_id))
            options = project.recall(keys.scan_options(survey.collection_id, scan.model_id))
            found = f"The model {scan.name}, on windows of {scan.window_s:g} s"
            found += (
                f" that overlap by {options.overlap_s:g} s."
                if options.overlap_s
                else ", end to end."
            )
            found += (
                " Only the species expected at each position and date were kept."
                * options.local_species
            )
        covered = list_coverage(project, survey.collection_id)
        usual = "The model's own" if thresholds.for_all is None else f"{thresholds.for_all:.2f}"
        usual += f", except for {len(thresholds.exceptions)} of the labels" * bool(
            thresholds.exceptions
        )
        methods += [
            ("Source", found),
            ("Model", version),
            *(("Searched", str(each)) for each in covered if each.table.source_id == scan.id),
            ("Thresholds", f"{usual}. The table of species has them all."),
            (
                "A detection",
                "A run of touching windows that reach the threshold. Rejected ones are left "
                "out, and confirmed ones count also below the threshold.",
            ),
        ]
    yes, unsure, left = tallies.by_date.counts.sum(axis=(0, 1)).tolist()
    checked = f"Of {yes + unsure + left:,} detections of {len(tallies.labels):,} species, {yes:,} "
    checked += f"were confirmed, {unsure:,} left unsure, and {left:,} not reviewed."
    if corrected := sum(each.corrected for each in survey.detected()):
        checked += f" For {corrected:,} of the confirmed, a person corrected the source's label."
    place = "Left out, and sunrise and sunset are rounded to half an hour."
    return [
        *methods,
        ("Review", checked),
        (
            "Times",
            "Each recorder's clock, with any offset and time zone from the deployment table. "
            "A detection counts where it begins.",
        ),
        ("Positions", "In the table of effort." if positions else place),
    ]


def _origin(model: Model) -> str:
    """Its version and credit, and those of the networks that it builds on."""
    taught = model.trained_on
    trained = f"Trained on {taught.recordings:,} recordings, by the recipe {model.recipe}."
    own = model.card.credit if model.card else "A search by example." if model.searches else trained
    networks = (f"It builds on {name}. {CARDS[name].credit}" for name in model.network_names)
    return " ".join([own, *networks])


def _effort(
    survey: Survey, tallies: Tallies, known: Mapping[int, Recording], positions: bool
) -> Sheet:
    header = ("Site", "Recordings", "Searched hours", "Days", "First", "Last", "Species")
    rows, recorded = list[tuple[Cell, ...]](), np.bincount(survey.efforts.site).tolist()
    placed = site_positions(tallies, known)
    for site, files in zip(tallies.sites, recorded, strict=True):
        cells = tallies.only(site=site).by_date
        dates = [str(date) for date in cells.when.tolist() if date]
        span = (dates[0], dates[-1]) if dates else (NO_TIME, NO_TIME)
        species = int(cells.counts.any(axis=(1, 2)).sum())
        row = (site or NO_SITE, files, f"{cells.hours.sum():.2f}", len(dates), *span, species)
        rows.append((*row, *placed[site] * positions))
    return Sheet((*header, *("Latitude", "Longitude") * positions), rows)


def _species(survey: Survey, detected: Sequence[LabelSummary]) -> Sheet:
    header = (
        *("Label", "Threshold", "Detections", "Sites", "Days", "Confirmed", "Rejected", "Unsure"),
        *("Right of those checked", "Estimated precision"),
    )
    rows = list[tuple[Cell, ...]]()
    for each in detected:
        checked = sampled = "not measured"
        if survey.scan and each.checked:
            own = survey.by_label[each.label]
            # A label that a person gave, or a yes below the threshold, is not the source's merit.
            reviewed = own.reviewed()
            said = reviewed.verdict[reviewed.score >= each.threshold].tolist()
            if judged := said.count(PRESENT) + said.count(ABSENT):
                checked = f"{said.count(PRESENT) / judged:.0%} of {judged:,}"
            estimates = sampled_precisions(own.windows, own.verdicts)
            lowest = own.windows.score[own.windows.score >= each.threshold]
            # They run from the highest score down, and must reach every window that counts.
            least = float(lowest.min()) if len(lowest) else -1.0
            if found := next((e for e in estimates if e.threshold <= least + 1e-6), None):
                sampled = f"{found.precision:.0%} ({found.interval[0]:.0%}–{found.interval[1]:.0%})"
                sampled += f" from {found.threshold:.2f} up, of {found.reviewed} checked"
        threshold = f"{each.threshold:.2f}" if survey.scan else ""
        counts = (each.count, each.sites, each.days, each.confirmed, each.rejected, each.unsure)
        rows.append((each.label, threshold, *counts, checked, sampled))
    return Sheet(header, rows)


def _merit(item: Detection) -> tuple[bool, float]:
    return item.verdict == PRESENT, item.probability or 0


def _example(item: Detection, recording: Recording) -> Figure:
    facts = ["Confirmed" if item.verdict == PRESENT else "Not confirmed"]
    facts += [] if item.probability is None else [f"score {item.probability:.2f}"]
    facts += filter(None, [recording.place.site])
    if started := recording.place.started:
        facts.append(f"{started + timedelta(seconds=item.start_s):%Y-%m-%d %H:%M:%S}")
    with suppress(FileError, OSError):
        # Another card may have put other audio at the same path.
        if not recording.error and recording.stamp in ("", stamp_of(recording.path)):
            with open_audio(recording.path) as reader:
                rate_hz = reader.info.rate_hz
                top_hz = (
                    rate_hz / 2 if rate_hz > _AUDIBLE_RATE_HZ else min(rate_hz / 2, _EXAMPLE_TOP_HZ)
                )
                end_s = min(item.end_s, item.start_s + _LONGEST_EXAMPLE_S)
                shown = draw_closeup(
                    reader,
                    Segment(item.start_s, end_s, *item.band_hz or (0, top_hz)),
                    _EXAMPLE_SHAPE,
                )
            low_khz, high_khz = (hz / 1000 for hz in shown.band_hz)
            size = f"{shown.seconds:.3g} s across, {low_khz:.3g} to {high_khz:.3g} kHz"
            return Figure(f"{', '.join(facts)}. {size}.", shown.levels, shown.box)
    return Figure(f"{', '.join(facts)}. Its audio could not be read.")
