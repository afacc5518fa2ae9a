// What the screen is asked to show: { camera, path, span, hasFootage, shapes }. The clip of a
// match also has the `match`, and the `extent` of its track that is to be played.

import { camera, cameraNamed, query, view } from "../core/state.js";
import { spanOf } from "../matches/session.js";
import { shapesOf } from "../search/shapes.js";

const LEAD_IN_SECONDS = 1.5;
const MORE_LEAD_IN_SECONDS = 5;
const LONGEST_LEAD_IN_SECONDS = 60;
// A browser buffers only so much, so a longer extent is played in parts.
const LONGEST_PART_SECONDS = 240;
const AROUND_A_SIGHTING_SECONDS = { before: 2, after: 20 };

export function clipOf(match, extent = spanOf(match), start = extent.start) {
  const end = Math.min(extent.end, start + LONGEST_PART_SECONDS);
  const faint = ({ kind, points, way }) => ({ kind, points, way, tone: "faint" });
  return {
    match,
    extent,
    camera: camera.value,
    path: `/tracks/${match.track}`,
    span: { start, end, lead_in: LEAD_IN_SECONDS },
    hasFootage: match.clip_url !== null,
    shapes: view.value === "search" ? shapesOf(query.value).map(faint) : [],
  };
}

export function clipOfSighting({ camera: name, video_id: id, seconds }) {
  const { before, after } = AROUND_A_SIGHTING_SECONDS;
  const span = { start: Math.max(seconds - before, 0), end: seconds + after };
  return { camera: cameraNamed(name), path: `/videos/${id}`, span, hasFootage: true, shapes: [] };
}

/** Null where there is nothing earlier to show. */
export function withMoreLeadIn(clip) {
  const { start, lead_in: leadIn } = clip.span;
  if (leadIn >= Math.min(start, LONGEST_LEAD_IN_SECONDS)) return null;
  return { ...clip, span: { ...clip.span, lead_in: leadIn + MORE_LEAD_IN_SECONDS } };
}

/** Null after the last. */
export function nextPart({ match, extent, span }) {
  return span.end < extent.end ? clipOf(match, extent, span.end) : null;
}
