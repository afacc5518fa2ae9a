// Loads the thumbnails that are on screen, a few at a time. A browser has six connections to a
// server, and a search must never queue behind pictures of the one before.
//
// A thumbnail may have several versions, each better and slower than the last. Better ones are
// loaded singly, and only while no card is waiting for its first and no clip is playing.

import { playing } from "./session.js";

const AT_ONCE = 3;
const MARGIN = "200px";

/** For each image, the addresses of its versions, and how many of those it has asked for. */
const versions = new WeakMap();
let waiting = [];
let loading = 0;

const observer = new IntersectionObserver(
  (entries) => {
    const seen = entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target);
    for (const image of seen) observer.unobserve(image);
    waiting = [...new Set([...seen, ...waiting])];
    loadNext();
  },
  { scrollMargin: MARGIN },
);

playing.onChange(loadNext);

export function loadWhenSeen(image, addresses) {
  if (versions.get(image)?.addresses[0] !== addresses[0]) {
    versions.set(image, { addresses, asked: 0 });
  }
  observer.observe(image);
}

export function forget(image) {
  observer.unobserve(image);
  versions.delete(image);
}

function loadNext() {
  const isUnfinished = (image) =>
    versions.get(image)?.asked < versions.get(image)?.addresses.length;
  waiting = waiting.filter(isUnfinished);
  for (const image of waiting) {
    if (loading < AT_ONCE && versions.get(image).asked === 0) load(image);
  }
  if (loading === 0 && waiting.length > 0 && !playing.value) load(waiting[0]);
}

async function load(image) {
  const own = versions.get(image);
  loading += 1;
  await new Promise((resolve) => {
    image.addEventListener("load", resolve, { once: true });
    image.addEventListener("error", resolve, { once: true });
    image.src = own.addresses[own.asked++];
  });
  image.classList.toggle("loaded", image.naturalWidth > 0);
  loading -= 1;
  loadNext();
}
