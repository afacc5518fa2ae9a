// The side panel: the matches, with close ones apart from the others.

import { classes } from "../core/camera-data.js";
import { fill, h, refill } from "../core/dom.js";
import { counted, duration } from "../core/format.js";
import { watch } from "../core/signal.js";
import { camera, go, view } from "../core/state.js";
import { button } from "../core/widgets.js";
import { Card } from "./card.js";
import { exportMenu } from "./export.js";
import { chosen, hasMore, isLoading, matches, playing, results, showMore } from "./session.js";

export function resultsPanel(modes) {
  const title = h("h2", { "aria-live": "polite" });
  const subtitle = h("small");
  const message = h("div");
  const exporter = exportMenu();
  const header = h("header", {}, h("div.row", {}, h("div", {}, title, subtitle), exporter));
  const intro = h("div");
  const body = h("div.scroll", {}, message, intro, cardLists(modes));
  const signals = Object.values(modes).flatMap((mode) => mode.signals ?? []);
  let scrolledFor = null;

  watch([results], (shown) => {
    if (shown?.asked !== scrolledFor) body.scrollTop = 0;
    scrolledFor = shown?.asked;
    exporter.hidden = !shown?.answer;
  });
  watch([results, camera, isLoading, view, ...signals], (shown, current) => {
    const mode = modes[view.value];
    if (!current || !mode || (shown && shown.view !== view.value)) return;
    fill(title, mode.headline(shown, current));
    fill(subtitle, basis(shown, current));
    fill(message, mode.advice(shown, current));
    if (intro.firstChild !== mode.intro) fill(intro, mode.intro);
    message.hidden = !message.firstChild;
    intro.hidden = shown !== null;
    body.ariaBusy = isLoading.value;
    body.style.setProperty("--aspect", current.width / current.height);
  });
  return h("aside.side", { "aria-label": "Results" }, header, body);
}

function basis(shown, current) {
  if (!shown?.answer) {
    return `${counted(current.videos, "video")}, ${duration(current.hours * 3600)}`;
  }
  const { searched, route } = shown.answer;
  const unread = `${counted(searched.videos_failed, "video")} unreadable`;
  const link = button(null, unread, () => go("library"), { class: "link" });
  return [
    `in ${duration(searched.hours * 3600)} of footage`,
    route && ` · on “${route}”`,
    searched.videos_failed > 0 && [" · ", link],
  ];
}

function cardLists(modes) {
  const cards = new Map();
  const close = h("ul.cards.close", { "aria-label": "Matches" });
  const divider = h("h3.divider");
  const others = h("ul.cards.others", { "aria-label": "Others" });
  const more = button(null, "Show more", showMore);

  watch([results, classes], (shown) => {
    const mode = modes[shown?.view];
    const elementOf = (match) => cards.get(match.track).show(match, mode);
    keepCardsFor(cards, new Set(matches().map(({ track }) => track)));
    const groups = Map.groupBy(matches(), (match) => match.close);
    refill(close, groups.get(true)?.map(elementOf));
    refill(others, groups.get(false)?.map(elementOf));
    fill(divider, mode?.divider);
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
