"""The manual's links, its options, and the commands of its walk-through."""

import re
import shlex

import typer
from helpers import ROOT
from typer.testing import CliRunner

import medsound
from medsound.cli import app
from medsound.config.editing import assign, document_text, load_document, parse_override
from medsound.config.loading import parse_params

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
WALKTHROUGH = (ROOT / "docs/walkthrough.md").read_text()
COMMANDS = typer.main.get_command(app).commands


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_every_command_and_option_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    names = [f"medsound {name}" for name in COMMANDS]
    names += [name for found in COMMANDS.values() for p in found.params for name in p.opts]
    assert [name for name in names if name.startswith(("--", "med")) and name not in manual] == []


def test_the_walkthrough_starts_its_study_and_its_later_commands_are_valid(tmp_path, monkeypatch):
    script = "".join(re.findall(r"```sh\n(.*?)```", WALKTHROUGH, re.DOTALL)).replace("\\\n", "")
    lines = [shlex.split(line) for line in script.splitlines()]
    init, *later = (line[1:] for line in lines if line[0] == "medsound")
    (change,) = (line[-1] for line in lines if line[:3] == ["dvc", "exp", "run"])

    # The people are as many as in the page. `init` opens no audio, so their files can be empty.
    monkeypatch.chdir(tmp_path)
    people = [f"p{n},{20 + n % 50},{'FM'[n % 2]}" for n in range(160)]
    (tmp_path / "people.csv").write_text("\n".join(["subject,age,sex", *people]))
    for n, take in [*((n, 1) for n in range(160)), *((n, 2) for n in range(79, 91))]:
        folder = tmp_path / "voices" / ("healthy" if n < 80 else "pathological")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"p{n}_{take}.flac").touch()
    printed = CliRunner().invoke(app, init, catch_exceptions=False).stdout.splitlines()
    assert [line.split(":")[0] for line in printed if line not in WALKTHROUGH] == ["  age", "  sex"]

    primary = medsound.Study("study").params["evaluate"]["primary"]
    for name, *arguments in later:
        given = COMMANDS[name].make_context(name, arguments).params
        assert str(given["model"]) == f"artifacts/export/{primary}"
    assign(params := load_document(tmp_path / "study/params.yaml"), dict([parse_override(change)]))
    assert parse_params(document_text(params)).baselines.models == [primary, "profile"]
