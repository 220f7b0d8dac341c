"""Fit the control that hears the room and the equipment, and not the person."""

import numpy as np

from medsound.audio.descriptions import load_descriptions
from medsound.config import paths
from medsound.config.catalogue import CHANNEL
from medsound.protocol.channel_control import shown_channel
from medsound.protocol.plan import Plan
from medsound.runner.controls import fit_and_save
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    plan, measures = Plan.load(paths.SPLIT), np.array(load_descriptions(paths.SPLIT, CHANNEL))
    shown = shown_channel(plan.cohort, measures, stage.params.segment.method)
    fit_and_save(CHANNEL, shown, plan, stage.params.seed)
