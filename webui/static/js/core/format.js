// Numbers, times and time intervals as text. Dates are in the camera's zone, not the browser's.

const formats = new Map();

const DAY_SECONDS = 86_400;

export function pluralise(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

export function formatPercent(share) {
  return `${Math.round(share * 100)}%`;
}

export function formatSpeed(kmh) {
  return `${kmh.toFixed(kmh < 9.95 ? 1 : 0)} km/h`;
}

export function capitalised(text) {
  return text.replace(/^./, (letter) => letter.toUpperCase());
}

export function asSentence(message) {
  return capitalised(message).replace(/(?<![.?])$/, ".");
}

/** As in 1:05 or 2:01:05.32. Rounded before it is split, so that no minute has a second 60. */
export function formatElapsed(seconds, decimals = 0) {
  const rounded = Number(Math.max(seconds, 0).toFixed(decimals));
  const hours = Math.floor(rounded / 3600);
  const minutes = String(Math.floor(rounded / 60) % 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${minutes.padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export function formatDuration(seconds) {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  if (seconds < 99.5) return `${Math.round(seconds)} s`;
  if (seconds < 5970) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(seconds < 360_000 ? 1 : 0)} h`;
}

/** How long a match lasts. One at its track's very end, as at a door, has no length. */
export function formatSpan(start, end) {
  return end - start < 0.05 ? "brief" : formatDuration(end - start);
}

/** The server rounds hours, which must not tip a length over half a second in one place only. */
export function formatHours(hours) {
  return formatDuration(Math.round(hours * 36_000) / 10);
}

export function formatDate(moment, timeZone) {
  return formatter("en-GB", { timeZone, dateStyle: "medium" }).format(new Date(moment));
}

export function formatTime(moment, timeZone) {
  return formatter("en-GB", { timeZone, timeStyle: "medium" }).format(new Date(moment));
}

export function formatDateTime(moment, timeZone) {
  return `${formatDate(moment, timeZone)}, ${formatTime(moment, timeZone)}`;
}

/** The true time `moment` or, where that is not known, the time into a video. */
export function formatWhen(moment, timeZone, video, seconds) {
  return moment ? formatDateTime(moment, timeZone) : `${video} at ${formatElapsed(seconds)}`;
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
  if (!formats.has(key)) {
    const timeZone = isKnownZone(style.timeZone) ? style.timeZone : "UTC";
    formats.set(key, new Intl.DateTimeFormat(locale, { ...style, timeZone }));
  }
  return formats.get(key);
}

/** A zone may be newer than the browser, or a name such as "localtime" that only servers have. */
export function isKnownZone(timeZone) {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** The zone's name at a moment whose time of day comes twice, as clocks go back. Else nothing. */
function zoneIfRepeated(moment, timeZone) {
  const clock = (minutes) => toWallClock(moment + minutes * 60_000, timeZone);
  if (![-60, -30, 30, 60].map(clock).includes(clock(0))) return "";
  const parts = formatter("en-GB", { timeZone, timeZoneName: "short" }).formatToParts(moment);
  return ` ${parts.find(({ type }) => type === "timeZoneName").value}`;
}

/** `start` and `end` are Unix seconds where the footage is dated, else seconds into a video. */
export function intervalLabel({ start, end }, isDated, zone) {
  if (!isDated) return `${formatElapsed(start)} to ${formatElapsed(end)}`;
  const edge = (format, seconds) =>
    format(seconds * 1000, zone) + zoneIfRepeated(seconds * 1000, zone);
  const formatEnd = end - start < DAY_SECONDS ? formatTime : formatDateTime;
  return `${edge(formatDateTime, start)} to ${edge(formatEnd, end)}`;
}

/** An axis label, with the date and the seconds only where the intervals need them. */
export function tickLabel(seconds, intervals, isDated, zone) {
  if (!isDated) return formatElapsed(seconds);
  const [first, last] = [intervals[0], intervals.at(-1)];
  const length = first.end - first.start;
  const date = formatDate(seconds * 1000, zone);
  const time =
    formatTime(seconds * 1000, zone).slice(0, length < 60 ? 8 : 5) +
    zoneIfRepeated(seconds * 1000, zone);
  if (length >= DAY_SECONDS) return date;
  return formatDate(first.start * 1000, zone) === formatDate(last.start * 1000, zone)
    ? time
    : `${date.slice(0, -5)} ${time}`;
}

/** A sentence for each [count, noun, outcome] whose count is not 0. */
export function formatOutcomes(outcomes) {
  const sentence = ([count, noun, outcome]) =>
    `${pluralise(count, noun)} ${count === 1 ? outcome : outcome.replace("its", "their")}.`;
  return outcomes
    .filter(([count]) => count)
    .map(sentence)
    .join(" ");
}

/** What a change has parted from its tracks. It is empty if that is nothing. */
export function formatLosses({ labels, displaced, marks, corrections, track_corrections: edits }) {
  return formatOutcomes([
    [labels - displaced, "label", "lost its track"],
    [displaced, "label", "gave way to a later one, as tracks with different labels were joined"],
    [marks, "mark", "lost its track"],
    [corrections, "route correction", "lost its track"],
    [edits, "track correction", "lost its track"],
  ]);
}
