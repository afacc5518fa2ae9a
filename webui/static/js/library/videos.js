// The table of videos. Those that need attention come first.

import { send } from "../core/api.js";
import { openDialog } from "../core/dialog.js";
import { fill, h } from "../core/dom.js";
import { clockTime, counted, dayAndTime, sentence } from "../core/format.js";
import { Signal, watch } from "../core/signal.js";
import { refreshStatus, status } from "../core/state.js";
import { button, iconButton, table } from "../core/widgets.js";

const HEADINGS = ["Video", "Camera", "Starts", "Length", "Tracks", "State", "Remove"];
const PAGE = 100;

export function videoList() {
  const wanted = new Signal("");
  const shown = new Signal(PAGE);
  const oninput = ({ target }) => (wanted.value = target.value.toLowerCase());
  const finder = h("input.push", {
    type: "search",
    placeholder: "Find a video",
    "aria-label": "Find a video",
    oninput,
  });
  const body = h("div.stack");
  const section = h("section", {}, h("div.row", {}, h("h2", {}, "Videos"), finder), body);

  watch([status, wanted, shown], ({ cameras, videos }, text, count) => {
    const zones = new Map(cameras.map((camera) => [camera.name, camera.time_zone]));
    const found = videos
      .filter(({ name, camera, state }) =>
        `${name} ${camera} ${state}`.toLowerCase().includes(text),
      )
      .sort((one, other) => (one.state === "done") - (other.state === "done"));
    const rows = found.slice(0, count).map((video) => row(video, zones.get(video.camera)));
    const more = `Show more of ${counted(found.length, "video")}`;
    section.hidden = videos.length === 0;
    fill(
      body,
      table("Videos", HEADINGS, rows),
      found.length > count && button(null, more, () => (shown.value += PAGE)),
    );
  });
  return section;
}

function row(video, zone) {
  const starts = video.started_at
    ? dayAndTime(video.started_at, zone)
    : h("span.quiet", {}, "Undated");
  const state = h(`span.state.${video.state}`, {}, video.state);
  return h(
    "tr",
    {},
    h(
      "th",
      { scope: "row", title: video.files.join("\n") },
      video.name,
      !video.has_footage && h("small", {}, "Tracks only"),
    ),
    h("td", {}, video.camera),
    h("td", {}, video.camera && starts),
    h("td", {}, video.camera && clockTime(video.seconds)),
    h("td", {}, video.tracks.toLocaleString("en")),
    h("td", {}, state, video.reason && h("small", {}, sentence(video.reason))),
    h(
      "td",
      {},
      iconButton("trash", `Remove ${video.name}`, () => confirmRemoval(video)),
    ),
  );
}

function confirmRemoval({ id, name, tracks, imported }) {
  const consequences = [
    `Its ${counted(tracks, "track")} will leave the archive${imported ? ", until they are imported again" : ""}.`,
    "Footage in your folders is left alone; the server's copy of an upload is deleted.",
  ];
  return openDialog({
    title: `Remove ${name}?`,
    action: "Remove",
    content: h("p", {}, consequences.join(" ")),
    submit: () => send("DELETE", `/videos/${id}`).then(refreshStatus),
  });
}
