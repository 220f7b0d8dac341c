"""A stand-in for a figure that DVC expects and a study does not have."""

from pathlib import Path

from PIL import Image, ImageDraw  # quicker to import than matplotlib


def save_notice(path: Path, text: str) -> None:
    image = Image.new("RGB", (640, 96), "white")
    ImageDraw.Draw(image).text((320, 48), text, "grey", anchor="mm", font_size=20)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
