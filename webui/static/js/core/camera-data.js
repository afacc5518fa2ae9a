// The routes, classes and saved places of the camera in view.

import { get } from "./api.js";
import { latestOnly, Signal, watch } from "./signal.js";
import { camera } from "./state.js";
import { reporting } from "./widgets.js";

/** The answer of /routes, or null until it has come. */
export const routes = new Signal();
/** The answer of /classes, likewise. */
export const classes = new Signal();
export const places = new Signal([]);

const reloadRoutes = loader(routes, "routes");
const reloadClasses = loader(classes, "classes");
export const reloadPlaces = loader(places, "places");

export function followCamera() {
  let shownId = null;
  watch([camera], (current) => {
    if (current?.id !== shownId) [routes.value, classes.value, places.value] = [null, null, []];
    shownId = current?.id;
    reloadRoutes();
    reloadClasses();
    reloadPlaces();
  });
}

/** How a saved place is drawn. */
export function shapeOfPlace({ name, line, area, permitted }) {
  return { kind: line ? "line" : "area", points: line ?? area, label: name, way: wayOf(permitted) };
}

export function wayOf(crossing) {
  return { left_to_right: 1, right_to_left: -1 }[crossing] ?? 0;
}

function loader(signal, name) {
  const load = async (_, isStale) => {
    const answer = camera.value && (await get(`/cameras/${camera.value.id}/${name}`));
    if (answer && !isStale()) signal.value = answer;
  };
  return reporting(latestOnly(load));
}
