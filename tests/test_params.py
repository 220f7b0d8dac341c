import re

import pytest
import yaml
from helpers import ROOT, init, new_study

from medsound.config import catalogue
from medsound.config.loading import load_params, parse_params
from medsound.config.presetting import PRESETS
from medsound.errors import UserError
from medsound.runner.declared import only
from medsound.runner.scanning import check_extras

TEXT = (ROOT / "params.yaml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  epochs: 30", "  epoch: 30", "train.epoch: unknown param. Did you mean 'epochs'"),
        (
            "  epochs: 30",
            "  epochs: 0",
            "train.epochs: expected greater than or equal to 1; got '0'",
        ),
        ("  epochs: 30", "  epochs: true", "train.epochs: expected a valid integer"),
        ("w4: 0.01", "w4: nan", "train.w4: expected a finite number"),
        ("w4: 0.01", "w4: 0.01\n  w4: 0.02", "'w4' is given twice"),
        ("by: subject", "by: person", "split.by: expected 'subject' or 'segment'"),
        ("width: 6", "width: wide", "train.attributes.cough_type.width"),
        ("models: []", "models: [svn]", "unknown model 'svn'. Expected one of: dacnn, svm"),
        ("models: []", "models: [ensemble]", "two or more"),
        ("primary: agedr_nn", "primary: svm", "evaluate.primary: expected one of"),
        ("source: demo", "source: table", "data.path: expected"),
        ("bands: 128", "bands: 40", "need 54 or more bands and frames, but the log-mel is 40 x 64"),
        ("  dacnn: {", "  dacn: {", "baselines.dacn: unknown param"),
        ("seed: 0", "seed: 0\nsead: 1", "sead: unknown param. Did you mean 'seed'"),
        ("seed: 0", "seed: [", "not valid YAML"),
    ],
)
def test_a_bad_param_is_named(old, new, message):
    with pytest.raises(UserError, match=re.escape(message)):
        parse_params(TEXT.replace(old, new, 1))


def test_scalars_mean_what_was_typed():
    assert parse_params(TEXT.replace("w4: 0.01", "w4: 1e-05")).train.w4 == 1e-5
    for label in ("007", "no", "True"):
        assert (
            parse_params(TEXT.replace("positive: COVID-19", f"positive: {label}")).data.positive
            == label
        )


def test_a_stage_cannot_read_a_param_that_it_does_not_declare():
    params = only(parse_params(TEXT), ["seed", "train.enabled"])
    assert (params.seed, params.train.enabled) == (0, True)
    with pytest.raises(AttributeError):
        _ = params.train.w4
    with pytest.raises(AttributeError):  # This one has a default.
        _ = only(parse_params(TEXT), ["compute.device"]).compute.tuned_gpu


@pytest.mark.parametrize("preset", [path.stem for path in PRESETS.glob("*.yaml")])
def test_every_preset_gives_valid_params(tmp_path, corpus, preset):
    own = preset in ("cough", "voice", "heart", "dacnn")
    params = load_params(new_study(tmp_path, preset, corpus if own else None) / "params.yaml")
    assert params.split.by == "subject"
    assert params.train.disentangle == (preset != "paper")


def test_init_leaves_out_what_the_table_lacks(tmp_path, corpus):
    notes = "\n".join(init(tmp_path, "cough", corpus))
    params = load_params(tmp_path / "params.yaml")
    assert (params.data.covariates, list(params.train.attributes)) == (
        ["age", "sex"],
        ["cough_type"],
    )
    assert "left out: site" in notes
    assert "left out: severity" in notes


@pytest.mark.parametrize(
    ("preset", "overrides", "message"),
    [
        ("caugh", [], "Unknown preset"),
        ("cough", [], "--data"),
        ("demo", ["train.w9=1"], "train.w9: unknown param"),
        ("demo", ["seed"], "KEY=VALUE"),
        ("demo", ["evaluate.match=[ward]"], "evaluate.match names the column 'ward'"),
        ("coughvid", ["data.columns.subject=null"], "no subject column"),
    ],
)
def test_a_refused_init_writes_nothing(tmp_path, preset, overrides, message):
    with pytest.raises(UserError, match=message):
        init(tmp_path / "study", preset, None, *overrides)
    assert not (tmp_path / "study").exists()


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    with pytest.raises(UserError, match="already has"):
        init(tmp_path, "demo", None)
    assert (tmp_path / "params.yaml").read_text() == "mine"


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(catalogue.EXTRAS, "voice", "a_package_that_is_absent")
    with pytest.raises(UserError, match=r'pip install "\.\[voice\]"'):
        check_extras(parse_params(TEXT.replace("models: []", "models: [svm_noise]")))


def test_both_missing_extras_are_named_at_once(monkeypatch):
    for extra in ("voice", "pretrained"):
        monkeypatch.setitem(catalogue.EXTRAS, extra, "a_package_that_is_absent")
    with pytest.raises(UserError, match=r'pip install "\.\[voice,pretrained\]"'):
        check_extras(parse_params(TEXT.replace("models: []", "models: [svm, encoder]")))


def test_every_param_is_documented():
    page = (ROOT / "docs/params.md").read_text()
    for section, entries in yaml.safe_load(TEXT).items():
        keys = [f"{section}.{key}" for key in entries] if isinstance(entries, dict) else [section]
        assert [key for key in keys if f"`{key}" not in page] == []
