// Numbers and times as people read them. Dates are shown in the camera's zone, not the browser's.

const formats = new Map();

export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

export function wholePercent(share) {
  return `${Math.round(share * 100)}%`;
}

export function capitalised(text) {
  return text.replace(/^./, (letter) => letter.toUpperCase());
}

export function sentence(message) {
  return capitalised(message).replace(/(?<![.?])$/, ".");
}

/** As in 1:05 or 2:01:05.32. Rounded before it is split, so that no minute has a second 60. */
export function clockTime(seconds, decimals = 0) {
  const rounded = Number(Math.max(seconds, 0).toFixed(decimals));
  const hours = Math.floor(rounded / 3600);
  const minutes = String(Math.floor(rounded / 60) % 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${minutes.padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export function duration(seconds) {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  if (seconds < 99.5) return `${Math.round(seconds)} s`;
  if (seconds < 5970) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(seconds < 360_000 ? 1 : 0)} h`;
}

export function day(moment, timeZone) {
  return formatter("en-GB", { timeZone, dateStyle: "medium" }).format(new Date(moment));
}

export function timeOfDay(moment, timeZone) {
  return formatter("en-GB", { timeZone, timeStyle: "medium" }).format(new Date(moment));
}

export function dayAndTime(moment, timeZone) {
  return `${day(moment, timeZone)}, ${timeOfDay(moment, timeZone)}`;
}

/** A moment as a datetime-local field holds it. Swedish happens to write dates in that order. */
export function toWallClock(moment, timeZone) {
  const style = { timeZone, dateStyle: "short", timeStyle: "medium" };
  return formatter("sv-SE", style).format(new Date(moment)).replace(" ", "T");
}

/** The inverse of `toWallClock`. The second step corrects a first guess across a clock change. */
export function fromWallClock(text, timeZone) {
  const wanted = Date.parse(`${text}Z`);
  const closer = (guess) => guess + wanted - Date.parse(`${toWallClock(guess, timeZone)}Z`);
  return new Date(closer(closer(wanted))).toISOString();
}

function formatter(locale, style) {
  const key = JSON.stringify([locale, style]);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(locale, style));
  return formats.get(key);
}
