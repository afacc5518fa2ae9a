// What lies over a clip: the user's drawing, and the object's box and trail.

import { fill, svg } from "../core/dom.js";
import { marks } from "../stage/marks.js";
import { Picture } from "../stage/picture.js";
import { inFrame } from "./framing.js";
import { overlay } from "./overlay.js";

export class Scene extends Picture {
  #sketch = svg("g");
  #track = svg("g.mark.track.playing");
  #shapes = [];
  #playback = null;
  #isFramed = false;

  constructor(video) {
    super(video);
    fill(this.drawing, this.#sketch, this.#track);
  }

  /** A moving camera's video shows only a part of its picture, which its `framing` says. */
  layOut({ camera, shapes }, playback, showsVideo) {
    [this.#shapes, this.#playback] = [shapes, playback];
    this.#isFramed = showsVideo && Boolean(playback?.framing);
    this.show(this.#isFramed ? playback.framing : camera);
    fill(this.#sketch, marks(this.plane, shapes));
  }

  /** `time` is on the playback's clock. */
  drawAt(time) {
    const moved = this.#isFramed ? inFrame(this.#playback, this.#shapes, time) : null;
    if (moved) fill(this.#sketch, marks(this.plane, moved.shapes));
    fill(this.#track, this.#playback && overlay(this.plane, moved?.track ?? this.#playback, time));
  }
}
