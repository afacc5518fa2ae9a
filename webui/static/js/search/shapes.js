// The shapes on the stage that stand for a query.

import { get } from "../core/api.js";
import { places, shapeOfPlace, wayOf } from "../core/camera-data.js";
import { Signal, watch } from "../core/signal.js";
import { edit, preview, query } from "../core/state.js";

export const DEFAULT_TOLERANCE = 0.04;

/** The answer of /tracks for the query's `like_track`. */
export const likedTrack = new Signal();

export function followLikedTrack() {
  watch([query], async ({ like_track: id }) => {
    // A track that is gone is reported by the search itself.
    if (id && id !== likedTrack.value?.id) {
      likedTrack.value = await get(`/tracks/${id}`).catch(() => null);
    }
  });
}

export function shapesOf(asked) {
  const { trip, dwell_seconds: dwell } = asked;
  const areaLabel = [asked.then_area && "A", dwell !== undefined && `${dwell} s`]
    .filter(Boolean)
    .join(" · ");
  return [
    figure(asked, "area", { kind: "area", label: areaLabel }),
    figure(asked, "then_area", { kind: "area", label: "B" }),
    lineOf(asked),
    ...[trip?.origin, trip?.destination].map(saved),
    sketchOf(asked),
  ].filter(Boolean);
}

function sketchOf(asked) {
  const look = {
    kind: "path",
    corridor: asked.tolerance ?? DEFAULT_TOLERANCE,
    way: asked.direction === "either" ? 0 : 1,
  };
  if (!asked.like_track) return figure(asked, "path", look);
  return asked.like_track === likedTrack.value?.id && { ...look, points: likedTrack.value.path };
}

function lineOf(asked) {
  const shape = figure(asked, "line", { kind: "line" });
  return (
    shape && { ...shape, way: asked.crossing === "wrong_way" ? -shape.way : wayOf(asked.crossing) }
  );
}

/** A field is points, which can be dragged, or the name of a saved place. */
function figure(asked, field, look) {
  const points = asked[field];
  if (!isPoints(points)) return saved(points);
  const onEdit = (moved, isFinished) => (isFinished ? edit : preview)({ [field]: moved });
  return { ...look, points, onEdit };
}

function saved(name) {
  const place = places.value.find((each) => each.name === name);
  return place && shapeOfPlace(place);
}

/** A query can come from an edited address, and must not break the stage. */
function isPoints(value) {
  return Array.isArray(value) && value.length > 1 && value.every(Array.isArray);
}
