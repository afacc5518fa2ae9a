// The side panel: the matches, with close ones apart from the nearest others.

import { fill, h, refill } from "../core/dom.js";
import { watch } from "../core/signal.js";
import { camera } from "../core/state.js";
import { button } from "../core/widgets.js";
import { Card } from "./card.js";
import { exportMenu } from "./export.js";
import { routeList } from "./routes.js";
import {
  chosen,
  hasMore,
  isSearching,
  matches,
  playing,
  results,
  showMore,
  tally,
} from "./session.js";
import { advice, basis, headline } from "./summary.js";

export function resultsPanel() {
  const title = h("h2", { "aria-live": "polite" });
  const subtitle = h("small");
  const message = h("div");
  const exporter = exportMenu();
  const routes = routeList();
  const header = h("header", {}, h("div.row", {}, h("div", {}, title, subtitle), exporter));
  const body = h("div.scroll", {}, message, routes, cardLists());

  watch([results], (shown) => {
    if (!shown?.isLonger) body.scrollTop = 0;
    routes.hidden = shown !== null;
    exporter.hidden = !shown?.answer;
  });
  watch([results, camera, tally, isSearching], (shown, current) => {
    if (!current) return;
    fill(title, headline(shown, current));
    fill(subtitle, basis(shown, current));
    fill(message, advice(shown, current));
    message.hidden = !message.firstChild;
    body.ariaBusy = isSearching.value;
    body.style.setProperty("--aspect", current.width / current.height);
  });
  return h("aside.side", { "aria-label": "Results" }, header, body);
}

function cardLists() {
  const cards = new Map();
  const close = h("ul.cards.close", { "aria-label": "Close matches" });
  const divider = h("h3.divider", {}, "Nearest others, beyond the tolerance");
  const others = h("ul.cards.others", { "aria-label": "Nearest others" });
  const more = button(null, "Show more", showMore);
  const elementOf = (match) => cards.get(match.track).show(match);

  watch([results], () => {
    keepCardsFor(cards, new Set(matches().map(({ track }) => track)));
    const groups = Map.groupBy(matches(), (match) => match.close);
    refill(close, groups.get(true)?.map(elementOf));
    refill(others, groups.get(false)?.map(elementOf));
    close.hidden = !groups.has(true);
    divider.hidden = !groups.has(false);
    more.hidden = !hasMore();
  });
  watch([chosen, playing], () => cards.forEach((card) => card.showState()));
  watch([playing], (match) =>
    cards.get(match?.track)?.element.scrollIntoView({ block: "nearest" }),
  );
  return [close, divider, others, more];
}

function keepCardsFor(cards, tracks) {
  for (const [track, card] of cards) if (!tracks.has(track) && cards.delete(track)) card.remove();
  for (const track of tracks) if (!cards.has(track)) cards.set(track, new Card());
}
