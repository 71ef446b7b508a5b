export const count = (number: number, one: string, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const moment = (iso: string) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const spaced = (name: string) => name.replaceAll("_", " ");

export const period = (start: string, end: string) =>
  new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" }).formatRange(
    new Date(start),
    new Date(end),
  );

export function whatIsDown({ services, assets }: { services: number; assets: number }) {
  const parts = [services && count(services, "service"), assets && count(assets, "asset")].filter(Boolean);
  return `${parts.join(" and ") || "Nothing else"} down`;
}

export const alsoDegraded = ({ degraded }: { degraded: number }) =>
  degraded ? `, ${degraded.toLocaleString("en")} degraded` : "";
