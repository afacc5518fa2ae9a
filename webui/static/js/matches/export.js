// Taking matches away: the chosen ones as evidence, or all of them as a table.

import { address, download } from "../core/api.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { watch } from "../core/signal.js";
import { view } from "../core/state.js";
import { field, menu, menuItem } from "../core/widgets.js";
import { chosen, matches, results, setChosen, spanOf } from "./session.js";

export function exportMenu() {
  const element = menu("download", "Export", choices, { class: "right push" });
  watch([chosen], ({ size }) => {
    element.querySelector("summary span").textContent = size ? `Export ${size}` : "Export";
    element.querySelector("summary").classList.toggle("primary", size > 0);
  });
  return element;
}

function choices({ close }) {
  const picked = [...chosen.value.values()];
  const shown = matches().filter((match) => match.close);
  const choice = (label, action) => menuItem(label, () => (close(), action()));
  return [
    picked.length > 0 &&
      choice(`The ${counted(picked.length, "chosen clip")}, with a report…`, () =>
        evidence(picked),
      ),
    shown.length > 0 &&
      choice(`The ${counted(shown.length, "clip")} shown, with a report…`, () => evidence(shown)),
    searched() &&
      choice("Every close match, as CSV", () => download(address("/matches.csv"), searched())),
    picked.length
      ? choice("Clear the choice", () => setChosen(picked, false))
      : h("p", {}, "Tick cards to choose among them."),
  ];
}

/** The query behind the matches on show. The unusual is ranked, not searched for. */
function searched() {
  return view.value === "unusual" ? undefined : results.value.asked;
}

function evidence(picked) {
  const exhibits = picked.map((match) => ({ track: match.track, ...spanOf(match) }));
  const query = searched();
  return openDialog({
    title: `Export ${counted(picked.length, "match", "matches")}`,
    action: "Download zip",
    content: [
      h(
        "p.quiet",
        {},
        "The zip holds the clips, a one-page report, and a table of their source files with checksums.",
      ),
      field("Title of the report", h("input", { name: "title", maxlength: 200, value: "Matches" })),
      h(
        "label.row",
        {},
        h("input", { type: "checkbox", name: "overlay" }),
        "Draw the box and trail on the clips",
      ),
    ],
    submit: ({ title, overlay }) =>
      download(address("/evidence.zip"), { title, overlay: Boolean(overlay), exhibits, query }),
  });
}
