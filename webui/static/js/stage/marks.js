// How paths, areas and lines look on a picture.
//
// A shape is { kind, points } and optionally: `label`; `tone`, a CSS class; `corridor`, a path's
// tolerance in picture diagonals; `way`, 1 or -1 for one direction and 0 for either; and `onEdit`,
// which gives it handles.

import { svg } from "../core/dom.js";
import { centre, DIAGONAL } from "./geometry.js";

const ARROWHEAD = "M-9-9L11 0-9 9-5 0z";
const CROSSING_ARROW = "M0-2H20V-8L34 0 20 8V2H0z";

const DRAWERS = { path: pathMarks, area: areaMarks, line: lineMarks };

export function marks(plane, shapes) {
  return shapes.map((shape) => mark(plane, shape));
}

export function mark(plane, shape) {
  const parts = DRAWERS[shape.kind](plane, shape);
  return svg(
    `g.mark.${shape.kind}`,
    { class: shape.tone },
    parts,
    shape.label && label(plane, shape),
  );
}

function pathMarks(plane, { points, corridor, way = 1 }) {
  const line = plane.points(points);
  return [
    corridor && svg("polyline.corridor", { points: line, "stroke-width": 2 * corridor * DIAGONAL }),
    outlined("polyline", line),
    points.length > 1 && arrowhead(plane, points),
    way === 0 && arrowhead(plane, points.toReversed()),
  ];
}

function areaMarks(plane, { points }) {
  return outlined("polygon", plane.points(points));
}

/** Way 1 crosses from the left of someone who walks along the line to their right. */
function lineMarks(plane, { points, way = 0 }) {
  const across = (side) => `${plane.facing(centre(points), points)} rotate(${side * 90})`;
  const arrow = (side) => svg("path.arrow", { d: CROSSING_ARROW, transform: across(side) });
  const sides = points.length < 2 ? [] : way === 0 ? [1, -1] : [way];
  return [outlined("polyline", plane.points(points)), sides.map(arrow)];
}

function outlined(tag, points) {
  return [svg(`${tag}.outline`, { points }), svg(`${tag}.stroke`, { points })];
}

function arrowhead(plane, points) {
  const transform = plane.facing(points.at(-1), plane.lastStep(points));
  return svg("path.arrow", { d: ARROWHEAD, transform });
}

function label(plane, { kind, points, label: text }) {
  const place = { area: centre(points), line: points[0], path: points[points.length >> 1] }[kind];
  const [x, y] = plane.at(place);
  const anchor = x < 80 ? "start" : x > plane.width - 80 ? "end" : "middle";
  const above = kind === "area" ? 0 : y < 30 ? -20 : 18;
  return svg("text", { x, y: y - above, "text-anchor": anchor }, text);
}
