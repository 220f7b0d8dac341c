"""Headless Chromium, driven through its WebDriver on this machine."""

import json
import re
import shutil
import subprocess
import urllib.request
from contextlib import contextmanager

import pytest

OPTIONS = [
    *("--headless", "--no-sandbox", "--disable-gpu", "--mute-audio", "--window-size=1280,1000"),
    *("--autoplay-policy=no-user-gesture-required", "--disable-background-networking"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Browser:
    def __init__(self, address):
        self.address = address

    def call(self, path, method="POST", **body):
        data = json.dumps(body).encode() if method == "POST" else None
        with _DIRECT.open(
            urllib.request.Request(self.address + path, data, method=method)
        ) as answer:
            return json.load(answer)["value"]

    def open(self, file):
        self.call("/url", url=file.as_uri())

    def run(self, script, *arguments):
        """The result of a function's body, which may await."""
        return self.call(
            "/execute/sync", script=f"return (async () => {{{script}}})()", args=arguments
        )


@contextmanager
def chromium():
    if not (program := shutil.which("chromedriver")):
        pytest.skip("Chromium and its driver are not installed")
    with subprocess.Popen([program, "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            started = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
            browser = Browser(f"http://127.0.0.1:{next(filter(None, started))[1]}/session")
            wanted = {"alwaysMatch": {"goog:chromeOptions": {"args": OPTIONS}}}
            browser.address += "/" + browser.call("", capabilities=wanted)["sessionId"]
            try:
                yield browser
            finally:
                browser.call("", "DELETE")
        finally:
            driver.terminate()
