"""Draw every figure, and put the whole study on one page."""

import subprocess

from medsound.config import paths
from medsound.files import read_json, write_json, write_text
from medsound.protocol.plan import Plan
from medsound.report.figures import draw_figures
from medsound.report.findings import caveats, findings
from medsound.report.page import render
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    params, plan = stage.params, Plan.load(paths.SPLIT)
    metrics = {path.stem: read_json(path) for path in stage.deps if path.suffix == ".json"}
    found = dict(caveats(plan.cohort.marks, plan.cohort.has_subjects))
    found |= dict(findings(metrics, params.evaluate.primary, params.data.covariates))
    stored = {name: finding._asdict() for name, finding in found.items()}
    write_json(paths.METRICS / "findings.json", {**plan.cohort.marks, "findings": stored})

    figures = draw_figures(params, plan, metrics["classification"])
    write_text(paths.REPORT / "index.html", render(params, plan, metrics, found, figures))

    for finding in found.values():
        print(f"- {finding.headline} {finding.detail}")
    print(f"The report is {paths.REPORT / 'index.html'}")
    # `dvc metrics diff` has nothing to compare with until the metrics are in git.
    committed = ["git", "cat-file", "-e", "HEAD:./metrics/classification.json"]
    if subprocess.run(committed, capture_output=True, check=False).returncode:
        print('To compare later runs with this one: git add -A && git commit -m "Baseline"')
