import { Link } from "wouter";
import { money } from "../ui/money";
import { StateBadge } from "../ui/parts";
import { dayOrMoment, figure, moment } from "../ui/words";
import { DownloadAttachment } from "./DownloadAttachment";
import { type Field, fieldOf, hrefOf, type Kind, type Row } from "./kinds";
import { SavedConditions } from "./SavedConditions";

// An imported loan may have only its days. A task that starts at midnight really does.
const MAY_LACK_TIME = ["out_at", "in_at"];

/** The fields that it takes to show these columns, each link with its id and each amount with its currency. */
export function withIds(kind: Kind, columns: string[]) {
  const ids = columns.flatMap((name) => {
    const { type, is_amount } = fieldOf(kind, name);
    if (name === "record" && kind.name === "attachments") return ["kind", "record_id"];
    if (is_amount) return ["currency"];
    if (type === "node" && kind.name === "dependencies") return [`${name}_asset_id`, `${name}_service_id`];
    return type === "link" ? [`${name}_id`] : [];
  });
  return [...new Set([...columns, ...ids])];
}

function target({ name, to }: Field, row: Row) {
  if (name === "record" && row.kind && row.record_id) return hrefOf(`${row.kind}`, row.record_id);
  const ends = { assets: row[`${name}_asset_id`], services: row[`${name}_service_id`] };
  const [kind, id] = to ? [to, row[`${name}_id`]] : (Object.entries(ends).find(([, id]) => id) ?? []);
  return kind && id ? hrefOf(kind, id) : null;
}

export function Value({ field, row }: { field: Field; row: Row }) {
  const [value, href] = [row[field.name], target(field, row)];
  if (value === null || value === undefined) return null;
  if (href)
    return (
      <Link className="link" href={href}>
        {value}
      </Link>
    );
  if (field.name === "download" && field.origin === "computed")
    return <DownloadAttachment id={Number(row.id)} name={`${row.name ?? "attachment"}`} />;
  if (field.type === "conditions") return <SavedConditions conditions={value} of={row.of_kind} />;
  if (field.type === "choice") return <StateBadge state={`${value}`} />;
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (field.type === "moment") return MAY_LACK_TIME.includes(field.name) ? dayOrMoment(`${value}`) : moment(`${value}`);
  // A custom number may be a year or a code.
  if (typeof value !== "number" || field.origin === "custom") return `${value}`;
  if (field.is_amount) return money(value, row.currency);
  // An exchange rate may start with several zeros.
  return Number.isInteger(value) ? figure(value) : value.toLocaleString("en", { maximumFractionDigits: 12 });
}
