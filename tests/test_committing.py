import contextlib

from helpers import command, new_study, set_param

from medsound.files import write_json
from medsound.runner.committing import baseline_advice


def test_a_commit_is_advised_where_gits_metrics_are_no_baseline_for_an_experiment(tmp_path):
    with contextlib.chdir(new_study(tmp_path, "demo", None)):
        write_json(metrics := tmp_path / "metrics/classification.json", 1)
        assert baseline_advice().startswith("To compare")
        command("sh", "-c", "git add -A && git commit -m Baseline")
        assert not baseline_advice()
        write_json(metrics, 2)
        assert "another machine" in baseline_advice()
        set_param(tmp_path, "train.w4", 0.02)
        assert not baseline_advice()
