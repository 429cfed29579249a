// Conversions between ISO 8601 `published` values and the date and time fields of a form.

const padTwoDigits = (number) => String(number).padStart(2, "0");

export const hasTimeOfDay = (published) => published.includes("T");

/** Return milliseconds since the epoch, or NaN. A date alone counts as local midnight. */
export const parseTimestamp = (published) => Date.parse(hasTimeOfDay(published) ? published : `${published}T00:00`);

/** Return `published` as `[YYYY-MM-DD, HH:MM]` in the local time zone. The time is empty if it has none. */
export function splitLocalDateTime(published) {
  const date = new Date(published);
  if (!hasTimeOfDay(published) || Number.isNaN(date.getTime())) return [published, ""];
  const local = new Date(date - date.getTimezoneOffset() * 60_000).toISOString();
  return [local.slice(0, 10), local.slice(11, 16)];
}

export const getToday = () => splitLocalDateTime(new Date().toISOString())[0];

/** Return ISO 8601 with the local UTC offset, or null if both are empty. A `time` without a `date` is today's. */
export function joinLocalDateTime(date, time) {
  if (!time) return date || null;
  const local = `${date || getToday()}T${time.slice(0, 5)}`;
  const offsetMinutes = -new Date(local).getTimezoneOffset();
  const offset = [Math.trunc(Math.abs(offsetMinutes) / 60), Math.abs(offsetMinutes) % 60].map(padTwoDigits).join(":");
  return `${local}:00${offsetMinutes < 0 ? "-" : "+"}${offset}`;
}
