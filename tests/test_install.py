import sys
import zipfile

from helpers import QUICK, ROOT, command, metrics


def test_a_study_runs_from_the_wheel_alone(tmp_path):
    command(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site packages")
    installed = {"PYTHONPATH": str(site)}
    where = "from medsound.config.paths import template; print(template())"
    assert command(sys.executable, "-c", where, **installed).stdout.startswith(str(site))

    overrides = [f"--set={setting}" for setting in (*QUICK, "source.demo_recordings=20", "jobs=1")]
    command("medsound", "init", study := tmp_path / "study", *overrides, **installed)
    command("dvc", "repro", cwd=study, **installed)
    assert metrics(study, "classification")["agedr_nn"]["recordings"] == 20
