// When the drawn area changed and stayed changed: before and after, and who was there.

import { apiUrl, get, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { formatDuration, formatWhen, pluralise } from "../core/format.js";
import { button, field, openDialog, select } from "../core/widgets.js";
import { originalMoment } from "../player/moment.js";
import { cameraNamed } from "../state/navigation.js";
import { showJob } from "./job-progress.js";

const STAYS = [5, 20, 120, 600].map((seconds) => [seconds, formatDuration(seconds)]);
const USUAL_STAY_SECONDS = 20;
const AROUND_SECONDS = 5;

export function openChanges({ camera, area, since, until, video }) {
  const list = h("div.stack");
  const stay = select(STAYS, USUAL_STAY_SECONDS, { onchange: () => load() });
  const load = () => {
    const asked = { camera, area, since, until, video, stay_seconds: Number(stay.value) };
    const answer = async ({ id }) => answerOf(await get(`/jobs/${id}/changes`));
    showJob(list, post("/changes", asked), "Looking for changes", answer);
  };
  load();
  const content = [field("Stayed changed for", stay), list];
  return openDialog({ title: "Left or taken", wide: true, content });
}

function answerOf(found) {
  const notes = [
    `${pluralise(found.changes.length, "lasting change")} in ${formatDuration(found.hours * 3600)}.`,
    `What came and went within ${formatDuration(found.spacing_seconds)} may have been missed.`,
    !found.complete && "There are more; narrow the time.",
    found.videos_missing > 0 &&
      `Not searched: ${pluralise(found.videos_missing, "video")} without footage or a date.`,
  ];
  const rows = (changes) => changes.map((change) => changeRow(change, found));
  return [
    h("p.quiet", { role: "status" }, notes.filter(Boolean).join(" ")),
    rows(found.changes),
    found.possible.length > 0 && h("h3", {}, "Too near the start or end to be sure that it stayed"),
    rows(found.possible),
  ];
}

function changeRow({ before, after, tracks }, { camera, area }) {
  const figure = (label, { video_id: id, video, seconds, at }) => {
    const when = formatWhen(at, cameraNamed(camera).time_zone, video, seconds);
    const src = apiUrl(`/videos/${id}/frame.jpg`, { seconds, area: JSON.stringify(area) });
    return h("figure", {}, h("img", { src, alt: "" }), h("figcaption", {}, `${label}: ${when}`));
  };
  const play = (label, path, start, end) =>
    button("play", label, () => {
      originalMoment(camera, path, { start, end }, [{ kind: "area", variant: "faint", points: area }]);
    });
  const from = before.video_id === after.video_id ? before.seconds : after.seconds;
  return h(
    "article.change",
    {},
    figure("Before", before),
    figure("After", after),
    h(
      "div.row.wrap",
      {},
      play("The moment", `/videos/${after.video_id}`, from - AROUND_SECONDS, after.seconds + AROUND_SECONDS),
      tracks.map((each) => play(`Track ${each.track}`, `/tracks/${each.track}`, each.track_start, each.track_end)),
      tracks.length === 0 && h("small", {}, "No track was there."),
    ),
  );
}
