"""Choose recordings from the table or folder, without decoding them, and type the columns."""

from medsound.config import paths
from medsound.corpus.labels import order_classes
from medsound.corpus.layout import data_location
from medsound.corpus.recordings import count_by_class
from medsound.corpus.roles import find_roles
from medsound.corpus.sources import select
from medsound.files import write_json
from medsound.runner.stage import Stage
from medsound.tables import write_csv


def run(stage: Stage) -> None:
    params = stage.params
    selection = select(data_location(params), params)
    for note in selection.notes:
        print(note)
    synthetic = params.data.synthetic
    study = {
        "classes": order_classes(selection.recordings["label"], params.data.positive),
        "synthetic": synthetic,
        "has_subjects": selection.has_subjects,
        "kinds": selection.kinds,
        "problems": selection.problems,
        "scores": selection.scores,
        "roles": find_roles(selection, params.data.columns),
    }
    write_json(paths.FILTER / "study.json", study)
    write_csv(paths.FILTER / "recordings.csv", selection.recordings)
    write_csv(paths.FILTER / "exclusions.csv", selection.excluded())
    write_csv(paths.FILTER / "listed.csv", selection.listed)

    metrics = {"synthetic": synthetic, **count_by_class(selection.recordings)}
    if selection.expert_rows is not None:
        write_csv(paths.FILTER / "expert_rows.csv", selection.expert_rows)
        metrics["expert_rows"] = len(selection.expert_rows)
    write_json(paths.METRICS / "filter.json", metrics | {"steps": selection.step_counts()})
