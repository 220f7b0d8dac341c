"""Draw every figure, and put the whole study on one page."""

from medsound.config import paths
from medsound.files import write_json, write_text
from medsound.protocol.plan import Plan
from medsound.report.conclusion import conclusion
from medsound.report.findings import caveats, findings
from medsound.report.page import render
from medsound.report.page_figures import draw_figures
from medsound.report.stored import load_metrics
from medsound.runner.committing import baseline_advice
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    params, plan = stage.params, Plan.load(paths.SPLIT)
    primary, marks = params.evaluate.primary, plan.cohort.marks
    metrics = load_metrics(stage.deps, primary)
    verdict = metrics["verdict"]
    found = {"verdict": conclusion(verdict, metrics["classification"][primary], metrics["audit"])}
    found |= caveats(marks, plan.cohort.has_subjects)
    found |= findings(metrics, primary, verdict["checks"])
    stored = {name: finding._asdict() for name, finding in found.items()}
    write_json(paths.METRICS / "findings.json", {**verdict, **marks, "findings": stored})

    figures = draw_figures(params, plan, metrics)
    page = render(params, plan, metrics, found, figures)
    write_text(paths.REPORT / "index.html", page)

    last = found.pop("verdict")
    for finding in found.values():
        print(f"- {finding.headline} {finding.detail}")
    print(f"The report is {paths.REPORT / 'index.html'}")
    if paths.MANUSCRIPT.is_dir():
        print(f"The figures, tables and methods for a paper are in {paths.MANUSCRIPT}")
    if advice := baseline_advice():
        print(advice)
    print(f"\nVerdict: {verdict['verdict']}. {last.headline} {last.detail}")
