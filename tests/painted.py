"""Footage whose every frame states its own number, with walkers whose tracks are known exactly."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

import av
import numpy as np

from trackcore.store import videos

WIDTH, HEIGHT, FPS, FRAMES = 320, 240, 25, 300
BITS = 10
WALKER_COLOUR = (220, 40, 40)
MORNING = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)

_X264 = {"x264-params": "keyint=50:scenecut=0:bframes=2:b-adapt=0"}


@dataclass(frozen=True)
class Walker:
    """A box of 16 by 40 pixels whose foot goes straight from one point to another."""

    start: float
    end: float
    source: tuple[float, float]
    target: tuple[float, float]

    @property
    def frames(self):
        return np.arange(round(self.start * FPS), round(self.end * FPS) + 1)

    @property
    def boxes(self):
        feet = np.linspace(self.source, self.target, len(self.frames)) * (WIDTH, HEIGHT)
        return np.hstack([feet - (8, 40), feet + np.array([8, 0])])


# In a new archive, their tracks get the ids 1 to 5.
WALKERS = [
    Walker(2, 6, (0.1, 0.8), (0.9, 0.8)),
    Walker(5, 9, (0.1, 0.82), (0.9, 0.82)),
    Walker(7, 11, (0.9, 0.8), (0.1, 0.8)),
    Walker(1, 5, (0.6, 0.3), (0.6, 0.95)),
    Walker(1, 11, (0.15, 0.4), (0.2, 0.45)),
]
EASTWARDS = [(0.1, 0.8), (0.9, 0.8)]


def picture(number, shade=120):
    pixels = np.full((HEIGHT, WIDTH, 3), shade, np.uint8)
    bits = (number >> np.arange(BITS)) & 1
    pixels[:16] = np.repeat(bits * 255, WIDTH // BITS)[:, None]
    for walker in WALKERS:
        for left, top, right, bottom in walker.boxes[walker.frames == number].astype(int):
            pixels[top:bottom, left:right] = WALKER_COLOUR
    return pixels


def number_of(pixels):
    height, width = pixels.shape[:2]
    columns = ((np.arange(BITS) + 0.5) * width / BITS).astype(int)
    return int((pixels[height // 30, columns, 0] > 128) @ (1 << np.arange(BITS)))


def write_video(path, codec="libx264", *, frames=range(FRAMES), shade=120, options=None):
    """Another `shade` makes another content. Key frames are 2 s apart, with B-frames between."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=FPS, options=options or _X264)
        context = stream.codec_context
        context.width, context.height, context.bit_rate = WIDTH, HEIGHT, 400_000
        context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for number in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture(number, shade))))
        container.mux(stream.encode())
    return path


def add_walkers(archive, video=None, camera="hall", started_at=None, shift=0):
    """The walkers' tracks, with their footage or without. A `shift` makes them other tracks."""
    ids = np.concatenate([np.full(len(w.frames), n) for n, w in enumerate(WALKERS, 1)])
    frames = np.concatenate([w.frames for w in WALKERS]) + 1
    boxes = np.concatenate([w.boxes for w in WALKERS])
    source = {"video": video} if video else {"size": (WIDTH, HEIGHT), "fps": FPS}
    archive.add_tracks(ids, frames, boxes + shift, camera=camera, name="walkers", **source)
    if started_at:
        with archive.store.writing() as db:
            videos.save(db, replace(videos.every(db)[-1], started_at=started_at))


def decoded(file):
    """The time and the RGB picture of each frame of a file, given by path or open."""
    with av.open(file if hasattr(file, "read") else str(file)) as container:
        return [(f.time, f.to_ndarray(format="rgb24")) for f in container.decode(video=0)]


def numbers_in(file):
    return [number_of(pixels) for _, pixels in decoded(file)]


def share_of(colour, pixels):
    """How much of a picture is about this colour."""
    return (np.abs(pixels.astype(int) - colour).max(axis=2) < 60).mean()


def add_crowd(archive):
    """Two routes without footage: 40 walks like the first walker's, and 30 like the fourth's."""
    walks = [WALKERS[0]] * 40 + [WALKERS[3]] * 30
    shifts = np.random.default_rng(0).normal(0, 2, (len(walks), 2))
    archive.add_tracks(
        np.concatenate([np.full(len(w.frames), n) for n, w in enumerate(walks)]),
        np.concatenate([w.frames + 10 * n for n, w in enumerate(walks)]),
        np.concatenate([w.boxes[:, 2:] + shift for w, shift in zip(walks, shifts, strict=True)]),
        camera="crowd",
        size=(WIDTH, HEIGHT),
    )
