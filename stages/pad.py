"""Decide which samples and which band each clip keeps. A clip is filled when it is read."""

from dataclasses import replace

from medsound.audio.descriptions import load_descriptions
from medsound.config import paths
from medsound.config.catalogue import CHANNEL
from medsound.corpus.columns import column
from medsound.files import read_json
from medsound.protocol.bandwidth import common_bandwidth
from medsound.runner.clips import save_clips
from medsound.runner.stage import Stage
from medsound.tables import read_csv


def run(stage: Stage) -> None:
    settings, site = stage.params.pad, read_json(paths.FILTER / "study.json")["roles"].get("site")
    if site and settings.max_hz is None:
        sites = column(read_csv(paths.FILTER / "recordings.csv"), site, "data.columns.site")
        if max_hz := common_bandwidth(sites.tolist(), load_descriptions(paths.SEGMENT, CHANNEL)):
            print(
                f"The sites differ in bandwidth, so no model hears anything over {max_hz:,.0f} Hz."
            )
            settings = replace(settings, max_hz=max_hz)
    save_clips(settings)
