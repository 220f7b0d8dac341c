"""Drop unusable recordings and copies, and deal the subjects into folds."""

import pandas as pd

from medsound.config import paths
from medsound.corpus.cohort import Cohort, count_reasons
from medsound.corpus.recordings import count_by_class
from medsound.files import read_json, write_json
from medsound.protocol.enrolment import enrol
from medsound.runner.stage import Stage
from medsound.tables import read_csv, write_csv


def run(stage: Stage) -> None:
    excluded = enrol(
        paths.SPLIT,
        recordings=read_csv(paths.FILTER / "recordings.csv"),
        quality=read_csv(paths.SEGMENT / "quality.csv"),
        segments=read_csv(paths.SEGMENT / "segments.csv"),
        study=read_json(paths.FILTER / "study.json"),
        settings=stage.params.split,
        seed=stage.params.seed,
    )
    exclusions = pd.concat([read_csv(paths.FILTER / "exclusions.csv"), excluded])
    write_csv(paths.SPLIT / "exclusions.csv", exclusions)

    cohort = Cohort.load(paths.SPLIT)
    counts = count_by_class(cohort.units.drop_duplicates("recording"))
    metrics = {
        **cohort.marks,
        **counts,
        **({"subjects": cohort.units["subject"].nunique()} if cohort.has_subjects else {}),
        "excluded": count_reasons(exclusions),
    }
    write_json(paths.METRICS / "split.json", metrics)
    print(f"{counts['recordings']} recordings are in the study and {len(exclusions)} are excluded.")
    for reason, count in count_reasons(exclusions).items():
        print(f"{count:7}  {reason}")
