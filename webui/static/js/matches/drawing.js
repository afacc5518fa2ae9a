// The close matches on the camera's picture, and the one that is pointed at above them.

import { watch } from "../core/signal.js";
import { camera, view } from "../core/state.js";
import { hovered, matches, results } from "./session.js";

const MOST_DRAWN = 24;

export function drawMatchesOn(diagram, viewName) {
  const draw = (layer, tone, things) => {
    const shape = ({ path }) => ({ kind: "path", tone, points: path });
    diagram.draw(layer, view.value === viewName ? things.map(shape) : []);
  };
  watch([camera], (current) => current && diagram.show(current));
  watch([results], () => {
    const close = matches().filter((match) => match.close);
    draw("matches", "match", close.slice(0, MOST_DRAWN));
  });
  watch([hovered], (one) => draw("above", "track", one ? [one] : []));
}
