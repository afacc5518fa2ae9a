// One match, as a card.

import { classOf, coloursOf } from "../classes/looks.js";
import { address } from "../core/api.js";
import { fill, h, refill } from "../core/dom.js";
import { clockTime, day, duration, timeOfDay, wholePercent } from "../core/format.js";
import { camera } from "../core/state.js";
import { iconButton } from "../core/widgets.js";
import { markButtons } from "../search/marking.js";
import { findLike } from "../search/tools.js";
import { chosen, playing, pointingAt, setChosen, spanOf } from "./session.js";
import { forget, loadWhenSeen } from "./thumbnails.js";

/** A card outlives a search for as long as its track is among the matches, so nothing flickers. */
export class Card {
  #image = h("img", { alt: "" });
  #caption = h("span.caption");
  #route = h("span.route.cut");
  #marks = h("div.marks");
  #details = h("div.details");
  #tick = h("input", {
    type: "checkbox",
    onchange: ({ target }) => setChosen([this.match], target.checked),
  });

  constructor() {
    const open = h(
      "button.open",
      { onclick: () => (playing.value = this.match) },
      h("span.thumbnail", {}, this.#image, this.#route),
      this.#caption,
    );
    const parts = [open, h("label.choose", {}, this.#tick), this.#marks, this.#details];
    this.element = h(
      "li.card",
      pointingAt(() => this.match),
      parts,
    );
  }

  show(match, mode) {
    this.match = match;
    this.#tick.ariaLabel = `Choose track ${match.track} for export`;
    this.element.dataset.track = this.element.firstChild.dataset.key = match.track;
    fill(this.#caption, caption(match, mode.isScored()));
    refill(this.#details, mode.details?.(match));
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

function caption(match, isScored) {
  const { started_at: moment, start, end, video, score } = match;
  const zone = camera.value.time_zone;
  const when = h("span", {}, moment ? timeOfDay(moment, zone) : clockTime(start));
  return [
    h("strong.looks", {}, when, coloursOf(match)),
    h("span.score", { title: "Score" }, isScored && wholePercent(score)),
    h("small.cut", { title: video }, moment ? day(moment, zone) : video),
    h("small", {}, duration(end - start)),
    classOf(match),
  ];
}
