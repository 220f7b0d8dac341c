"""Drop unusable recordings and copies, and deal the subjects into folds."""

import pandas as pd

from medsound.audio.descriptions import load_descriptions, save_descriptions
from medsound.audio.fingerprint import FINGERPRINT
from medsound.audio.traits import TRAITS
from medsound.config import paths
from medsound.config.catalogue import CHANNEL
from medsound.corpus.cohort import Cohort, count_reasons
from medsound.corpus.recordings import count_by_class
from medsound.files import read_json, write_json
from medsound.protocol.enrolment import enrol
from medsound.protocol.near_copies import find_near_copies
from medsound.runner.stage import Stage
from medsound.tables import read_csv, write_csv


def run(stage: Stage) -> None:
    quality = read_csv(paths.SEGMENT / "quality.csv")
    fingerprints = load_descriptions(paths.SEGMENT, FINGERPRINT)
    near_copies, _ = find_near_copies(quality, fingerprints)
    write_csv(paths.SPLIT / "near_copies.csv", near_copies)
    others = {name: load_descriptions(paths.SEGMENT, name) for name in (CHANNEL, TRAITS)}
    excluded = enrol(
        paths.SPLIT,
        recordings=read_csv(paths.FILTER / "recordings.csv"),
        quality=quality,
        segments=read_csv(paths.SEGMENT / "segments.csv"),
        near_copies=near_copies,
        measures=others[CHANNEL],
        method=stage.params.segment.method,
        study=read_json(paths.FILTER / "study.json"),
        settings=stage.params.split,
        seed=stage.params.seed,
    )
    exclusions = pd.concat([read_csv(paths.FILTER / "exclusions.csv"), excluded])
    write_csv(paths.SPLIT / "exclusions.csv", exclusions)

    cohort = Cohort.load(paths.SPLIT)
    # Later stages depend on this folder alone, so each unit's descriptions are kept here too.
    rows = pd.Index(quality["recording"]).get_indexer(cohort.units["recording"])
    for name, arrays in {FINGERPRINT: fingerprints, **others}.items():
        save_descriptions(paths.SPLIT, name, [arrays[row] for row in rows])
    counts = count_by_class(cohort.units.drop_duplicates("recording"))
    metrics = {
        **cohort.marks,
        **counts,
        **({"subjects": cohort.units["subject"].nunique()} if cohort.has_subjects else {}),
        "near_copies": len(near_copies),
        "excluded": count_reasons(exclusions),
    }
    write_json(paths.METRICS / "split.json", metrics)
    print(f"{counts['recordings']} recordings are in the study and {len(exclusions)} are excluded.")
    for reason, count in count_reasons(exclusions).items():
        print(f"{count:7}  {reason}")
