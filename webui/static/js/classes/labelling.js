// Saying what a track is: with a button for each class, or with that button's number.

import { send } from "../core/api.js";
import { classes } from "../core/camera-data.js";
import { askForName } from "../core/dialog.js";
import { h, onShortcut } from "../core/dom.js";
import { refreshStatus, view } from "../core/state.js";
import { button, reporting, toast } from "../core/widgets.js";
import { matches, neighbourOf, playing } from "../matches/session.js";

const MOST_KEYS = 9;

/** In the order in which they were first seen, so that a new class changes no number. */
let numbered = [];

classes.onChange((answer) => {
  const names = answer?.classes.map(({ name }) => name) ?? [];
  numbered = [...new Set([...numbered, ...names])].filter((name) => names.includes(name));
});

/** The key that labels with a class, or null. */
export function keyOf(name) {
  const key = numbered.indexOf(name) + 1;
  return key <= MOST_KEYS ? key : null;
}

/** `onChosen` is called once the user has chosen, without waiting for the server. */
export function labelButtons(match, onChosen = () => {}) {
  const own = match.class_source === "label" ? match.class_name : null;
  const ofClass = (name) => {
    const toggle = () => (onChosen(), label(match, name === own ? null : name));
    const attributes = { "aria-pressed": name === own, "data-key": `${match.track} is ${name}` };
    return button(null, [h("kbd", {}, keyOf(name)), " ", name], toggle, attributes);
  };
  const submit = (name) => label(match, name).then(onChosen);
  const ask = () => askForName("What is this?", "", submit, "Such as person or van.");
  const text = numbered.length ? "Other…" : "Label…";
  const other = button(null, text, ask, { "data-key": `${match.track} is` });
  return [numbered.slice(0, MOST_KEYS).map(ofClass), other];
}

/** A number labels the match that is playing or whose card has the focus, and goes on to the next. */
export function enableLabelKeys() {
  const onKey = async ({ key, target }) => {
    const name = numbered[key - 1];
    const focused = Number(target.closest(".card")?.dataset.track);
    const match = playing.value ?? matches().find(({ track }) => track === focused);
    if (!name || !match) return;
    await moveOnFrom(match);
    await label(match, name);
  };
  onShortcut((event) => reporting(() => onKey(event))());
}

export async function moveOnFrom(match) {
  const next = await neighbourOf(match, 1);
  if (next && playing.value) playing.value = next;
  else if (next) document.querySelector(`.card[data-track="${next.track}"] .open`).focus();
}

/** A name of null takes the label back. */
async function label({ track }, name) {
  const path = `/tracks/${track}/label`;
  await (name === null ? send("DELETE", path) : send("PUT", path, { class_name: name }));
  // The view of classes shows the label on the card and in its table.
  if (view.value !== "classes") toast(name ? `Labelled as ${name}.` : "The label is removed.");
  await refreshStatus();
}
