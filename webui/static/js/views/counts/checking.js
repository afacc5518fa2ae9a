// Checking a count: playing a cell's events one after another, to confirm, strike out or add them.

import { post, send } from "../../core/api.js";
import { fill, h, refill } from "../../core/dom.js";
import { formatElapsed, formatSpeed, formatTime } from "../../core/format.js";
import { inOwnWords } from "../../core/messages.js";
import { Signal, watch } from "../../core/signal.js";
import { button, openDialog, select } from "../../core/widgets.js";
import { transportControls, transportKeys } from "../../player/player.js";
import { ClipViewer } from "../../player/viewer.js";
import { classes, placeNamed, shapeOfPlace } from "../../state/camera-data.js";
import { camera } from "../../state/navigation.js";

const PAGE_SIZE = 200;
const LEAD_IN_SECONDS = 1.5;
/** A long visit is played from its start, and footage a piece at a time. */
const LONGEST_CLIP_SECONDS = 120;
const AROUND_AN_ADDITION_SECONDS = 3;
const ICONS = { right: "check", wrong: "close", added: "plus" };
const WORDS = { right: "right", wrong: "struck out", added: "added" };

/** `cell` is the body of /counts/events. Resolves when the dialog has closed. */
export async function checkCell(cell, title) {
  const review = new Review(cell);
  await review.load(0);
  const { viewer } = review;
  const problem = h("p.problem", { role: "alert" });
  // A toast would lie behind the dialog.
  const attempt = (action) => async () => {
    fill(problem);
    try {
      await action();
    } catch (error) {
      fill(problem, inOwnWords(error.message));
    }
  };
  const skip = (step) => attempt(() => review.skip(step))();
  const player = h("div.player", { tabindex: -1, autofocus: true }, viewer.element);
  player.append(transportControls(viewer, skip), actionRow(review, attempt), problem);
  const content = h("div.checking", {}, player, eventList(review));
  const commands = {
    ...transportKeys(viewer),
    ArrowUp: () => review.skip(-1),
    ArrowDown: () => review.skip(1),
    r: () => review.mark("right"),
    x: () => review.mark("wrong"),
  };
  content.addEventListener("keydown", (event) => {
    const isOnControl = event.target.matches(event.key === " " ? "button, select" : "input, select");
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
    if (isOnControl || !isPlain || !(event.key in commands)) return;
    event.preventDefault();
    attempt(commands[event.key])();
  });
  const closed = openDialog({ title: `Check: ${title}`, content, wide: true });
  review.start();
  await closed;
  viewer.close();
}

/** A page of a cell's events, and what is being played: one of them, or a piece of the footage. */
class Review {
  viewer = new ClipViewer();
  /** The answer of /counts/events, with its `offset`. */
  page = new Signal();
  /** `{ event }` or `{ piece }`: an index into the page's events, or into `pieces`. */
  shown = new Signal({});
  #cell;
  #row;
  #isSaving = false;

  constructor(cell) {
    const { line, crossing, area, trip } = (this.#cell = cell);
    this.#row = { line, crossing, area, trip };
  }

  get event() {
    return this.page.value.events[this.shown.value.event];
  }

  get pieces() {
    return this.page.value.footage.filter((span) => span.has_footage).flatMap(piecesOf);
  }

  /** What a person saw has both its ends, so nothing is added to a row of incomplete tracks. */
  get takesAdditions() {
    const { trip } = this.#row;
    return !trip || Boolean(trip.origin && trip.destination && !trip.inferred);
  }

  get className() {
    return this.#cell.classes?.[0];
  }

  async load(offset = this.page.value.offset) {
    const answer = await post("/counts/events", { ...this.#cell, offset, limit: PAGE_SIZE });
    this.page.value = { ...answer, offset };
  }

  /** Begins with the first event that has not been checked, or else with the footage. */
  start() {
    const { events } = this.page.value;
    this.shown.value = {};
    if (events.length === 0) return this.watch(0);
    this.play(Math.max(events.findIndex(({ verdict }) => !verdict), 0));
  }

  play(index) {
    const event = this.page.value.events[index];
    if (!event) return;
    const { track, track_start: start, track_end: end } = event;
    if (track === null) {
      const [from, to] = [-1, 1].map((side) => event.start + side * AROUND_AN_ADDITION_SECONDS);
      this.#open(`/videos/${event.video_id}`, { start: from, end: to }, event.has_footage);
    } else {
      const span = { start, end: Math.min(end, start + LONGEST_CLIP_SECONDS) };
      this.#open(`/tracks/${track}`, { ...span, lead_in: LEAD_IN_SECONDS }, event.has_footage);
    }
    this.shown.value = { event: index };
  }

  watch(index) {
    const piece = this.pieces[index];
    if (!piece) return;
    this.#open(`/videos/${piece.video_id}`, { start: piece.start, end: piece.end }, true);
    this.shown.value = { piece: index };
  }

  async skip(step) {
    const [{ event, piece }, { offset, listed }] = [this.shown.value, this.page.value];
    if (piece !== undefined) return this.watch(piece + step);
    const next = offset + event + step;
    if (!(next >= 0 && next < listed)) return;
    if (next - (next % PAGE_SIZE) !== offset) await this.load(next - (next % PAGE_SIZE));
    this.play(next % PAGE_SIZE);
  }

  async mark(verdict) {
    if (!this.event?.track) return;
    const { track, track_start } = this.event;
    await this.#save(async () => {
      await post("/checks", { ...this.#row, track, track_start, verdict });
      await this.load();
      await this.skip(1);
    });
  }

  takeBack() {
    const { check, track } = this.event;
    return this.#save(async () => {
      await send("DELETE", `/checks/${check}`);
      await this.load();
      if (track === null) this.start();
    });
  }

  /** Counts one more at the moment that is on show. */
  add(className) {
    const [time, { parts }] = [this.viewer.time.value, this.viewer.playback.value];
    const part = parts.findLast(({ offset }) => offset <= time) ?? parts[0];
    const start = Number(Math.max(time - part.offset, 0).toFixed(3));
    return this.#save(async () => {
      const missed = { ...this.#row, video: part.video_id, start, class_name: className };
      const [{ id }, before] = [await post("/checks/missed", missed), this.event];
      await this.load();
      const { events, listed } = this.page.value;
      const isSame = ({ track, start }) => track === before.track && start === before.start;
      if (before) this.shown.value = { event: Math.max(events.findIndex(isSame), 0) };
      if (listed <= PAGE_SIZE && !events.some(({ check }) => check === id)) {
        await send("DELETE", `/checks/${id}`);
        throw new Error("this moment is outside the interval or the filters, so it was not added");
      }
    });
  }

  /** A key that is pressed twice must not judge an event that has not been seen. */
  async #save(change) {
    if (this.#isSaving) return;
    this.#isSaving = true;
    await change().finally(() => (this.#isSaving = false));
  }

  #open(path, span, hasFootage) {
    const { line, area, trip } = this.#row;
    const named = [line, area, trip?.origin, trip?.destination].map(placeNamed).filter(Boolean);
    this.viewer.open({ camera: camera.value, path, span, hasFootage, shapes: named.map(shapeOfPlace) });
  }
}

function piecesOf({ video_id, start, end }) {
  return Array.from({ length: Math.ceil((end - start) / LONGEST_CLIP_SECONDS) }, (_, n) => ({
    video_id,
    start: start + n * LONGEST_CLIP_SECONDS,
    end: Math.min(start + (n + 1) * LONGEST_CLIP_SECONDS, end),
  }));
}

function actionRow(review, attempt) {
  const element = h("div.row.wrap");
  const names = (classes.value?.classes ?? []).map(({ name }) => name);
  const classChoice = select([["", "No class"], ...names], review.className, {
    "aria-label": "Class of the one to add",
    hidden: names.length === 0,
  });
  watch([review.page, review.shown, review.viewer.playback], (_, { piece }, playback) => {
    const action = (iconName, label, work, isPossible, title) =>
      button(iconName, label, attempt(work), { disabled: !isPossible, "data-key": label, title });
    const { track, check } = review.event ?? {};
    const hadFocus = element.contains(document.activeElement);
    refill(
      element,
      action("check", "Right", () => review.mark("right"), track, "Right, and go on (R)"),
      action("close", "Strike out", () => review.mark("wrong"), track, "Strike out, and go on (X)"),
      check && action("undo", "Take back", () => review.takeBack(), true),
      h("span.push"),
      review.pieces.length > 0 &&
        action("eye", "Watch all the footage", () => review.watch(0), piece === undefined),
      review.takesAdditions && [
        classChoice,
        action("plus", "Add one here", () => review.add(classChoice.value || null), playback),
      ],
    );
    if (hadFocus && !element.contains(document.activeElement)) element.parentElement.focus();
  });
  return element;
}

function eventList(review) {
  const [heading, list] = [h("p.quiet", { role: "status" }), h("ol", { "aria-label": "Events" })];
  const item = (event, n) => {
    const { started_at: moment, start, class_name: className, speed_kmh: kmh, verdict } = event;
    const when = moment ? formatTime(moment, camera.value.time_zone) : formatElapsed(start);
    const text = [when, className, kmh !== null && formatSpeed(kmh)].filter(Boolean).join(" · ");
    const choice = button(ICONS[verdict], text, () => review.play(n), {
      class: "plain",
      "aria-label": verdict && `${text}, ${WORDS[verdict]}`,
      "aria-current": n === review.shown.value.event || null,
      "data-key": `event ${n}`,
    });
    return h("li", { class: verdict }, choice);
  };
  watch([review.page, review.shown], ({ events, listed, offset }, { event, piece }) => {
    if (piece !== undefined) fill(heading, `Footage, piece ${piece + 1} of ${review.pieces.length}`);
    else if (listed === 0) fill(heading, "Nothing was counted here");
    else fill(heading, `${offset + event + 1} of ${listed.toLocaleString("en")}`);
    refill(list, events.map(item));
    list.children[event]?.scrollIntoView({ block: "nearest" });
  });
  return h("div", {}, heading, list);
}
