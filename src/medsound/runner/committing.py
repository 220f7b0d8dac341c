"""Whether git holds metrics with which later runs can be compared."""

import subprocess

from medsound.config import paths


def baseline_advice() -> str:
    """How to make this run the one that `dvc metrics diff` compares with, if git's will not do."""

    def git(*arguments: str) -> bool:
        return not subprocess.run(["git", *arguments], capture_output=True, check=False).returncode

    commit = 'To compare later runs with this one: git add -A && git commit -m "Baseline"'
    if not git("cat-file", "-e", f"HEAD:./{paths.METRICS}/classification.json"):
        return commit
    unchanged = ("diff", "--quiet", "HEAD", "--")
    if git(*unchanged, str(paths.PARAMS)) and not git(*unchanged, str(paths.METRICS)):
        cause = "another machine, or other code or data"
        return f"The metrics in git have the same params, but come from {cause}. {commit}"
    return ""
