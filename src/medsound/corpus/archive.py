"""The COUGHVID archive, downloaded once for all of a user's studies."""

import os
import tempfile
import zipfile
from pathlib import Path

import pooch

from medsound.errors import UserError
from medsound.parallel import progress
from medsound.version import __version__


def fetch(url: str, md5: str) -> Path:
    """The unpacked archive. The folder appears only once it is checked and complete."""
    downloads = Path(os.environ.get("MEDSOUND_DOWNLOADS") or pooch.os_cache("medsound"))
    folder = downloads / md5
    if folder.is_dir():
        return folder
    # Zenodo refuses the name that the requests library gives itself.
    headers = {"User-Agent": f"medsound/{__version__}"}
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=60, headers=headers)
    try:
        archive = pooch.retrieve(url, f"md5:{md5}", f"{md5}.zip", downloads, downloader=downloader)
    except (OSError, ValueError) as error:
        raise UserError(
            f"COUGHVID could not be downloaded from {url}: {error}\n"
            "Try again, or unpack the archive yourself and set data.path to its folder."
        ) from None
    with zipfile.ZipFile(archive) as members, tempfile.TemporaryDirectory(dir=downloads) as scratch:
        unpacked = Path(scratch, "unpacked")
        for member in progress(members.infolist(), "unpack"):
            members.extract(member, unpacked)
        unpacked.rename(folder)
    Path(archive).unlink()
    return folder
