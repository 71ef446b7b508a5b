import { Fragment, type ReactNode } from "react";
import { money } from "../ui/money";
import { count, figure, some, spaced } from "../ui/words";
import { type Condition, type Field, fieldOf, type Kind, titleOf, useKinds } from "./kinds";
import { useRecord } from "./queries";

export const OPS: Record<string, string> = {
  eq: "is",
  ne: "is not",
  in: "is one of",
  contains: "contains",
  lt: "is less than",
  le: "is at most",
  gt: "is more than",
  ge: "is at least",
  empty: "is blank",
  not_empty: "is not blank",
};
const DATE_OPS: Record<string, string> = {
  lt: "is before",
  le: "is on or before",
  gt: "is after",
  ge: "is on or after",
};
const VALUES_SHOWN = 5;
export const said = (op: string, { type }: Field) =>
  (type === "date" || type === "moment" ? DATE_OPS[op] : null) ?? OPS[op];

export interface FilterProps {
  kind: Kind;
  where: Condition[];
  onChange(where: Condition[]): void;
}

export function Filters({ kind, where, onChange, children }: FilterProps & { children?: ReactNode }) {
  return (
    <div role="group" aria-label="Filters" className="flex flex-wrap gap-1.5 empty:hidden">
      {children}
      {where.map((condition, place) => (
        <Chip key={place} onRemove={() => onChange(where.toSpliced(place, 1))}>
          <Described kind={kind} condition={condition} />
        </Chip>
      ))}
    </div>
  );
}

export const Chip = ({ onRemove, children }: { onRemove(): void; children: ReactNode }) => (
  <button className="chip text-left" title="Remove" onClick={onRemove}>
    <span>{children}</span> ×
  </button>
);

interface Describing {
  kind: Kind;
  condition: Condition;
}

export function Described({ kind, condition }: Describing) {
  const { has, has_no, min_count, via, where, any } = condition;
  const linking = useKinds()[has ?? has_no ?? ""];
  if (Array.isArray(any)) return <Several kind={kind} conditions={any} word="or" />;
  if (!linking) return <OnField kind={kind} condition={condition} />;
  const amount = has_no ? "no " : min_count ? `at least ${min_count} ` : "";
  return (
    <>
      Has {amount}
      {linking.plural}
      {via && ` by ${spaced(`${via}`)}`}
      {Array.isArray(where) && where.length > 0 && (
        <>
          {" ("}
          <Several kind={linking} conditions={where} word="and" />)
        </>
      )}
    </>
  );
}

function Several({ kind, conditions, word }: { kind: Kind; conditions: Condition[]; word: string }) {
  return conditions.map((condition, place) => (
    <Fragment key={place}>
      {place > 0 && ` ${word} `}
      <Described kind={kind} condition={condition ?? {}} />
    </Fragment>
  ));
}

/** The field that a name such as `custodian.manager_id` ends in, under a label that tells the way there. */
function reached(kinds: Record<string, Kind>, kind: Kind, name: string): Field {
  const [head, ...rest] = name.split(".");
  const link = kind.fields.find((each) => each.to && [each.name, `${each.name}_id`].includes(head!));
  if (!link) return fieldOf(kind, name);
  if (!rest.length) return link;
  const last = reached(kinds, kinds[link.to!]!, rest.join("."));
  return { ...last, label: `${link.label}’s ${last.origin === "custom" ? last.label : last.label.toLowerCase()}` };
}

function inWords({ type, is_amount }: Field, text: string) {
  if (type === "choice") return spaced(text);
  const [, amount, currency] = /^(\d+(?:\.\d+)?)(?: ?([a-z]{3}))?$/i.exec(text) ?? [];
  if (is_amount && amount) return money(Number(amount), currency?.toUpperCase());
  if (type !== "date" && type !== "moment") return text;
  const days = Number(/^today([-+]\d+)$/.exec(text)?.[1] ?? NaN);
  if (Number.isNaN(days)) return text;
  return days ? `${count(Math.abs(days), "day")} ${days < 0 ? "ago" : "from today"}` : "today";
}

function OnField({ kind, condition }: Describing) {
  const { op = "eq", value } = condition;
  const [kinds, name] = [useKinds(), typeof condition.field === "string" ? condition.field : ""];
  const field = reached(kinds, kind, name.replace(/\.id$/, "_id"));
  const byId = field.to && /[._]id$/.test(name) && value && !Array.isArray(value) ? `${value}` : "";
  const linked = useRecord(field.to ?? "", byId).data;
  if (!name) return "A condition that cannot be read";
  if (field.type === "boolean" && op === "eq") return `${field.label}: ${`${value}` === "true" ? "yes" : "no"}`;
  const values = [value ?? []].flat().map((each) => inWords(field, `${each}`));
  if (name === "id" && op === "in")
    return `${figure(values.length)} chosen ${values.length === 1 ? kind.noun : kind.plural}`;
  const plain = some({ total: values.length, items: values.slice(0, VALUES_SHOWN) });
  // By its own id, a location does not stand for those within it.
  const test = field.to === "locations" && name.endsWith(".id") ? `${said(op, field)} exactly` : said(op, field);
  return `${field.label} ${test ?? op} ${linked ? titleOf(kinds[field.to!]!, linked.values) : plain}`.trim();
}
