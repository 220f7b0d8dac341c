"""Bundle each final model, as ONNX, with its preprocessing, calibration and guard."""

from dataclasses import asdict

import numpy as np

from medsound.audio.descriptions import load_descriptions
from medsound.audio.fingerprint import FINGERPRINT
from medsound.audio.traits import TRAITS
from medsound.config import paths
from medsound.estimators.agedr.stored import load_trained
from medsound.files import read_json
from medsound.graphs.building import NotExportable
from medsound.inference.bundle import group_folder, write_bundle, write_refusal
from medsound.protocol.plan import Plan
from medsound.runner.clips import clip_settings
from medsound.runner.exporting import fitted_guard, joined
from medsound.runner.margins import hardware_of, members_of, steps_of
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    params, plan, train = stage.params, Plan.load(paths.SPLIT), load_trained()
    calibrations = read_json(paths.EVALUATE / "calibration.json")
    verdicts = read_json(paths.EVALUATE / "verdicts.json")
    figures = read_json(paths.EVALUATE / "groups.json")
    figures[""] = read_json(paths.METRICS / "classification.json")
    digests = plan.cohort.quality[["audio_digest", "file_digest"]].to_numpy()
    fingerprints = load_descriptions(paths.SPLIT, FINGERPRINT)
    traits, subjects = np.array(load_descriptions(paths.SPLIT, TRAITS)), plan.cohort.subjects
    # COUGHVID's own cough detector filtered the study, and new recordings come without it.
    checks_coughs = params.segment.require_cough or params.data.source == "coughvid"

    for model, members in members_of(params).items():
        for fit in plan.finals:
            steps = {member: steps_of(member, fit.name) for member in members}
            card = {
                "model": model,
                "separate_by": params.split.separate_by,
                "group": fit.group,
                **plan.cohort.marks,
                "classes": plan.cohort.classes,
                "segment": asdict(params.segment) | {"require_cough": checks_coughs},
                "pad": asdict(clip_settings()),
                "blocks": train.widths if train and "latent" in steps.get(model, ()) else {},
                "calibration": calibrations[model][fit.name],
                "guard": fitted_guard(traits[fit.known], subjects[fit.known], steps.values()),
                "sound_column": plan.cohort.roles.get("sound"),
                **verdicts[model],
                "cross_validation": figures.get(fit.group, {}).get(model),
                "trained_with": {member: hardware_of(member) for member in members},
            }
            folder = paths.EXPORT / model / group_folder(fit.group)
            trained_on = {digests[unit, 0]: fingerprints[unit] for unit in fit.known}
            try:
                graphs = {member: joined(files) for member, files in steps.items()}
                write_bundle(folder, card, graphs, set(digests[fit.known].ravel()), trained_on)
            except NotExportable as error:
                print(write_refusal(folder, f"The model '{model}' is not exported. {error}"))
