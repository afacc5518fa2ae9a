// Starts the page: loads the archive's state, and shows the view that the address names.

import { topBar } from "./bar/bar.js";
import { classesMode } from "./classes/mode.js";
import { followCamera } from "./core/camera-data.js";
import { fill } from "./core/dom.js";
import { watch } from "./core/signal.js";
import { camera, start, view } from "./core/state.js";
import { button, notice, refusal } from "./core/widgets.js";
import { countsView } from "./counts/view.js";
import { followJobs } from "./jobs/following.js";
import { libraryView } from "./library/view.js";
import { matchesView } from "./matches/view.js";
import { searchMode } from "./search/mode.js";
import { unusualMode } from "./unusual/mode.js";

const main = document.getElementById("views");

try {
  fill(main, notice("search", "Opening the archive…", ""));
  await start();
  const modes = { search: searchMode(), unusual: unusualMode(), classes: classesMode() };
  const views = { matches: matchesView(modes), counts: countsView(), library: libraryView() };
  document.getElementById("top").append(...topBar());
  fill(main, Object.values(views));
  watch([view, camera], (chosen, current) => {
    const shown = !current ? "library" : chosen in modes ? "matches" : chosen;
    for (const [name, element] of Object.entries(views)) element.hidden = name !== shown;
  });
  followCamera();
  followJobs();
} catch (error) {
  const retry = button(null, "Try again", () => location.reload());
  fill(main, refusal("The archive cannot be opened", error.message, retry));
  throw error;
}
