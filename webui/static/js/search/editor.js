// The stage of the search view, with its tools above it.

import { places, routes } from "../core/camera-data.js";
import { h, isTyping, refill } from "../core/dom.js";
import { Signal, watch } from "../core/signal.js";
import { camera, edit, query, undo, undoable, view } from "../core/state.js";
import { button, iconButton, menu } from "../core/widgets.js";
import { Stage } from "../stage/stage.js";
import { conditionChips } from "./conditions.js";
import { filterChips, filterMenu } from "./filters.js";
import { savedMenu } from "./saved.js";
import { asksSomething, hovered, matches, playing, results } from "./session.js";
import { DEFAULT_TOLERANCE, likedTrack, shapesOf } from "./shapes.js";
import { clear, lacksSecondArea, reversal, TOOLS } from "./tools.js";

const UNDERLAYS = { heat: "Heat map of movement", routes: "Common routes", none: "Nothing" };
const MOST_ROUTES_DRAWN = 12;
const MOST_MATCHES_DRAWN = 24;

const tool = new Signal("path");
const underlay = new Signal("heat");

export function editor() {
  const element = h("section.editor", { "aria-label": "Query" }, toolbar(), chips(), stage());
  watch([playing], (match) => (element.hidden = match !== null));
  return element;
}

function toolbar() {
  const tools = h("div.segmented.tools", { role: "group", "aria-label": "Tool" });
  const reverser = iconButton("reverse", "Reverse", () => edit(reversal(query.value)));
  const undoer = iconButton("undo", "Undo", undo);
  const clearer = iconButton("trash", "Clear", clear);

  watch([tool], (chosen) => {
    const choice = ([name, { label }]) =>
      button(name, label, () => (tool.value = name), {
        "aria-pressed": name === chosen,
        title: label,
        "data-key": name,
      });
    refill(tools, Object.entries(TOOLS).map(choice));
  });
  watch([query, undoable], (asked, earlier) => {
    reverser.disabled = Object.keys(reversal(asked)).length === 0;
    undoer.disabled = earlier.length === 0;
    clearer.disabled = !asksSomething(asked);
  });
  const menus = h("div.row.push", {}, underlayMenu(), filterMenu(), savedMenu());
  return h("div.row.wrap", {}, tools, h("div.row.edits", {}, reverser, undoer, clearer), menus);
}

function underlayMenu() {
  const choices = ({ close }) =>
    Object.entries(UNDERLAYS).map(([name, label]) => {
      const choose = () => ((underlay.value = name), close());
      return button(null, label, choose, {
        class: "plain",
        "aria-pressed": name === underlay.value,
      });
    });
  return menu("eye", "Show", choices, { class: "right terse" });
}

function chips() {
  const element = h("div.chips", { tabindex: 0, role: "group", "aria-label": "Conditions" });
  let shown = null;
  watch([query, tool], (asked, chosen) => {
    // The slider must outlive the changes that it makes while it is dragged.
    const key = JSON.stringify([{ ...asked, tolerance: null }, chosen]);
    const slider = element.querySelector("[type=range]");
    if (slider && key === shown) return (slider.value = asked.tolerance ?? DEFAULT_TOLERANCE);
    shown = key;
    refill(
      element,
      conditionChips(asked),
      filterChips(asked),
      h("p.quiet", {}, hint(asked, chosen)),
    );
  });
  return element;
}

function hint(asked, chosen) {
  if (chosen === "then" && lacksSecondArea(asked)) return "Now draw area B.";
  return asked[TOOLS[chosen].kind] || asked.like_track ? "" : TOOLS[chosen].hint;
}

function stage() {
  const surface = new Stage();
  watch([camera], (current) => current && surface.show(current));
  watch([tool], (chosen) => surface.use(TOOLS[chosen]));
  watch([underlay], (chosen) => (surface.heat.hidden = chosen !== "heat"));
  watch([query, camera, places, likedTrack], (asked) => {
    surface.draw("shapes", shapesOf(asked));
  });
  watch([underlay, routes, results], () => {
    surface.frame.classList.toggle(
      "answered",
      matches().some((match) => match.close),
    );
    surface.draw("beneath", beneath());
  });
  watch([hovered], (one) =>
    surface.draw("above", one ? [{ kind: "path", tone: "track", points: one.path }] : []),
  );
  document.addEventListener("keydown", (event) => onKey(event, surface));
  return surface.element;
}

function beneath() {
  const common = underlay.value === "routes" ? (routes.value?.routes ?? []) : [];
  const close = matches().filter((match) => match.close);
  return [
    ...common
      .slice(0, MOST_ROUTES_DRAWN)
      .map(({ path }) => ({ kind: "path", tone: "route", points: path })),
    ...close
      .slice(0, MOST_MATCHES_DRAWN)
      .map(({ path }) => ({ kind: "path", tone: "match", points: path })),
  ];
}

function onKey(event, surface) {
  if (view.value !== "search" || playing.value || isTyping(event)) return;
  const isCommand = event.ctrlKey || event.metaKey;
  if (isCommand && event.key === "z") undo();
  else if (!isCommand && event.key === "r") edit(reversal(query.value));
  else return;
  surface.letGo();
}
