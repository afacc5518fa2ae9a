// Sending videos from this computer, one after another.

import { address, upload } from "../core/api.js";
import { h } from "../core/dom.js";
import { Signal } from "../core/signal.js";
import { button, reporting } from "../core/widgets.js";
import { followJobs } from "../jobs/following.js";

/** { name, share, cancel } of the file on its way, or null. */
export const sending = new Signal();

/** `choice` is a signal of the options with which to index them. */
export function uploadPanel(mostBytes, choice) {
  const sendAll = async (files) => {
    if (sending.value) throw new Error("wait until the current upload has finished");
    const chosen = choice.value;
    for (const file of [...files]) await sendFile(file, mostBytes, chosen);
  };
  const onchange = reporting(() => sendAll(picker.files).finally(() => (picker.value = "")));
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange });
  const hover = (isOver) => (event) => {
    event.preventDefault();
    panel.classList.toggle("over", isOver);
  };
  const panel = h(
    "div.panel.drop",
    { ondragover: hover(true), ondragleave: hover(false), ondrop: hover(false) },
    h("h3", {}, "Videos on this computer"),
    h(
      "div.row",
      {},
      button("upload", "Choose files", () => picker.click()),
      h("span.quiet", {}, "or drop them here"),
    ),
    picker,
  );
  panel.addEventListener(
    "drop",
    reporting((event) => sendAll(event.dataTransfer.files)),
  );
  return panel;
}

async function sendFile(file, mostBytes, chosen) {
  if (file.size > mostBytes) {
    throw new Error(
      `${file.name} is over ${mostBytes / 2 ** 30} GiB; index it from a folder instead`,
    );
  }
  const stop = new AbortController();
  const onProgress = (share) =>
    (sending.value = { name: file.name, share, cancel: () => stop.abort() });
  try {
    onProgress(0);
    await upload("POST", address("/uploads", { name: file.name, ...chosen }), file, {
      onProgress,
      signal: stop.signal,
    });
  } finally {
    sending.value = null;
  }
  await followJobs();
}
