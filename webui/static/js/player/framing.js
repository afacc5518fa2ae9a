// Taking what is drawn on a moving camera's picture to the frame that is on show.

import { lastAtOrBefore } from "./overlay.js";

// What lies behind the camera is put far outside the frame, on its own side.
const LEAST_DEPTH = 0.001;

/** A clip's boxes and shapes in fractions of its frame at `time`. */
export function inFrame(playback, shapes, time) {
  const m = playback.framing.transforms[Math.max(lastAtOrBefore(playback.frame_times, time), 0)];
  const move = ([x, y]) => {
    const depth = Math.max(m[6] * x + m[7] * y + m[8], LEAST_DEPTH);
    return [(m[0] * x + m[1] * y + m[2]) / depth, (m[3] * x + m[4] * y + m[5]) / depth];
  };
  const moveBox = ([left, top, right, bottom]) => [
    move([left, bottom])[0],
    move([(left + right) / 2, top])[1],
    move([right, bottom])[0],
    move([(left + right) / 2, bottom])[1],
  ];
  return {
    track: { ...playback, boxes: playback.boxes.map(moveBox) },
    shapes: shapes.map((shape) => ({ ...shape, points: shape.points.map(move) })),
  };
}
