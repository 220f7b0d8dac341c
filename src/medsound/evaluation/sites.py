"""A model's results within each site, and at each site when it has never met that site."""

from typing import Any

import numpy as np

from medsound.corpus.privacy import common_levels
from medsound.evaluation.intervals import Auc, Figures
from medsound.evaluation.scoring import HeldOut, Scored
from medsound.protocol.plan import Plan

SHOWN = ("sensitivity", "specificity")


class Sites:
    def __init__(self, plan: Plan, resamples: int, seed: int) -> None:
        ways = {"within": plan.only("fold", "repeat").fits, "unseen": plan.only("site").fits}
        self.tested = {
            way: HeldOut(plan, fits, resamples, seed, by_site=True)
            for way, fits in ways.items()
            if fits and "site" in plan.cohort.roles
        }

    def measure(self, model: Scored) -> tuple[Figures, dict[str, Any]]:
        """The plain means of the sites' AUCs, and the figures of each site that may be named."""
        means: Figures = {}
        each: dict[str, Any] = {}
        for way, tested in self.tested.items():
            if tested.fits[0].name not in model.members[0]:  # Given scores cannot be fitted anew.
                continue
            predictions = model.predict(model.margins(tested), tested.groups)
            sites, aucs = tested.cohort.sites[tested.first], []
            named = common_levels(sites, tested.subjects)
            for site in sorted(set(sites.tolist()) - {""}):
                rows = np.flatnonzero(sites == site)
                truth, own = tested.truth.take(rows), predictions.take(rows)
                aucs.append(truth.auc(own.probabilities))
                if site in named:
                    figures = truth.decision_figures(own.decisions)
                    shown = {key: value for key, value in figures.items() if key.startswith(SHOWN)}
                    entry = each.setdefault(site, tested.count(rows))
                    entry["positive_share"] = round(np.mean(truth.labels == truth.classes - 1), 4)
                    entry[way] = aucs[-1].interval.named("auc") | shown
            if aucs:
                means |= Auc.mean(aucs).interval.named(f"{way}_site_auc")
        return means, each
