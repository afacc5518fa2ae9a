// Loads the thumbnails that are on screen, a few at a time. A browser has six connections to a
// server, and a search must never queue behind pictures of the one before.

const AT_ONCE = 3;
const MARGIN = "200px";

const addresses = new WeakMap();
let waiting = [];
let loading = 0;

const observer = new IntersectionObserver(
  (entries) => {
    const seen = entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target);
    for (const image of seen) observer.unobserve(image);
    waiting = [...seen, ...waiting];
    loadNext();
  },
  { scrollMargin: MARGIN },
);

export function loadWhenSeen(image, address) {
  addresses.set(image, address);
  observer.observe(image);
  return image;
}

export function forget(image) {
  observer.unobserve(image);
}

function loadNext() {
  waiting = waiting.filter((image) => image.isConnected);
  while (loading < AT_ONCE && waiting.length > 0) load(waiting.shift());
}

async function load(image) {
  loading += 1;
  image.src = addresses.get(image);
  await image.decode().catch(() => image.removeAttribute("src"));
  loading -= 1;
  loadNext();
}
