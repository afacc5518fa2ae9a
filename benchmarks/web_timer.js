// Waits for the next release of the pointer, and leaves in `window.timing` a promise of the seconds
// from then until what `until` names is on the screen.
(until) => {
  const frame = () => new Promise(requestAnimationFrame);
  const painted = async () => {
    await frame();
    await new Promise(setTimeout);
  };
  const onScreen = (image) => image.closest(".card").getBoundingClientRect().top < innerHeight;
  const shown = () => [...document.querySelectorAll(".card img")].filter(onScreen);
  const waits = {
    async results() {
      const options = { childList: true };
      await new Promise((done) =>
        new MutationObserver(done).observe(document.querySelector(".cards"), options),
      );
      await painted();
    },
    async thumbnails() {
      while (!shown().length || !shown().every((image) => image.naturalWidth)) await frame();
      window.thumbnailCount = shown().length;
    },
    async movement() {
      const video = document.querySelector("video");
      const next = () =>
        new Promise((done) => video.requestVideoFrameCallback((_, shown) => done(shown.mediaTime)));
      await frame();
      while ((await next()) === 0);
    },
  };
  window.timing = new Promise((resolve) => {
    const start = ({ timeStamp }) =>
      waits[until]().then(() => resolve((performance.now() - timeStamp) / 1000));
    addEventListener("pointerup", start, { once: true, capture: true });
  });
};
