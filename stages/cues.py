"""Find the bands, moments and measures that carry the primary model's decision."""

from medsound.config import paths
from medsound.files import write_json
from medsound.protocol.plan import Plan
from medsound.runner.cues import by_measure, by_part
from medsound.runner.margins import members_of
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    params, plan = stage.params, Plan.load(paths.SPLIT)
    primary = params.evaluate.primary
    found = {
        **plan.cohort.marks,
        "model": primary,
        **by_part(plan, members_of(params).get(primary, []), params.seed, params.jobs),
        "measures": by_measure(plan.cohort, primary, params.seed),
    }
    write_json(paths.CUES / "cues.json", found)
