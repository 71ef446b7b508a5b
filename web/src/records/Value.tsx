import { Link } from "wouter";
import { money } from "../ui/money";
import { Badge, StateBadge, type Tone } from "../ui/parts";
import { dayOrMoment, figure, moment, wayIn } from "../ui/words";
import { DownloadAttachment } from "./DownloadAttachment";
import {
  type Field,
  fieldInWords,
  fieldOf,
  inPlaceOfMadeUp,
  type Kind,
  listHref,
  type Row,
  useKinds,
  withLabels,
} from "./kinds";
import { RecordLink } from "./RecordLink";
import { SavedConditions } from "./SavedConditions";

// An imported loan may have only its days. A task that starts at midnight really does.
const MAY_LACK_TIME = ["out_at", "in_at"];
/** Their text is the name of a kind or of a field. */
const HOLD_NAMES = ["of_kind", "kind", "field", "sort", "operation"];
const HOLD_KINDS = ["of_kind", "kind"];
const CHECK_STATES: Record<string, Tone> = { failing: "warn", broken: "bad", passing: "good" };

/** The fields that it takes to show these columns, each link with its id and each amount with its currency. */
export function withIds(kind: Kind, columns: string[]) {
  const ids = columns.flatMap((name) => {
    const { type, is_amount, standIn } = fieldOf(kind, name);
    const otherName = standIn ? [standIn.by] : [];
    if (name === "record" && kind.name === "attachments") return ["kind", "record_id"];
    if (is_amount) return ["currency"];
    if (type === "node" && kind.name === "dependencies")
      return [`${name}_asset_id`, `${name}_service_id`, ...otherName];
    return type === "link" ? [`${name}_id`, ...otherName] : otherName;
  });
  return [...new Set([...columns, ...ids])];
}

function target({ name, to }: Field, row: Row) {
  if (name === "record" && row.kind && row.record_id) return { kind: `${row.kind}`, id: row.record_id };
  const ends = { assets: row[`${name}_asset_id`], services: row[`${name}_service_id`] };
  const [kind, id] = to ? [to, row[`${name}_id`]] : (Object.entries(ends).find(([, id]) => id) ?? []);
  return kind && id ? { kind, id } : null;
}

export function Value({ field, row }: { field: Field; row: Row }) {
  const kinds = useKinds();
  const [value, linked] = [row[field.name], target(field, row)];
  if (value === null || value === undefined) return null;
  if (linked) return <RecordLink {...linked}>{inPlaceOfMadeUp(field, row) ?? value}</RecordLink>;
  if (field.name === "matches" && row.of_kind && value)
    return (
      <Link className="link" href={listHref(`${row.of_kind}`, [], { check: `${row.name}` })}>
        {figure(Number(value))}
      </Link>
    );
  if (field.name === "download" && field.origin === "computed")
    return <DownloadAttachment id={Number(row.id)} name={`${row.name ?? "attachment"}`} />;
  if (field.type === "conditions") return <SavedConditions conditions={value} check={row} />;
  if (field.name === "state" && row.of_kind) return <Badge tone={CHECK_STATES[`${value}`]}>{value}</Badge>;
  if (field.type === "choice") return <StateBadge state={`${value}`} />;
  if (field.name === "note" && row.of_kind) return withLabels(kinds[`${row.of_kind}`], `${value}`);
  if (field.origin === "native" && HOLD_KINDS.includes(field.name) && kinds[`${value}`])
    return kinds[`${value}`]!.plural;
  if (field.origin === "native" && HOLD_NAMES.includes(field.name)) return fieldInWords(`${value}`);
  if (field.origin === "native" && field.name === "via") return wayIn(`${value}`);
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (field.type === "moment") return MAY_LACK_TIME.includes(field.name) ? dayOrMoment(`${value}`) : moment(`${value}`);
  // A custom number may be a year or a code.
  if (typeof value !== "number" || field.origin === "custom") return `${value}`;
  if (field.is_amount) return money(value, row.currency);
  // An exchange rate may start with several zeros.
  return Number.isInteger(value) ? figure(value) : value.toLocaleString("en", { maximumFractionDigits: 12 });
}
