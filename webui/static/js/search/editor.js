// The stage of the search view, with its tools above it.

import { places, routes } from "../core/camera-data.js";
import { h, isTyping, refill } from "../core/dom.js";
import { Signal, watch } from "../core/signal.js";
import { camera, edit, query, undo, undoable, view } from "../core/state.js";
import { button, iconButton, menu, menuItem } from "../core/widgets.js";
import { chipRow, filterChips } from "../filters/chips.js";
import { filterMenu } from "../filters/form.js";
import { drawMatchesOn } from "../matches/drawing.js";
import { playing } from "../matches/session.js";
import { Stage } from "../stage/stage.js";
import { asksSomething } from "./asking.js";
import { conditionChips } from "./conditions.js";
import { savedMenu } from "./saved.js";
import { DEFAULT_TOLERANCE, likedTrack, shapesOf } from "./shapes.js";
import { clear, lacksSecondArea, reversal, TOOLS } from "./tools.js";

const UNDERLAYS = { heat: "Heat map of movement", routes: "Common routes", none: "Nothing" };
const MOST_ROUTES_DRAWN = 12;

const tool = new Signal("path");
const underlay = new Signal("heat");

export function editor() {
  return h("section.editor", { "aria-label": "Query" }, toolbar(), chips(), stage());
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
      return menuItem(label, choose, { "aria-pressed": name === underlay.value });
    });
  return menu("eye", "Show", choices, { class: "right terse" });
}

function chips() {
  const element = chipRow();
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
  drawMatchesOn(surface, "search");
  watch([tool], (chosen) => surface.use(TOOLS[chosen]));
  watch([underlay], (chosen) => (surface.heat.hidden = chosen !== "heat"));
  watch([query, camera, places, likedTrack], (asked) => {
    surface.draw("shapes", shapesOf(asked));
  });
  watch([underlay, routes], (chosen, known) => {
    const common = chosen === "routes" && known ? known.routes.slice(0, MOST_ROUTES_DRAWN) : [];
    const shape = ({ path }) => ({ kind: "path", tone: "route", points: path });
    surface.draw("beneath", common.map(shape));
  });
  document.addEventListener("keydown", (event) => onKey(event, surface));
  return surface.element;
}

function onKey(event, surface) {
  if (view.value !== "search" || playing.value || isTyping(event)) return;
  const isCommand = event.ctrlKey || event.metaKey;
  if (isCommand && event.key === "z") undo();
  else if (!isCommand && event.key === "r") edit(reversal(query.value));
  else return;
  surface.letGo();
}
