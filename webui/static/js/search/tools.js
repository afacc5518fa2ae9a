// The drawing tools: what each draws, and what that does to the query.

import { edit, go, query, view } from "../core/state.js";

const DWELL_SECONDS = 5;

export const NO_SKETCH = fieldsRemoved(
  "path like_track direction tolerance extent anywhere right wrong",
);
export const NO_AREA = fieldsRemoved("area then_area dwell_seconds");
export const NO_LINE = fieldsRemoved("line crossing");

export const TOOLS = {
  path: {
    label: "Path",
    kind: "path",
    hint: "Draw the way that something went. Or click point by point, and twice to finish.",
    onDrawn: (path) => edit({ path, like_track: null, right: null, wrong: null }),
  },
  area: {
    label: "Area",
    kind: "area",
    hint: "Drag a rectangle, or click corners, to find whatever entered it.",
    onDrawn: (area) => edit({ ...NO_AREA, area }),
  },
  line: {
    label: "Line",
    kind: "line",
    hint: "Drag a line to find whatever crossed it.",
    onDrawn: (line) => edit({ ...NO_LINE, line }),
  },
  then: {
    label: "A then B",
    kind: "area",
    hint: "Draw area A, and then area B, to find whatever went from one to the other.",
    onDrawn: (area) =>
      edit(lacksSecondArea(query.value) ? { then_area: area } : { ...NO_AREA, area }),
  },
  dwell: {
    label: "Dwell",
    kind: "area",
    hint: "Draw an area to find whatever stayed in it for a while.",
    onDrawn: (area) =>
      edit({ ...NO_AREA, area, dwell_seconds: query.value.dwell_seconds ?? DWELL_SECONDS }),
  },
};

export function lacksSecondArea({ area, then_area: second }) {
  return Boolean(area && !second);
}

/** The changes that turn the query's direction round; none if it has no direction. */
export function reversal({ path, area, then_area: second, crossing }) {
  const otherWay = { left_to_right: "right_to_left", right_to_left: "left_to_right" }[crossing];
  return {
    ...(Array.isArray(path) && { path: path.toReversed(), right: null, wrong: null }),
    ...(second && { area: second, then_area: area }),
    ...(otherWay && { crossing: otherWay }),
  };
}

export function clear() {
  go(view.value, { camera: query.value.camera });
}

export function findLike({ track }) {
  const { camera, tolerance } = query.value;
  go("search", { camera, tolerance, like_track: track });
}

export function hasSketch({ path, like_track: track }) {
  return Boolean(path || track);
}

function fieldsRemoved(names) {
  return Object.fromEntries(names.split(" ").map((name) => [name, null]));
}
