"""Models of format 2 give the results that they gave. Never edit a file under formats/; add one.

Each archive holds a model that was trained on generated sounds, some other such recordings, and
what the release that set the format printed for them. That must never be renewed from later code.
"""

import contextlib
import zipfile

import pandas as pd
import pytest
from helpers import ROOT

from medsound import load_model

TOLERANCE = 2e-3  # for another CPU's rounding


@pytest.mark.parametrize("sound", ["cough", "voice", "heart"])
def test_a_stored_model_gives_its_scores_segments_problems_and_latents(tmp_path, sound):
    with zipfile.ZipFile(ROOT / f"tests/formats/model-2-{sound}.zip") as archive:
        archive.extractall(tmp_path)
    with contextlib.chdir(tmp_path):
        model = load_model("model")
        found = {
            "predict": model.predict("recordings"),
            "segments": model.predict("recordings", per_segment=True),
            "people": model.predict("people.csv"),
        }
        if model.card["blocks"]:
            found["embed"] = model.embed("recordings")
        checked = model.validate("people.csv")
    assert set(found) == {file.stem for file in tmp_path.glob("expected/*")}
    for name, table in found.items():
        expected = pd.read_json(tmp_path / f"expected/{name}.json", orient="split", dtype=False)
        for column in expected.select_dtypes("number"):
            assert table[column].tolist() == pytest.approx(
                expected[column].tolist(), abs=TOLERANCE, nan_ok=True
            ), (name, column)
        for column in expected.filter(["path", "subject", "prediction"]):
            assert table[column].fillna("").tolist() == expected[column].fillna("").tolist()
        reasons = (each["problem"].str.partition(":")[0].tolist() for each in (table, expected))
        assert next(reasons) == next(reasons)
    assert found["predict"]["score"].std() > 50 * TOLERANCE
    assert found["predict"]["problem"].astype(bool).any()
    assert checked.trained_on == ["recordings/copy.flac"]
