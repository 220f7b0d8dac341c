import os
from pathlib import Path

# Test files run side by side, and threads that spin as they wait would take each other's cores.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")

import pytest
from helpers import new_study, run_stages, write_corpus
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("MEDSOUND_REAL_DATA"):
        pytest.skip("MEDSOUND_REAL_DATA is not set")
    return Path(os.environ["MEDSOUND_REAL_DATA"])


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """The table of 48 recordings. Tests must not change it."""
    folder = tmp_path_factory.mktemp("corpus")
    write_corpus(folder, 48)
    return folder / "recordings.csv"


@pytest.fixture(scope="session")
def study(tmp_path_factory, corpus):
    """A finished study of that corpus. Tests must not change it."""
    folder = tmp_path_factory.mktemp("study")
    return run_stages(new_study(folder, "cough", corpus, "train.epochs=4"))
