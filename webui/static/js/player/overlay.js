// The object's box and trail at one moment.

import { svg } from "../core/dom.js";
import { clamp, rectangle } from "../stage/geometry.js";

/** `playback` is the answer of that name, and `time` is on its clock. */
export function overlay(plane, { times, boxes, seen }, time) {
  if (times.length === 0) return [];
  const passed = lastAtOrBefore(times, time);
  const box = boxAt(times, boxes, time);
  const path = boxes.map(foot);
  const trail = plane.points([...path.slice(0, passed + 1), foot(box)]);
  const isPresent = time >= times[0] - 0.001 && time <= times.at(-1) + 0.001;
  return [
    svg("polyline.ahead", { points: plane.points([foot(box), ...path.slice(passed + 1)]) }),
    svg("polyline.outline", { points: trail }),
    svg("polyline.stroke", { points: trail }),
    isPresent && object(plane, box, seen[Math.max(passed, 0)]),
  ];
}

/** The index of the last of these rising times that is not after `time`, or -1. */
export function lastAtOrBefore(times, time) {
  return times.findLastIndex((each) => each <= time + 1e-4);
}

function object(plane, box, isSeen) {
  const [left, top, right, bottom] = box;
  const [cx, cy] = plane.at(foot(box));
  if (left === right) return svg("circle.object", { cx, cy, r: 8 });
  const points = plane.points(rectangle([left, top], [right, bottom]));
  return svg("polygon.object", { points, class: !isSeen && "predicted" });
}

function boxAt(times, boxes, time) {
  const before = Math.max(lastAtOrBefore(times, time), 0);
  const after = Math.min(before + 1, times.length - 1);
  const share = clamp((time - times[before]) / (times[after] - times[before] || 1));
  return boxes[before].map((side, n) => side + (boxes[after][n] - side) * share);
}

function foot([left, , right, bottom]) {
  return [(left + right) / 2, bottom];
}
