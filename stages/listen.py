"""Put the exclusions, near copies and worst mistakes on a page that plays them."""

from functools import partial

from medsound.config import paths
from medsound.corpus.layout import audio_paths, data_location
from medsound.files import read_json
from medsound.listening import choosing
from medsound.listening.page import sources_of, write_page
from medsound.runner.stage import Stage
from medsound.tables import read_csv


def run(stage: Stage) -> None:
    params = stage.params
    predictions = read_csv(paths.EVALUATE / "predictions.csv")
    predictions = predictions[predictions["model"] == params.evaluate.primary]
    decoded = set(read_csv(paths.FILTER / "recordings.csv")["recording"])
    sections = [
        choosing.mistakes(predictions, read_json(paths.SPLIT / "study.json")["classes"]),
        choosing.near_copies(read_csv(paths.SPLIT / "near_copies.csv")),
        *choosing.exclusions(read_csv(paths.SPLIT / "exclusions.csv"), decoded),
    ]
    shown = {name for section in sections for row in section.rows for name in row.recordings}
    listed = read_csv(paths.FILTER / "listed.csv")
    listed = listed[listed["recording"].isin(shown)]
    locate = partial(audio_paths, data_location(params), params.data.source)
    sources = sources_of(listed, read_csv(paths.SEGMENT / "segments.csv"), locate)

    rate, channel = params.segment.sample_rate, params.segment.channel
    number = channel if isinstance(channel, int) else None
    write_page(paths.LISTEN, sections, listed, sources, rate=rate, channel=number, jobs=params.jobs)
    print(f"To hear the exclusions and the worst mistakes, open {paths.LISTEN / 'index.html'}")
