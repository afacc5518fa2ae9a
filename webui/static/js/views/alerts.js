// The new matches that a watch finds: a menu in the top bar, which is hidden until there is one.

import { apiUrl, get } from "../core/api.js";
import { h } from "../core/dom.js";
import { formatWhen } from "../core/format.js";
import { Signal, watch } from "../core/signal.js";
import { button, menu, toast, withErrorToast } from "../core/widgets.js";
import { originalMoment } from "../player/moment.js";
import { cameraNamed, refreshStatus, status } from "../state/navigation.js";
import { spanOf } from "../state/results.js";
import { storedSignal } from "../state/stored.js";

const MOST_LISTED = 30;
const POLL_MILLISECONDS = { set: 2000, unset: 30_000 };
const LINK = /^#\/alert\/(\w+)$/;

/** Newest first, or null until they have been loaded. */
const alerts = new Signal();
/** The number of the newest alert that this browser has listed. */
const lastSeen = storedSignal("last alert seen", 0);

export function alertsMenu() {
  const element = menu("bell", "Alerts", rows, { class: "right alerts" });
  watch([alerts, lastSeen], (all, seen) => {
    const unseen = all?.filter(({ number }) => number > seen).length;
    const count = unseen === MOST_LISTED ? `${unseen}+` : unseen;
    element.hidden = !all?.length;
    element.querySelector("summary span").textContent = unseen ? `${count} new` : "Alerts";
    element.querySelector("summary").classList.toggle("primary", unseen > 0);
  });
  alerts.onChange(() => element.open && element.dispatchEvent(new Event("toggle")));
  return element;
}

/** Keep asking for new alerts, and play the one that the address names, now or later. */
export function followAlerts() {
  const playLinked = withErrorToast(async (hash) => {
    const id = LINK.exec(hash)?.[1];
    if (id) await play((await get("/alerts", { id })).alerts[0]);
  });
  addEventListener("hashchange", ({ newURL }) => playLinked(new URL(newURL).hash));
  playLinked(location.hash);
  poll();
}

async function poll() {
  const known = alerts.value;
  const options = { after: known?.[0]?.number, limit: MOST_LISTED };
  // Whatever the user does next says that the server is out of reach.
  const answer = await get("/alerts", options).catch(() => null);
  const [newest, ...others] = answer?.alerts ?? [];
  if (answer && (newest || !known)) {
    alerts.value = [...answer.alerts, ...(known ?? [])].slice(0, MOST_LISTED);
  }
  if (newest && known) {
    const more = others.length ? `, and ${others.length} more` : "";
    const control = button("play", "Play", () => play(newest));
    toast(`${newest.search}: ${when(newest)}${more}`, "plain", control);
  }
  const isSet = answer ? answer.is_any_set : known?.length;
  setTimeout(poll, POLL_MILLISECONDS[isSet ? "set" : "unset"]);
}

function rows({ close }) {
  lastSeen.value = alerts.value[0].number;
  return alerts.value.map((alert) => {
    const src = apiUrl(`/tracks/${alert.track}/thumbnail.jpg`, { ...spanOf(alert), quick: true });
    return h(
      "button.plain",
      { onclick: withErrorToast(() => (close(), play(alert))) },
      h("img", { alt: "", loading: "lazy", src }),
      h("span", {}, alert.search, h("small", {}, `${alert.camera} · ${when(alert)}`)),
    );
  });
}

async function play(alert) {
  if (!cameraNamed(alert.camera)) await refreshStatus();
  originalMoment(alert.camera, `/tracks/${alert.track}`, spanOf(alert));
}

function when({ camera, started_at: moment, video, start }) {
  const zone = (cameraNamed(camera) ?? status.value.cameras[0])?.time_zone;
  return formatWhen(moment, zone, video, start);
}
