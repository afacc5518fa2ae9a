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
    content = np.fromfile(path, np.uint8)
    picture = cv2.imdecode(content, cv2.IMREAD_COLOR) if len(content) else None
    if picture is None:
        raise InvalidInputError(f"{path} is not a picture; give a JPEG or PNG file")
    return np.ascontiguousarray(picture[..., ::-1], np.uint8)


def encode_jpeg(picture: Pixels) -> bytes:
    return cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()
