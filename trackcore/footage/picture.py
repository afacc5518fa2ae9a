"""Still pictures, such as the one that users draw on."""

from pathlib import Path

import cv2
import numpy as np

from trackcore.arrays import Pixels
from trackcore.errors import InvalidInputError

PICTURE_PIXELS = 1920 * 1080
"""The most pixels that a camera's picture or a clip's frame needs."""


def read_picture(path: Path) -> Pixels:
    """(height, width, 3) RGB."""
    return decode_picture(path.read_bytes(), str(path))


def decode_picture(content: bytes, name: str = "the file") -> Pixels:
    """(height, width, 3) RGB."""
    try:
        picture = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error:  # It is empty, or claims more pixels than OpenCV allows.
        picture = None
    if picture is None:
        raise InvalidInputError(f"{name} is not a picture; give a JPEG or PNG file")
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), np.uint8)


def encode_jpeg(picture: Pixels) -> bytes:
    return cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def encode_png(picture: Pixels) -> bytes:
    """From (height, width, 4) RGBA."""
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGBA2BGRA))[1].tobytes()
