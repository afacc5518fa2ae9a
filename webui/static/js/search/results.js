// The side panel: the matches, with close ones apart from the nearest others.

import { fill, h, refill } from "../core/dom.js";
import { counted, duration, sentence } from "../core/format.js";
import { watch } from "../core/signal.js";
import { camera, go } from "../core/state.js";
import { button, notice } from "../core/widgets.js";
import { Card } from "./card.js";
import { exportMenu } from "./export.js";
import { routeList } from "./routes.js";
import {
  chosen,
  closeTotal,
  hasMore,
  isSearching,
  matches,
  playing,
  results,
  showMore,
  tally,
} from "./session.js";
import { clear, hasSketch } from "./tools.js";

export function resultsPanel() {
  const title = h("h2", { "aria-live": "polite" });
  const basis = h("small");
  const exporter = exportMenu();
  const header = h("header", {}, h("div.row", {}, h("div", {}, title, basis), exporter));
  const [close, others] = [
    h("ul.cards.close", { "aria-label": "Close matches" }),
    h("ul.cards.others", { "aria-label": "Nearest others" }),
  ];
  const divider = h("h3.divider", {}, "Nearest others, beyond the tolerance");
  const more = button(null, "Show more", showMore);
  const message = h("div");
  const common = routeList();
  const body = h("div.scroll", {}, message, common, close, divider, others, more);
  const panel = h("aside.side", { "aria-label": "Results" }, header, body);
  const cards = new Map();

  watch([results], (shown) => {
    showCards(cards, close, others);
    if (!shown?.isLonger) body.scrollTop = 0;
    [common.hidden, exporter.hidden] = [shown !== null, !shown?.answer];
    [close.hidden, divider.hidden, more.hidden] = [
      !close.firstChild,
      !others.firstChild,
      !hasMore(),
    ];
  });
  watch([results, camera, tally, isSearching], (shown, current) => {
    if (!current) return;
    panel.style.setProperty("--aspect", current.width / current.height);
    fill(title, headline(shown, current));
    fill(
      basis,
      shown?.answer
        ? basisOf(shown.answer)
        : `${counted(current.videos, "video")}, ${duration(current.hours * 3600)}`,
    );
    message.hidden = !fill(message, advice(shown, current)).firstChild;
  });
  watch([chosen, playing], (_, match) => {
    for (const card of cards.values()) card.showState();
    cards.get(match?.track)?.element.scrollIntoView({ block: "nearest" });
  });
  watch([isSearching], (isBusy) => (body.ariaBusy = isBusy));
  return panel;
}

function showCards(cards, close, others) {
  const tracks = new Set(matches().map(({ track }) => track));
  for (const [track, card] of cards) if (!tracks.has(track) && cards.delete(track)) card.remove();
  for (const track of tracks) if (!cards.has(track)) cards.set(track, new Card());
  const elements = (isClose) =>
    matches()
      .filter((match) => match.close === isClose)
      .map((match) => cards.get(match.track).show(match));
  refill(close, elements(true));
  refill(others, elements(false));
}

/** A number, and above all "nobody", is given only once every track has been considered. */
function headline(shown, current) {
  if (!shown) return isSearching.value ? "Searching…" : counted(current.tracks, "track");
  if (shown.problem) return "No search";
  const total = closeTotal();
  if (total === null) return "Best matches";
  if (!hasSketch(shown.asked)) return total ? counted(total, "match", "matches") : "No match";
  return total ? counted(total, "close match", "close matches") : "Nobody went this way";
}

function basisOf({ searched, route }) {
  const { hours, videos_failed: failed } = searched;
  const unread = () =>
    h("button.link", { onclick: () => go("library") }, `${counted(failed, "video")} unreadable`);
  return [
    `in ${duration(hours * 3600)} of footage`,
    route && ` · on ${route}`,
    failed > 0 && [" · ", unread()],
  ];
}

function advice(shown, current) {
  if (shown?.problem) {
    return notice(
      "alert",
      "This cannot be searched",
      sentence(shown.problem),
      button(null, "Start again", clear),
    );
  }
  if (current.tracks === 0) {
    const library = button("folder", "Open the library", () => go("library"));
    return notice(
      "camera",
      "Nothing moved in this footage",
      "Add more, or check the areas to ignore.",
      library,
    );
  }
  if (!shown)
    return notice(
      "path",
      "Draw on the picture",
      "Trace the way that someone went, and get the clips in which they did.",
    );
  if (closeTotal() !== 0) return null;
  if (matches().length === 0)
    return notice(
      "search",
      "Nothing fits",
      "Remove a condition, or draw where the heat map shows movement.",
    );
  return h(
    "p.quiet",
    {},
    "No track keeps within the corridor. Widen the tolerance, or try either way.",
  );
}
