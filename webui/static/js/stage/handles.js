// The points by which a finished shape is changed.

import { svg } from "../core/dom.js";
import { tidy } from "./geometry.js";
import { FEWEST_POINTS } from "./pen.js";

export const ARROW_KEYS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const MOST_HANDLES = 60;

export function nudged([x, y], { key, shiftKey }) {
  const step = shiftKey ? 0.1 : 0.02;
  return tidy([x + ARROW_KEYS[key][0] * step, y + ARROW_KEYS[key][1] * step]);
}

/** `grab(event, move)` hands a press to the stage, which follows the pointer while these are redrawn. */
export function handles(plane, { kind, points, onEdit }, shapeNumber, grab) {
  if (points.length > MOST_HANDLES) return [];
  return points.map((point, index) => {
    const move = (to, isFinished) => onEdit(points.with(index, to), isFinished);
    const remove = () =>
      points.length > FEWEST_POINTS[kind] && onEdit(points.toSpliced(index, 1), true);
    const onkeydown = (event) => {
      if (event.key in ARROW_KEYS) move(nudged(point, event), true);
      else if (event.key === "Delete" || event.key === "Backspace") remove();
      else return;
      event.preventDefault();
    };
    const attributes = {
      class: kind === "path" && index === points.length - 1 && "tip",
      transform: `translate(${plane.at(point)})`,
      tabindex: 0,
      role: "button",
      "aria-label": `Point ${index + 1} of the ${kind}`,
      "data-key": `${shapeNumber} ${index}`,
      onpointerdown: (event) => grab(event, move),
      ondblclick: remove,
      onkeydown,
    };
    return svg(
      "g.handle",
      attributes,
      svg("circle.reach", { r: 14 }),
      svg("circle.dot", { r: 4.5 }),
    );
  });
}
