"""The real commands, on real studies."""

import io
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, ROOT, artifact, command, cough, encode, metrics, stages_run, write_corpus

AFTER_A_MODEL = {"evaluate", "export", "cues", "manuscript", "listen", "report"}
AFTER_PRETRAIN = {"pretrain", "classify", "analyze", *AFTER_A_MODEL}


def dvc(study, *arguments, **options):
    return command("dvc", *arguments, cwd=study, **options)


def commit(study):
    command("git", "add", "-A", cwd=study)
    command("git", "commit", "-m", "Baseline", cwd=study)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A study with spaces in its path and its data inside it, by a user with no git identity."""
    study = tmp_path_factory.mktemp("dvc") / "my study"
    write_corpus(study / "my data", 20)
    overrides = [f"--set={setting}" for setting in (*QUICK, "jobs=1")]
    table = study / "my data/recordings.csv"
    nobody = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_SYSTEM": "/dev/null"}
    command("medsound", "init", study, "--preset", "cough", "--data", table, *overrides, **nobody)
    done = dvc(study, "repro", **nobody)
    assert "This study fits AGEDR, beside the controls" in done.stdout
    assert "git commit" in done.stdout
    assert "WARNING" not in done.stderr
    commit(study)
    return study


@pytest.fixture
def own(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "my copy")


def test_a_second_run_redoes_nothing_even_in_a_copy(own):
    (own / "my data/audio/0.wav").touch()
    assert stages_run(dvc(own, "repro")) == set()
    assert command("git", "status", "--porcelain", cwd=own).stdout == ""


def test_a_changed_file_is_noticed_and_only_it_is_decoded(own):
    decoded = set((own / ".cache/segments").glob("*/*"))
    encode(own / "my data/audio/0.wav", 0 * cough(0))
    assert {"segment", "split"} <= stages_run(dvc(own, "repro", "split"))
    assert artifact(own, "split/exclusions.csv")["reason"].tolist() == ["silent"]
    assert len(set((own / ".cache/segments").glob("*/*")) - decoded) == 1


def test_an_experiment_reruns_pretrain_and_what_follows(own):
    assert stages_run(dvc(own, "exp", "run", "-S", "train.w4=0.02")) == AFTER_PRETRAIN
    changes = json.loads(dvc(own, "metrics", "diff", "--json").stdout)
    assert changes["metrics/pretrain.json"]["loss_total"]["diff"] != 0
    assert "metrics/segment.json" not in changes
    dvc(own, "plots", "show")
    assert "loss terms" in (own / "dvc_plots/index.html").read_text()


def test_the_documented_ablation_leaves_no_attribute(own):
    dvc(own, "exp", "run", "-S", "train.attributes=null", "analyze")
    assert list(metrics(own, "disentanglement")) == ["label"]


def test_the_documented_sweep_ends_in_a_table(own):
    page = (ROOT / "docs/running.md").read_text()
    sweep = re.search(r"dvc exp run --queue.*?(?=```)", page, re.DOTALL)[0]
    quick = sweep.replace("0.005,0.02,0.05'", "0.005,0.05' evaluate").rstrip()
    shown = command("sh", "-ec", quick + " --csv", cwd=own).stdout
    table = pd.read_csv(io.StringIO(shown[shown.rindex("Experiment,") :]))
    assert set(table["train.w4"]) == {0.005, 0.01, 0.05}
    assert table.filter(like="agedr_nn.auc").iloc[:, 0].between(0, 1).all()
    assert command("git", "status", "--porcelain", cwd=own).stdout == ""


@pytest.mark.parametrize("mode", ["--queue", "--temp"])
def test_an_experiment_in_the_checkout_runs_its_own_snapshot_of_the_code(tmp_path, mode):
    for name in ("src", "stages"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / ".dvc").mkdir()
    for name in ("dvc.yaml", "params.yaml", ".gitignore", ".dvc/config", ".dvc/.gitignore"):
        shutil.copy(ROOT / name, tmp_path / name)
    for arguments in ("init", "config user.name test", "config user.email test@localhost"):
        command("git", *arguments.split(), cwd=tmp_path)
    commit(tmp_path)
    module = tmp_path / "src/medsound/corpus/recordings.py"
    module.write_text(module.read_text().replace('"per_class"', '"edited_code"'))

    dvc(tmp_path, "exp", "run", mode, "--name=mine", "-S", "source.demo_recordings=10", "filter")
    command("git", "reset", "--hard", cwd=tmp_path)
    if mode == "--queue":
        dvc(tmp_path, "exp", "run", "--run-all")
    refs = command("git", "for-each-ref", "--format=%(refname)", "refs/exps", cwd=tmp_path).stdout
    (mine,) = (ref for ref in refs.split() if ref.endswith("/mine"))
    found = json.loads(command("git", "show", f"{mine}:metrics/filter.json", cwd=tmp_path).stdout)
    assert found["edited_code"] == {"COVID-19": 4, "healthy": 6}


@pytest.fixture
def edited(tmp_path):
    """A copy of the package to edit, and the environment in which a study runs it."""
    for name in ("src", "stages"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))

    def edit(file, old, new):
        path = tmp_path / "src/medsound" / file
        text = path.read_text() if old else ""
        assert old in text
        path.write_text(text.replace(old, new, 1))
        return {"PYTHONPATH": str(tmp_path / "src")}

    return edit


def test_a_change_to_the_reports_code_reruns_only_what_draws(own, edited):
    environment = edited("report/canvas.py", "#0072b2", "#0072b3")
    assert stages_run(dvc(own, "repro", **environment)) == {"manuscript", "report"}


def test_a_new_version_of_a_library_reruns_the_stages_that_use_it(own, tmp_path):
    (newer := tmp_path / "site/av-99.0.dist-info").mkdir(parents=True)
    (newer / "METADATA").write_text("Metadata-Version: 2.1\nName: av\nVersion: 99.0\n")
    # They give the same files as before, so no later stage has to run.
    ran = stages_run(dvc(own, "repro", PYTHONPATH=str(newer.parent)))
    assert ran == {"source", "segment", "listen", "report"}


def test_a_baseline_is_one_file_and_one_line(own, edited):
    code = "from sklearn.naive_bayes import GaussianNB\n\ndef bayes():\n    return GaussianNB()\n"
    edited("estimators/classical/bayes.py", "", code)
    line = """    "bayes": Entry(f"{CLASSICAL}.bayes:bayes", "logmel"),\n"""
    environment = edited("config/catalogue.py", "BASELINES = {\n", "BASELINES = {\n" + line)
    done = dvc(own, "exp", "run", "-S", "baselines.models=[bayes]", **environment)
    assert stages_run(done) == {"baseline@bayes", *AFTER_A_MODEL}
    assert (own / "artifacts/export/bayes/bayes.onnx").exists()


def test_adding_a_baseline_reruns_no_other_model(own):
    first = stages_run(dvc(own, "exp", "run", "-S", "baselines.models=[svm]", "evaluate"))
    assert first == {"baseline@svm", "evaluate"}
    second = stages_run(dvc(own, "exp", "run", "-S", "baselines.models=[gmm,svm]", "evaluate"))
    assert second == {"baseline@gmm", "evaluate"}
    # They are the log-mels, the acoustic measures, and two echoes of those.
    assert len(list((own / ".cache/features").rglob("*.npy"))) == 4


def test_the_same_seed_gives_the_same_metrics_with_any_number_of_workers(own):
    text = (own / "params.yaml").read_text()
    (own / "params.yaml").write_text(text.replace("jobs: 1", "jobs: 2"))
    shutil.rmtree(own / ".cache")
    assert "pretrain" in stages_run(dvc(own, "repro", "--force"))
    assert command("git", "status", "--porcelain", cwd=own).stdout == " M params.yaml\n"


def test_push_and_pull_restore_a_study_with_no_work_redone(own, tmp_path):
    dvc(own, "remote", "add", "--default", "store", tmp_path / "remote")
    commit(own)
    dvc(own, "push")
    command("git", "clone", own, clone := tmp_path / "clone")
    shutil.copytree(own / "my data", clone / "my data")
    dvc(clone, "pull")
    assert stages_run(dvc(clone, "repro")) == set()
    assert (clone / "artifacts/report/index.html").exists()
    dvc(clone, "exp", "run", "-S", "features.logmel.bands=64", "features")
    assert np.load(clone / "artifacts/features/features.npy").shape[1] == 64


def test_git_holds_no_audio_id_or_row_of_a_person(finished):
    names = command("git", "ls-files", cwd=finished).stdout.splitlines()
    assert "metrics/classification.json" in names
    assert not [name for name in names if name.startswith(("my data", "artifacts", ".cache"))]
    history = command("git", "log", "--all", "--patch", cwd=finished).stdout
    assert not re.search(r"person-\d|\d\.wav|NaN", history)


def test_a_bad_param_fails_at_once_with_one_message(own):
    done = dvc(own, "exp", "run", "-S", "train.epochs=many", check=False)
    assert done.returncode != 0
    assert "train.epochs: expected a valid integer" in done.stderr
    assert "Traceback" not in done.stderr
    assert stages_run(done) == set()


def test_the_readmes_commands_run_the_demo_and_it_is_learned(tmp_path):
    block = re.search(
        r"```sh\n(medsound init demo.*?)```", (ROOT / "README.md").read_text(), re.DOTALL
    )
    done = command("sh", "-ec", block[1], cwd=tmp_path)
    study = tmp_path / "demo"
    assert "synthetic-00000" in done.stdout
    assert metrics(study, "classification")["agedr_nn"]["auc"] > 0.8
    for file in (study / "metrics").rglob("*.*"):
        assert "synthetic" in file.read_text(), file

    found = metrics(study, "disentanglement")
    assert found["label"]["residual_auc"] > 0.8
    for factor in ("cough_type", "severity"):
        assert min(found[factor]["own_block_auc"], found[factor]["kmeans_accuracy"]) > 0.9
        assert found[factor]["residual_auc"] < 0.7
