// The fields of a query that every view filters by.

const FIELDS = [
  ...["camera", "since", "until", "time_of_day", "video", "seconds"],
  ...["min_speed", "max_speed", "min_size", "max_size", "route", "classes", "colours"],
];

export const END_OF_ANY_VIDEO = 1e9;

export function filtersOf(asked) {
  return Object.fromEntries(FIELDS.map((name) => [name, asked[name]]));
}

/** A time without a zone, as one saved by a script, is already the camera's. */
export function isAbsolute(text) {
  return /(Z|[+-]\d\d:\d\d)$/.test(text) && !Number.isNaN(Date.parse(text));
}

export function percent(share) {
  return Number((share * 100).toPrecision(6));
}

/** A query can come from an edited address, in which a list may be anything. */
export function listOf(value) {
  return [value ?? []].flat();
}
