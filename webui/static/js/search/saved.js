// Searches kept under a name.

import { get, post, send } from "../core/api.js";
import { askForName } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { go, query } from "../core/state.js";
import { button, iconButton, menu, menuItem, toast } from "../core/widgets.js";
import { asksSomething } from "./asking.js";

export function savedMenu() {
  return menu("bookmark", "Saved", choices, { class: "right terse" });
}

async function choices({ close, refresh }) {
  const searches = await get("/saved-searches");
  const submit = async (name) => {
    await post("/saved-searches", { name, query: query.value });
    toast(`Saved as "${name}".`);
  };
  const save = () => (close(), askForName("Save this search", "", submit));
  const row = (saved) =>
    h(
      "div.row",
      {},
      menuItem(
        [saved.name, h("small", {}, ` ${saved.query.camera}`)],
        () => (close(), open(saved)),
      ),
      iconButton("trash", `Delete ${saved.name}`, () =>
        send("DELETE", `/saved-searches/${saved.id}`).then(refresh),
      ),
    );
  return [
    button("bookmark", "Save this search…", save, {
      class: "plain",
      disabled: !asksSomething(query.value),
    }),
    searches.length ? searches.map(row) : h("p", {}, "Nothing is saved yet."),
  ];
}

function open({ query: asked, lost }) {
  go("search", asked);
  if (lost.length) {
    toast(`${counted(lost.length, "marked track")} could not be found after indexing again.`);
  }
}
