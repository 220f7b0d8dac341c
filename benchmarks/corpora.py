"""Large corpora, made from the webm files of a folder in COUGHVID's layout."""

from itertools import count, islice
from pathlib import Path

import pandas as pd

from medsound.corpus.layout import TABLE_NAME, coughvid_table

GAIN_OFFSET = 16  # in an Opus header, where the gain stands in 256ths of a dB


def enlarge(source: Path, target: Path, size: int) -> Path:
    """Copies of the rows with a cough, each at a gain of its own, so that each is decoded."""
    table = pd.read_csv(coughvid_table(source), dtype=str)
    table = table[[(source / f"{uuid}.webm").exists() for uuid in table["uuid"]]]
    table = table[table["cough_detected"].astype(float) >= 0.8]
    table = table.assign(status=[("healthy", "COVID-19")[n % 2] for n in range(len(table))])
    originals = table.to_dict("records")
    copies = ((number, row) for number in count() for row in originals)

    target.mkdir()
    rows = []
    for number, row in islice(copies, size):
        content = bytearray((source / f"{row['uuid']}.webm").read_bytes())
        gain = content.index(b"OpusHead") + GAIN_OFFSET
        content[gain : gain + 2] = (-number).to_bytes(2, "little", signed=True)
        rows.append(row | {"uuid": f"{row['uuid']}-{number}"})
        (target / f"{rows[-1]['uuid']}.webm").write_bytes(content)
    pd.DataFrame(rows).to_csv(target / TABLE_NAME, index=False)
    return target
