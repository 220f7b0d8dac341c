"""The process that stays from one stage to the next."""

import sys

import pytest
from helpers import command, wait_for

from medsound.process import has_ended

PROGRAM = """
import os, sys
from medsound.resident import hand_over

def work(order):
    print(os.getpid(), os.environ.get("OWN", ""))
    if order == "fail":
        sys.exit("It failed.")
    if order == "die":
        os.kill(os.getpid(), 9)
    return order != "leave"

hand_over(work, sys.argv[1:], os.getppid(), afresh=sys.argv[1] == "first")
"""


@pytest.fixture
def commands(tmp_path):
    """Runs shell commands in which `stage` hands its argument over."""
    (tmp_path / "stage.py").write_text(PROGRAM)

    def run(lines, **environment):
        script = f"{lines.replace('stage', f'{sys.executable} stage.py')}; exit $?"
        return command("sh", "-c", script, cwd=tmp_path, check=False, **environment)

    return run


def processes(done):
    """A number for the process of each stage."""
    pids = [line.split()[0] for line in done.stdout.splitlines()]
    return [list(dict.fromkeys(pids)).index(pid) for pid in pids]


def test_stages_share_a_process_that_ends_with_the_run(commands):
    done = commands("stage first; stage next; stage next")
    assert (done.returncode, processes(done), done.stderr) == (0, [0, 0, 0], "")
    wait_for(lambda: has_ended(int(done.stdout.split()[0])))


@pytest.mark.parametrize("before", ["stage first", "stage leave; stage next"])
def test_a_new_run_or_a_stage_that_leaves_gets_a_new_process(commands, before):
    assert processes(commands(f"stage first; {before}; stage next"))[-2:] == [1, 1]


def test_a_command_with_an_environment_of_its_own_is_given_it(commands):
    done = commands("stage first; OWN=mine stage next; stage next")
    assert processes(done) == [0, 1, 0]
    assert done.stdout.splitlines()[1].endswith("mine")


@pytest.mark.parametrize(("order", "message"), [("fail", "It failed."), ("die", "was killed")])
def test_a_failure_reaches_the_command_after_its_message(commands, order, message):
    done = commands(f"stage first; stage {order} || echo then >&2; stage next")
    assert message in done.stderr.splitlines()[0]
    assert (done.stderr.splitlines()[1:], processes(done)) == (["then"], [0, 0, 1])


def test_stages_run_by_themselves_where_no_socket_can_be_made(commands, tmp_path):
    (deep := tmp_path / ("long" * 30)).mkdir()
    done = commands("stage first; stage next", TMPDIR=str(deep))
    assert (done.returncode, processes(done)) == (0, [0, 1])
