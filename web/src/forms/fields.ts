import type { Condition } from "../records/kinds";
import { capital, spaced } from "../ui/words";

/** As they are typed. A link is its record's id, a flag is "true" or empty, and a list has one item to a line. */
export type Values = Record<string, string>;

/** What a picked record is for, so that the server can say which ones its rules would refuse. */
export interface Purpose {
  /** As in `checkouts.person`. */
  link?: string;
  /** The id of the record that has the link, if it is stored already. */
  record?: number;
  /** That record's other links and days. */
  values?: Values;
  /** Without a link: it will be given something, as no leaver can be. */
  isGiven?: boolean;
  only?: { where: Condition[]; otherwise: string };
}

export interface FormField {
  name: string;
  label?: string;
  type?: string;
  required?: boolean;
  choices?: string[];
  /** The words for those of the choices whose own would not do. */
  labels?: Record<string, string>;
  /** The kind that a link points to. */
  to?: string | null;
  purpose?: Purpose;
  hint?: string | null;
  /** The kind and the field whose commonest values are offered. */
  suggests?: [string, string];
  /** Of an amount. Blank is the installation's. */
  currency?: string;
}

export const lines = (list = "") => list.split("\n").filter(Boolean);
export const labelOf = ({ name, label }: FormField) => label ?? capital(spaced(name));

/** Any record but one. */
export const besides = (id: unknown, otherwise: string): Purpose => ({
  only: { where: [{ field: "id", op: "ne", value: id }], otherwise },
});
