// The shape being drawn: in one stroke, or point by point. It knows nothing of input devices.

import { rectangle } from "./geometry.js";

export const FEWEST_POINTS = { path: 2, line: 2, area: 3 };

// In drawing units: how near two points are to count as one, and how far a stroke is smoothed.
const SAME_POINT = 12;
const STROKE_SLACK = 3.5;

export class Pen {
  /** The points so far; empty when no shape is open. */
  points = [];
  #stroke = [];

  /** `onDrawn(points, isFinished)` is called for each finished shape, and as a path grows. */
  constructor(kind, plane, onDrawn) {
    Object.assign(this, { kind, plane, onDrawn });
  }

  get isStroking() {
    return this.#stroke.length > 0;
  }

  /** A click. One on the last point, or on an area's first, finishes the shape. */
  place(point) {
    const ends = [this.points.at(-1), this.kind === "area" && this.points[0]].filter(Boolean);
    if (ends.some((end) => this.plane.distance(end, point) < SAME_POINT)) {
      if (this.#isEnough) this.finish();
      return;
    }
    this.points = [...this.points, point];
    if (this.kind === "line" && this.#isEnough) this.finish();
    else if (this.kind === "path" && this.#isEnough) this.onDrawn(this.points, false);
  }

  takeBack() {
    this.points = this.points.slice(0, -1);
    if (this.kind === "path" && this.#isEnough) this.onDrawn(this.points, false);
  }

  /** A drag from `start`: freehand for a path, straight for a line, a rectangle for an area. */
  drag(start, point) {
    if (!this.isStroking) this.#stroke = [start];
    this.#stroke.push(point);
    this.points = { path: this.#stroke, line: [start, point], area: rectangle(start, point) }[
      this.kind
    ];
  }

  lift() {
    if (this.kind === "path") this.points = this.plane.simplified(this.points, STROKE_SLACK);
    this.finish();
  }

  finish() {
    const finished = this.#isEnough && this.points;
    this.cancel();
    if (finished) this.onDrawn(finished, true);
  }

  cancel() {
    this.points = [];
    this.#stroke = [];
  }

  get #isEnough() {
    return new Set(this.points.map(String)).size >= FEWEST_POINTS[this.kind];
  }
}
