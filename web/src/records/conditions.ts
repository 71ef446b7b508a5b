/** A condition while it is being put together in a form, and what it then asks of the server. */
import { capital } from "../ui/words";
import { type Condition, type Field, is, type Kind } from "./kinds";

type Kinds = Record<string, Kind>;

export interface Draft {
  /** The `key` of a subject. */
  about: string;
  op: string;
  value: string;
  /** The value is a number of days from today, so that a saved condition moves with the calendar. */
  isRelative?: boolean;
  /** Conditions on the linked records. */
  inner?: Draft[];
}

/** A field of the kind, or the records of another kind that link to it. */
export type Subject = { key: string; label: string } & (
  { field: Field; linking?: undefined } | { field?: undefined; linking: Kind; via?: string }
);

export const WHOSE = "whose";
export const LINK_OPS: Record<string, string> = { has: "has any", has_no: "has none", min_count: "has at least" };

export function subjectsOf(kinds: Kinds, kind: Kind): Subject[] {
  const own = kind.fields.map((field) => ({ key: field.name, label: field.label, field }));
  const reverse = Object.values(kinds).flatMap((linking) => {
    const isOnAny = linking.name === "attachments" && kind.takes_files;
    const links = linking.fields.filter(({ name, to }) => (isOnAny ? name === "record" : to === kind.name));
    return links.map((link) => ({
      key: `${linking.name}:${link.name}`,
      label: `Linked ${linking.plural}${links.length > 1 || linking === kind ? `, by ${link.label.toLowerCase()}` : ""}`,
      linking,
      via: links.length > 1 ? link.name : undefined,
    }));
  });
  return [...own, ...reverse.toSorted((one, other) => capital(one.label).localeCompare(capital(other.label)))];
}

export const newDraft = ({ key, linking }: Subject): Draft => ({ about: key, op: linking ? "has" : "eq", value: "" });

export function conditionOf(kinds: Kinds, kind: Kind, draft: Draft): Condition {
  const subject = subjectsOf(kinds, kind).find(({ key }) => key === draft.about)!;
  const { op, value, inner = [] } = draft;
  if (subject.linking) {
    const where = inner.map((each) => conditionOf(kinds, subject.linking, each));
    return {
      [op === "has_no" ? "has_no" : "has"]: subject.linking.name,
      via: subject.via,
      where: where.length ? where : undefined,
      min_count: op === "min_count" ? Number(value) : undefined,
    };
  }
  const { name, type, to } = subject.field;
  if (op === WHOSE) {
    const linked = conditionOf(kinds, kinds[to!]!, inner[0]!);
    return { ...linked, field: `${name}.${linked.field}` };
  }
  if (op.endsWith("empty")) return is(name, undefined, op);
  if (type === "link" && op !== "contains") return is(`${name}_id`, value, op);
  if (draft.isRelative) return is(name, `today${Number(value) < 0 ? "" : "+"}${Number(value)}`, op);
  return is(name, type === "boolean" ? value === "yes" : value, op);
}
