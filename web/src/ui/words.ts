/** Counts do without Intl, whose first use holds up a phone for a tenth of a second. */
export const figure = (number: number) =>
  Number.isSafeInteger(number) ? `${number}`.replace(/\B(?=(\d{3})+$)/g, ",") : number.toLocaleString("en");
export const count = (number: number, one: string, many = `${one}s`) =>
  `${figure(number)} ${number === 1 ? one : many}`;
export const fileSize = (bytes: number) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
export const spaced = (name: string) => name.replaceAll("_", " ");
export const capital = (text: string) => text.replace(/^./, (first) => first.toUpperCase());

/** The first few, and how many more there are. */
export const some = ({ total, items }: { total: number; items: string[] }) =>
  items.join(", ") + (total > items.length ? ` and ${figure(total - items.length)} more` : "");

let timeZone: string | undefined;

/** Times are shown in the inventory's zone, in which its days begin and its windows are booked. */
export const setZone = (name: string) => void (timeZone = name);

// Making a format is slow.
const formats = new Map<string, Intl.DateTimeFormat>();

function timeFormat(options: Intl.DateTimeFormatOptions) {
  const key = JSON.stringify([timeZone, options]);
  if (!formats.has(key)) {
    const isForeign = timeZone !== new Intl.DateTimeFormat().resolvedOptions().timeZone;
    const zone = { timeZone, timeZoneName: isForeign ? ("short" as const) : undefined };
    formats.set(key, new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit", ...zone, ...options }));
  }
  return formats.get(key)!;
}

const DAY = { year: "numeric", month: "short", day: "numeric" } as const;
const DAY_IN_DIGITS = {
  year: "numeric",
  month: "2-digit",
  day: "2-digit",
  calendar: "gregory",
  numberingSystem: "latn",
} as const;
export const moment = (iso: string) => timeFormat(DAY).format(new Date(iso));
/** A history may give a day alone, which is stored as that day's first moment. It reads as all other days do. */
export function dayOrMoment(iso: string) {
  const at = Date.parse(iso);
  return dayOf(at) === dayOf(at - 1) ? moment(iso) : dayOf(at);
}

function dayOf(at: number) {
  const parts = timeFormat(DAY_IN_DIGITS).formatToParts(at);
  return ["year", "month", "day"].map((type) => parts.find((part) => part.type === type)!.value).join("-");
}

export const period = (start: string, end: string) => timeFormat(DAY).formatRange(new Date(start), new Date(end));
export const clockTime = (iso: string | number) => timeFormat({ timeZoneName: undefined }).format(new Date(iso));
export const daysAfter = (day: string, days: number) =>
  new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);

export function duration(milliseconds: number) {
  const seconds = milliseconds / 1000;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  if (seconds < 5400) return count(Math.round(seconds / 60), "minute");
  return seconds < 172_800 ? count(Math.round(seconds / 3600), "hour") : count(Math.round(seconds / 86_400), "day");
}

const WAYS_IN: Record<string, string> = {
  http: "the web or the API",
  cli: "the terminal",
  mcp: "an MCP client",
  slack: "Slack",
};
export const wayIn = (face: string) => WAYS_IN[face] ?? spaced(face);

export function whatIsDown({ services, assets }: { services: number; assets: number }) {
  const parts = [services && count(services, "service"), assets && count(assets, "asset")].filter(Boolean);
  return `${parts.join(" and ") || "Nothing else"} down`;
}

export const alsoDegraded = ({ degraded }: { degraded: number }) => (degraded ? `, ${figure(degraded)} degraded` : "");
