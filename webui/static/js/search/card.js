// One match, as a card.

import { address } from "../core/api.js";
import { h, refill } from "../core/dom.js";
import { clockTime, day, duration, timeOfDay } from "../core/format.js";
import { camera, edit, query } from "../core/state.js";
import { iconButton } from "../core/widgets.js";
import { chosen, hovered, playing, setChosen, spanOf } from "./session.js";
import { forget, loadWhenSeen } from "./thumbnails.js";
import { findLike, hasSketch } from "./tools.js";

/** A card outlives a search for as long as its track is among the matches, so nothing flickers. */
export class Card {
  #image = h("img", { alt: "" });
  #caption = h("span.caption");
  #route = h("span.route.cut");
  #marks = h("div.marks");
  #tick = h("input", {
    type: "checkbox",
    onchange: ({ target }) => setChosen([this.match], target.checked),
  });

  constructor() {
    const point = () => (hovered.value = this.match);
    const leave = () => (hovered.value = null);
    const open = h(
      "button.open",
      { onclick: () => (playing.value = this.match) },
      h("span.thumbnail", {}, this.#image, this.#route),
      this.#caption,
    );
    const events = {
      onpointerenter: point,
      onpointerleave: leave,
      onfocusin: point,
      onfocusout: leave,
    };
    this.element = h("li.card", events, open, h("label.choose", {}, this.#tick), this.#marks);
  }

  show(match) {
    this.match = match;
    this.#tick.ariaLabel = `Choose track ${match.track} for export`;
    this.element.dataset.track = this.element.firstChild.dataset.key = match.track;
    this.#caption.replaceChildren(...caption(match));
    // These are half of a card's elements, and can follow once the results are on the screen.
    requestAnimationFrame(() => setTimeout(() => this.#showButtons()));
    this.#route.textContent = match.route;
    const version = (quick) =>
      address(`/tracks/${match.track}/thumbnail.jpg`, { ...spanOf(match), quick });
    loadWhenSeen(this.#image, (match.clip_url ? [true, false] : [true]).map(version));
    this.showState();
    return this.element;
  }

  showState() {
    this.#tick.checked = chosen.value.has(this.match.track);
    this.element.classList.toggle("current", playing.value?.track === this.match.track);
  }

  #showButtons() {
    const like = iconButton("similar", "More like this", () => findLike(this.match));
    refill(this.#marks, like, markButtons(this.match));
  }

  remove() {
    forget(this.#image);
    this.element.remove();
  }
}

/** Right and wrong, which teach a search by sketch. Pressing one again takes it back. */
export function markButtons({ track }) {
  const others = (field) => (query.value[field] ?? []).filter((id) => id !== track);
  const mark = (field, iconName, label) => {
    const isSet = query.value[field]?.includes(track) ?? false;
    const marked = (name) => (name === field && !isSet ? [...others(name), track] : others(name));
    const orNone = (ids) => (ids.length ? ids : null);
    const toggle = () => edit({ right: orNone(marked("right")), wrong: orNone(marked("wrong")) });
    return iconButton(iconName, label, toggle, {
      class: field,
      "aria-pressed": isSet,
      "data-key": `${field} ${track}`,
    });
  };
  if (!hasSketch(query.value)) return [];
  return [mark("right", "thumbUp", "Mark as right"), mark("wrong", "thumbDown", "Mark as wrong")];
}

function caption({ started_at: moment, start, end, video, score }) {
  const zone = camera.value.time_zone;
  const where = moment ? day(moment, zone) : video;
  return [
    h("strong", {}, moment ? timeOfDay(moment, zone) : clockTime(start)),
    h(
      "span.score",
      { title: "Score" },
      hasSketch(query.value) ? `${Math.round(score * 100)}%` : "",
    ),
    h("small.cut", { title: video }, where),
    h("small", {}, duration(end - start)),
  ];
}
