"""Provide the data that the user did not: generate the demo, or download COUGHVID."""

from medsound.files import write_json
from medsound.pipeline import paths
from medsound.pipeline.runner import Stage


def run(stage: Stage) -> None:
    params = stage.params
    synthetic = params.data.synthetic
    location = paths.data_location(params)  # which downloads the archive, if that is the source
    if synthetic:
        from medsound.corpus.demo import generate

        generate(location, params.source.demo_recordings, params.jobs)
    write_json(paths.SOURCE / "source.json", {"source": params.data.source, "synthetic": synthetic})
