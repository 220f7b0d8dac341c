"""Bundle each final model with its preprocessing and calibration."""

from dataclasses import asdict

from medsound.catalogue import AGEDR_HEADS
from medsound.corpus.cohort import Cohort
from medsound.export.bundle import group_folder, write_bundle
from medsound.files import read_json
from medsound.pipeline import paths
from medsound.pipeline.runner import Stage
from medsound.pipeline.scores import hardware_of, members_of, model_folder
from medsound.pipeline.trained import load_trained


def run(stage: Stage) -> None:
    params, cohort = stage.params, Cohort.load(paths.SPLIT)
    calibrations = read_json(paths.EVALUATE / "calibration.json")
    figures = read_json(paths.METRICS / "classification.json")
    by_group = read_json(paths.EVALUATE / "groups.json")
    train = load_trained()
    digests = cohort.quality[["audio_digest", "file_digest"]].to_numpy()

    # COUGHVID's own cough detector filtered the study, and new recordings come without it.
    checks_coughs = params.segment.require_cough or params.data.source == "coughvid"

    for model, members in members_of(params).items():
        blocks = train.widths if train and model in AGEDR_HEADS else {}
        for fit in (fit for fit in cohort.fits if fit.final):
            card = {
                "model": model,
                "separate_by": params.split.separate_by,
                "group": fit.group,
                **cohort.marks,
                "classes": cohort.classes,
                "segment": asdict(params.segment) | {"require_cough": checks_coughs},
                "pad": asdict(params.pad),
                "blocks": blocks,
                "calibration": calibrations[model][fit.name],
                "cross_validation": (by_group.get(fit.group, {}) if fit.group else figures).get(
                    model
                ),
                "trained_with": hardware_of(members),
            }
            sources = {
                name: {
                    "extractor": (paths.FEATURES if name in AGEDR_HEADS else model_folder(name))
                    / "extractor",
                    "scorer": model_folder(name) / fit.name,
                }
                for name in members
            }
            folder = paths.EXPORT / model / group_folder(fit.group)
            write_bundle(folder, card, sources, set(digests[fit.scored].ravel()))
