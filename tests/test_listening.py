"""The listen stage, and its page in a real browser."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from browser import chromium
from helpers import SVM_ONLY, artifact, cough, encode, new_study, run_stages, write_corpus

from medsound.audio.mono import read_samples
from medsound.audio.resampling import resample
from medsound.listening import choosing, media

HOSTILE = "<img src=x onerror=alert(1)><!--<script> #?%20 {{ data }} é.wav"
LABEL = "</script><b>ill</b>"
FORMATS = {
    "wav": (48000, "pcm_s16le", "wav"),
    "slow.wav": (2000, "pcm_s16le", "wav"),
    "slow.flac": (2000, "flac", "flac"),
    "adpcm.wav": (16000, "adpcm_ms", "wav"),
    "flac": (48000, "flac", "flac"),
    "mp3": (48000, "libmp3lame", "mp3"),
    "ogg": (48000, "libopus", "ogg"),
    "webm": (48000, "libopus", "webm"),
    "aiff": (48000, "pcm_s16be", "aiff"),
    "m4a": (48000, "alac", "ipod"),
    "au": (8000, "pcm_mulaw", "au"),
}
# Goes through every page of every section, and plays each recording until its time moves.
TOUR = """
const seen = [];
for (let n = 0; n < document.querySelectorAll("nav button").length; n++) {
  document.querySelectorAll("nav button")[n].click();
  for (let more = true; more; document.querySelector("#next").click()) {
    for (const figure of document.querySelectorAll("figure")) {
      const [audio, image] = ["audio", "img"].map(tag => figure.querySelector(tag));
      await Promise.all([audio?.play(), image?.decode()]);
      seen.push({
        section: document.querySelector("h2").textContent,
        name: figure.querySelector("strong").textContent,
        label: figure.querySelector(".label")?.textContent ?? "",
        remark: figure.closest("article").lastChild.textContent,
        length_s: audio?.duration ?? 0,
        drawn: Boolean(image),
        marks: [...figure.querySelectorAll(".segment")].map(mark => parseFloat(mark.style.left)),
        top: figure.getBoundingClientRect().top,
      });
    }
    more = !document.querySelector("#next").disabled;
  }
}
return seen;
"""


@pytest.fixture(scope="module")
def listened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listening") / "my data #1"
    rows = write_corpus(folder, 24)[["path", "label"]].to_numpy().tolist()
    rows[0][1] = "healthy"  # a wrong label
    encode(folder / "trimmed.wav", cough(1)[4800:] / 2)
    encode(folder / HOSTILE, np.zeros(48000))
    (folder / "broken.wav").write_text("no audio")
    rows += [[name, "healthy"] for name in ("trimmed.wav", HOSTILE, "broken.wav", "gone.wav", "")]
    for number in range(25):
        rows.append([shutil.copy(folder / "audio/2.wav", folder / f"a{number}.wav").name, LABEL])
    for suffix, (rate, *codec) in FORMATS.items():
        encode(folder / f"z #1.{suffix}", resample(cough(50)[:48000], 48000, rate), rate, *codec)
        rows.append([f"z #1.{suffix}", LABEL])
    table = pd.DataFrame(rows, columns=["path", "label"])
    table.assign(subject=[f"p{n}" for n in table.index]).to_csv(folder / "t.csv", index=False)
    overrides = ["data.classes=[healthy, COVID-19]", "jobs=1", *SVM_ONLY]
    study = new_study(folder / "study", "cough", folder / "t.csv", *overrides)
    return run_stages(study, last="listen", skip=["analyze", "export"])


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def seen(listened, browser):
    browser.open(listened / "artifacts/listen/index.html")
    return pd.DataFrame(browser.run(TOUR))


def test_the_page_holds_every_exclusion_and_warns_against_sending_it(listened):
    page = (listened / "artifacts/listen/index.html").read_text()
    data = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    found = {
        (data["recordings"][number]["name"], section["title"])
        for section in data["sections"][2:]
        for _, number in section["rows"]
    }
    excluded = artifact(listened, "split/exclusions.csv")
    assert found == set(zip(excluded["recording"], excluded["reason"], strict=True))
    assert "Do not send" in page


def test_every_recording_plays_in_any_format(listened, seen):
    assert set(artifact(listened, "split/exclusions.csv")["recording"]) < set(seen["name"])
    mute = seen["name"][seen["length_s"] == 0]
    assert sorted(mute) == ["(row 30)", "broken.wav", "gone.wav"]
    formats = seen[seen["name"].str.startswith("z #1")]
    assert list(formats["length_s"]) == pytest.approx([1] * len(FORMATS), abs=0.1)
    assert 0 < formats["drawn"].sum() < len(FORMATS)  # Some play from the user's own files.


def test_names_and_labels_stay_text(seen):
    assert seen["remark"][seen["name"] == HOSTILE].tolist() == ["silent"]
    assert (seen["label"] == LABEL).sum() == 25 + len(FORMATS)


def test_near_copies_stand_side_by_side(seen):
    pair = seen[seen["section"].str.startswith("Pairs")]
    assert sorted(pair["name"]) == ["audio/1.wav", "trimmed.wav"]
    assert (pair["top"].nunique(), pair["drawn"].all()) == (1, True)


def test_a_wrong_label_is_a_mistake_with_its_segments_marked(listened, seen):
    row = seen[seen["section"].str.endswith("mistakes")].set_index("name").loc["audio/0.wav"]
    starts_s = artifact(listened, "segment/segments.csv").query("recording == 'audio/0.wav'")
    assert row["marks"] == pytest.approx(list(100 * starts_s["start_s"] / row["length_s"]), abs=0.1)


def test_the_search_goes_to_the_section_that_holds_the_file(listened, browser):
    browser.open(listened / "artifacts/listen/index.html")
    script = """
    Object.assign(document.querySelector("#search"), { value: "GONE" }).oninput();
    return [...document.querySelectorAll("h2, figure strong")].map(one => one.textContent);
    """
    assert browser.run(script) == ["file not found", "gone.wav"]


@pytest.mark.parametrize("classes", [["a", "b"], ["a", "c", "b"]])
def test_mistakes_are_ordered_by_the_chance_of_their_label(classes):
    scores = np.array([0.6, 0.9, 0.2, 0.99])
    table = {"recording": list("wxyz"), "label": list("aabb"), "prediction": list("bbab")}
    table |= {"score": scores, "score_a": 1 - scores, "score_b": scores, "score_c": 0}
    found = choosing.mistakes(pd.DataFrame(table).astype(str), classes)
    assert [row.recordings for row in found.rows] == [["x"], ["y"], ["w"]]


def test_a_long_recording_is_heard_from_its_first_segment(tmp_path):
    seconds = np.arange(200 * 8000) / 8000
    tone = np.sin(2 * np.pi * 1000 * seconds) * (abs(seconds - 100.5) < 0.5)
    source = media.Source(encode(tmp_path / "a.wav", tone, 8000), None, [(100, 101), (190, 191)])
    found = media.prepare((tmp_path / "0", source), 22050, None)
    assert (found["from_s"], found["is_excerpt"], found["segments"]) == (98, True, [(100, 101)])
    heard = read_samples(tmp_path / "0.flac", 8000)
    assert np.flatnonzero(abs(heard) > 0.1)[0] / 8000 == pytest.approx(2, abs=0.01)
    grey = media.spectrogram(heard, 8000)
    row, column = (np.argwhere(grey == grey.min()).mean(axis=0) + 0.5) / grey.shape
    assert (1 - row, column) == pytest.approx((1000 / 4000, 2.5 / 60), abs=0.01)
