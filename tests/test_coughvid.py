import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest
from helpers import DEFAULTS, artifact, metrics, new_study, run_stages, set_param
from sheets import data_of

from medsound.audio.recording import read_recording
from medsound.config.schema import Filter
from medsound.corpus import coughvid, demo
from medsound.corpus.archive import fetch
from medsound.errors import UserError

PAPER = Filter(0.8, "good")
TABLE = """\
severity_1,quality_1,uuid,status,cough_detected,quality_2,severity_2,quality_3,severity_3
mild,good,majority,healthy,0.9,good,severe,good,mild
mild,good,tie,COVID-19,0.8,good,severe,poor,mild
unknown,good,unknown,healthy,1,,,,
mild,ok,poor,healthy,0.9,,,,
mild,good,quiet,healthy,0.79,,,,
mild,good,unlabelled,,0.9,,,,
mild,good,other,symptomatic,0.9,,,,
mild,good,blank,healthy,,,,,
"""


def test_the_filter_and_the_experts_vote(tmp_path):
    (tmp_path / "metadata_compiled.csv").write_text(TABLE)
    selection = coughvid.select(
        tmp_path, data_of(label="status", classes=["healthy", "COVID-19"]), PAPER
    )
    verdicts = selection.recordings.set_index("recording")["severity"].to_dict()
    assert verdicts == {"majority": "mild", "tie": "", "unknown": "unknown"}
    assert set(coughvid.ATTRIBUTES) <= set(selection.recordings)
    assert len(selection.expert_rows) == 6
    assert selection.excluded()["recording"].tolist() == [
        "poor",
        "quiet",
        "unlabelled",
        "other",
        "blank",
    ]
    assert selection.excluded()["reason"].iloc[-1] == "no value for cough_detected"


def test_the_demo_has_ids_and_a_table_without_them_needs_none_stated(tmp_path):
    demo.generate(folder := tmp_path / "data", 20)
    study = new_study(tmp_path / "a", "coughvid", folder, "data.columns.subject=null")
    run_stages(study, last="split", skip=("pad", "features"))
    assert (metrics(study, "split")["split_by"], metrics(study, "split")["subjects"]) == (
        "subject",
        20,
    )

    table = folder / "metadata_compiled.csv"
    pd.read_csv(table, dtype=str).drop(columns="subject").to_csv(table, index=False)
    with pytest.raises(UserError, match="no subject column"):
        run_stages(study, last="filter")
    set_param(study, "data.columns.subject", "None")
    run_stages(study, last="split", skip=("pad", "features"))
    assert metrics(study, "split")["split_by"] == "recording"


def test_the_papers_720_rows(real_data, tmp_path):
    tables = real_data / "coughvid-tables"
    study = new_study(tmp_path, "paper", None)
    set_param(study, "data.path", str(tables / "v3_rebuilt_metadata_compiled.csv"))
    run_stages(study, last="filter")
    assert (metrics(study, "filter")["expert_rows"], metrics(study, "filter")["recordings"]) == (
        720,
        660,
    )
    ours = artifact(study, "filter/expert_rows.csv")[
        ["recording", "label", "cough_type", "severity"]
    ]
    theirs = pd.read_csv(tables / "paper_720_rows.csv")
    assert sorted(ours.fillna("").values.tolist()) == sorted(theirs.fillna("").values.tolist())


def test_release_1(real_data):
    table = real_data / "coughvid-tables/v1_metadata_compiled.csv"
    raw = pd.read_csv(table, low_memory=False)
    good = (raw.filter(like="quality_") == "good").any(axis=1)
    expected = raw["uuid"][good & (raw["cough_detected"] >= 0.8) & raw["status"].notna()]
    assert coughvid.select(table, data_of(label="status"), PAPER).recordings[
        "recording"
    ].tolist() == sorted(expected)
    with pytest.raises(UserError, match="release 3"):
        coughvid.select(table, data_of(label="status_SSL"), PAPER)


def test_the_papers_segmenter_keeps_209_clips(real_data, tmp_path):
    study = run_stages(new_study(tmp_path, "paper", real_data / "coughvid"), last="segment")
    assert (metrics(study, "segment")["recordings"], metrics(study, "segment")["segments"]) == (
        59,
        209,
    )


def test_the_demo_is_the_same_every_time_and_holds_coughs(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        demo.generate(tmp_path / name, 6)
    for file in (tmp_path / "a").glob("synthetic-*"):
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()
        assert 2 <= len(read_recording(file, DEFAULTS.segment).segments) <= 4


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """The url and md5 of a small archive on loopback, and the requests that it has had."""
    demo.generate(tmp_path / "served/content/coughvid_20211012", 10)
    file = shutil.make_archive(str(tmp_path / "served/data"), "zip", tmp_path / "served/content")
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            assert self.headers["User-Agent"].startswith("medsound/")
            requests.append(self.path)

    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("MEDSOUND_DOWNLOADS", str(tmp_path / "downloads"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with open(file, "rb") as content:
        md5 = hashlib.file_digest(content, "md5").hexdigest()
    yield f"http://127.0.0.1:{server.server_port}/data.zip", md5, requests
    server.shutdown()
    server.server_close()


def test_the_archive_is_downloaded_once(tmp_path, archive):
    url, md5, requests = archive
    for name in "ab":
        source = [f"source.archive_url={url}", f"source.archive_md5='{md5}'"]
        study = run_stages(new_study(tmp_path / name, "coughvid", None, *source), last="segment")
        assert metrics(study, "segment")["recordings"] == 10
    assert requests == ["/data.zip"]


def test_a_broken_download_is_refused_and_not_kept(tmp_path, archive):
    url, md5, _ = archive
    with pytest.raises(UserError, match="does not match"):
        fetch(url, "0" * 32)
    with pytest.raises(UserError, match="404"):
        fetch(url + ".absent", md5)
    assert not list((tmp_path / "downloads").iterdir())
