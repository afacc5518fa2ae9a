// What the views share. The view and the query live in the address, so that a link or the back
// button restores them.

import { get } from "./api.js";
import { Signal } from "./signal.js";
import { toast } from "./widgets.js";

const VIEWS = ["search", "unusual", "counts", "classes", "library"];

/** The answer of /status. */
export const status = new Signal();
/** The camera in view, as /status lists it, or null in an empty archive. */
export const camera = new Signal();
export const view = new Signal();
/** The body of the current search. */
export const query = new Signal({});
/** Earlier queries, latest last. */
export const undoable = new Signal([]);

let settled = {};

export async function start() {
  status.value = await get("/status");
  addEventListener("popstate", readAddress);
  readAddress();
}

/** Load the archive's state again, keeping to the same camera even if it was renamed. */
export async function refreshStatus() {
  status.value = await get("/status");
  const same = status.value.cameras.find(({ id }) => id === camera.value?.id);
  settle(same ? { ...query.value, camera: same.name } : {});
  // Someone who has only been waiting for the first tracks is taken to them.
  if (location.hash) history.replaceState(history.state, "", addressOf(view.value, settled));
  else view.value = homeView();
}

/** Show changes while they are being made, as during a drag. Null or [] removes a field. */
export function preview(changes) {
  query.value = withoutEmpty({ ...query.value, ...changes });
}

/** Change the query, as one step of undo and of the browser's history. */
export function edit(changes) {
  go(view.value, { ...query.value, ...changes });
}

export function go(nextView, nextQuery = query.value) {
  const before = settled;
  settle(withoutEmpty(nextQuery));
  if (JSON.stringify(before) !== JSON.stringify(settled)) {
    undoable.value = [...undoable.value, before];
  }
  view.value = nextView;
  writeAddress();
}

export function undo() {
  if (undoable.value.length === 0) return;
  settle(undoable.value.at(-1));
  undoable.value = undoable.value.slice(0, -1);
  writeAddress();
}

export function cameraNamed(name) {
  return status.value.cameras.find((each) => each.name === name);
}

export function addressOf(viewName, fields) {
  const pairs = Object.entries(withoutEmpty(fields)).map(
    ([name, value]) => `${name}=${encoded(value)}`,
  );
  return `#/${viewName}?${pairs.join("&")}`;
}

/** A query that names no camera gets the first. What was drawn for another is not put on that. */
function settle(fields) {
  const shown = cameraNamed(fields.camera) ?? status.value.cameras[0] ?? null;
  const isKnown = (fields.camera ?? shown?.name) === shown?.name;
  if (!isKnown) toast(`This archive has no camera "${fields.camera}". Was it renamed?`, "error");
  settled = shown ? { camera: shown.name, ...(isKnown && fields) } : {};
  camera.value = shown;
  query.value = settled;
}

function writeAddress() {
  const next = addressOf(view.value, settled);
  if (next === location.hash) return;
  if (isOnDetour()) history.replaceState(null, "", next);
  else history.pushState(null, "", next);
}

/** Add a step to the history that has no address of its own, for the back button to undo. */
export function beginDetour() {
  if (!isOnDetour()) history.pushState({ isDetour: true }, "");
}

export function isOnDetour() {
  return history.state?.isDetour === true;
}

function readAddress() {
  const [, named, fields] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash);
  settle(withoutEmpty(Object.fromEntries([...new URLSearchParams(fields)].map(decoded))));
  view.value = VIEWS.includes(named) ? named : homeView();
}

function homeView() {
  return camera.value ? "search" : "library";
}

function encoded(value) {
  return encodeURIComponent(JSON.stringify(value)).replace(/%(2C|3A|5B|5D)/g, decodeURIComponent);
}

function decoded([name, text]) {
  try {
    return [name, JSON.parse(text)];
  } catch {
    return [name, text]; // Typed without its quotes, as in camera=lobby.
  }
}

function withoutEmpty(fields) {
  const isSet = (value) => value != null && !(Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value)));
}
