"""Generate the demo's recordings. Other studies bring their own."""

from medsound.config import paths
from medsound.corpus.layout import data_location
from medsound.files import write_json
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    params = stage.params
    synthetic = params.data.synthetic
    if synthetic:
        from medsound.corpus.demo import generate

        count, shortcut = params.source.demo_recordings, params.source.demo_shortcut
        generate(data_location(params), count, params.jobs, shortcut=shortcut)
    write_json(paths.SOURCE / "source.json", {"source": params.data.source, "synthetic": synthetic})
