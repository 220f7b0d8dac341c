"""Runs that are killed, out of space or edited, and the cluster."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading

import psutil
import pytest
import torch
from distributed import Client, LocalCluster
from helpers import BIN, DEFAULTS, command, metrics, new_study, run_stages, set_param, wait_for

from medsound.errors import UserError
from medsound.estimators.agedr import pretraining
from medsound.estimators.training import device, loop
from medsound.process import has_ended
from medsound.runner import fits
from medsound.runner.running import run_stage


@pytest.fixture
def unfinished(tmp_path, corpus):
    """Has the params of the `study` fixture, and so must end with its numbers."""
    return new_study(tmp_path / "study", "cough", corpus, "train.epochs=4", "jobs=1")


def checkpoints(study):
    return list(study.glob(".cache/checkpoints/*/*/*/[!.]*"))


def test_a_run_out_of_space_and_then_killed_ends_as_an_unbroken_one(unfinished, study):
    command("dvc", "repro", "filter", cwd=unfinished)
    full = command("sh", "-c", "ulimit -f 400; sh stages/run segment", cwd=unfinished, check=False)
    assert "medsound: [Errno 27]" in full.stderr
    assert "Traceback" not in full.stderr

    run = subprocess.Popen(
        [BIN / "dvc", "repro", "pretrain"], cwd=unfinished, start_new_session=True
    )
    wait_for(lambda: checkpoints(unfinished))
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    assert not (unfinished / "metrics/pretrain.json").exists()

    command("dvc", "repro", "pretrain", cwd=unfinished)
    assert metrics(unfinished, "pretrain") == metrics(study, "pretrain")
    assert not checkpoints(unfinished)


@pytest.fixture
def training(unfinished, monkeypatch):
    """`dvc repro` in the middle of a long `pretrain`: the run, its stage and the workers."""
    monkeypatch.setenv("SHELL", "/bin/sh")  # Unlike bash, dash stays between DVC and the stage.
    set_param(unfinished, "jobs", 2)
    set_param(unfinished, "train.epochs", 10**5)
    options = {"cwd": unfinished, "stderr": subprocess.PIPE, "start_new_session": True}
    run = psutil.Popen([BIN / "dvc", "repro", "pretrain"], text=True, **options)

    def workers():
        with contextlib.suppress(psutil.Error, ProcessLookupError):
            # The process that runs the stages is nobody's child.
            ours = [p for p in psutil.process_iter() if os.getsid(p.pid) == run.pid]
            found = [p for p in ours if "LokyProcess" in " ".join(p.cmdline())]
            return [p for p in found if any("libtorch" in m.path for m in p.memory_maps())]
        return []

    try:
        wait_for(lambda: len(workers()) == 2)
        yield run, workers()[0].parent(), workers()
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)


@pytest.mark.skipif(sys.platform != "linux", reason="psutil cannot list a process's libraries")
@pytest.mark.parametrize("victim", ["dvc", "stage", "worker"])
def test_nothing_trains_on_once_any_process_of_a_run_is_killed(training, victim):
    run, stage, workers = training
    {"dvc": run, "stage": stage, "worker": workers[0]}[victim].kill()
    wait_for(lambda: all(has_ended(process.pid) for process in (stage, *workers)))
    printed = run.communicate()[1]
    assert "Traceback" not in printed
    assert ("A worker process was killed" in printed) == (victim == "worker")


def test_params_edited_in_a_stage_fail_it_and_its_checkpoints_serve_no_others(
    unfinished, study, monkeypatch
):
    set_param(run_stages(unfinished, last="split"), "train.w4", 0.5)
    original = pretraining.fit_agedr

    def editing(*arguments):
        set_param(unfinished, "train.w4", 0.01)
        return original(*arguments)

    monkeypatch.setattr(pretraining, "fit_agedr", editing)
    with pytest.raises(UserError, match="train changed while pretrain ran"):
        run_stages(unfinished, "pretrain", "pretrain")
    assert len(checkpoints(unfinished)) == 3
    run_stages(unfinished, "pretrain", "pretrain")
    assert metrics(unfinished, "pretrain") == metrics(study, "pretrain")


@pytest.mark.parametrize("stage", ["export", "report"])
def test_params_edited_between_stages_label_no_old_result(tmp_path, study, stage):
    copy = shutil.copytree(study, tmp_path / "copy")
    set_param(copy, "segment.margin_s", 0.2)
    with contextlib.chdir(copy), pytest.raises(UserError, match="since this run began"):
        run_stage(stage)


def test_the_users_files_are_never_written_to(study, corpus):
    files = [file for file in corpus.parent.rglob("*") if file.is_file()]
    assert len(files) == 49
    assert max(file.stat().st_ctime_ns for file in files) <= corpus.stat().st_ctime_ns


def test_a_cluster_that_loses_a_worker_gives_the_same_results(unfinished, study):
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        set_param(unfinished, "jobs", 2)
        set_param(unfinished, "cluster", cluster.scheduler_address)
        run_stages(unfinished, last="split")
        pids, killed = client.run(os.getpid), []

        def kill_a_busy_worker():
            wait_for(lambda: any(client.processing().values()))
            busy = next(worker for worker, tasks in client.processing().items() if tasks)
            os.kill(pids[busy], signal.SIGKILL)
            killed.append(busy)

        (killer := threading.Thread(target=kill_a_busy_worker)).start()
        command("sh", "stages/run", "pretrain", cwd=unfinished)
        killer.join()
    assert killed
    assert metrics(unfinished, "pretrain") == metrics(study, "pretrain")


@pytest.mark.skipif(torch.cuda.is_available(), reason="the fixture would be trained on the GPU")
def test_fits_dealt_over_two_devices_give_the_same_results(unfinished, study, monkeypatch):
    _, bf16 = device.choose_devices(DEFAULTS.compute)
    threads, graphed = fits.threads_for(3), []
    monkeypatch.setattr(device, "choose_devices", lambda _: (["cpu", "cpu"], bf16))
    monkeypatch.setattr(fits, "threads_for", lambda _: threads)
    monkeypatch.setattr(loop, "GraphedStep", lambda step, _: graphed.append(step) or step)
    set_param(unfinished, "compute.tuned_gpu", True)
    run_stages(unfinished, last="pretrain")
    assert len(graphed) == 4  # three fits, and the final one's decoder
    assert metrics(unfinished, "pretrain") == metrics(study, "pretrain")
