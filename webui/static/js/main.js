// Starts the page: loads the archive's state, and shows the view that the address names.

import { topBar } from "./bar/bar.js";
import { followCamera } from "./core/camera-data.js";
import { fill } from "./core/dom.js";
import { sentence } from "./core/format.js";
import { watch } from "./core/signal.js";
import { camera, start, view } from "./core/state.js";
import { button, notice } from "./core/widgets.js";
import { countsView } from "./counts/view.js";
import { followJobs } from "./library/jobs.js";
import { libraryView } from "./library/view.js";
import { searchView } from "./search/view.js";

const main = document.getElementById("views");

try {
  fill(main, notice("search", "Opening the archive…", ""));
  await start();
  const views = { search: searchView(), counts: countsView(), library: libraryView() };
  document.getElementById("top").append(...topBar());
  fill(main, Object.values(views));
  watch([view, camera], (chosen, current) => {
    const shown = current ? chosen : "library";
    for (const [name, element] of Object.entries(views)) element.hidden = name !== shown;
  });
  followCamera();
  followJobs();
} catch (error) {
  const retry = button(null, "Try again", () => location.reload());
  fill(main, notice("alert", "The archive cannot be opened", sentence(error.message), retry));
  throw error;
}
