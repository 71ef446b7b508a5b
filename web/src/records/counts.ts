/** The lists that figures count. */
import { type Condition, is } from "./kinds";

export const GONE = ["retired", "lost"];
/** The assets that count, as the server's own figures have it. */
export const IN_FLEET = GONE.map((status) => is("status", status, "ne"));

export interface Listed {
  kind: string;
  where: Condition[];
}

const blank = (field: string) => is(field, undefined, "empty");
const answered = (id: number, answer: string, ...more: Condition[]) => ({
  kind: "confirmations",
  where: [is("round_id", id), is("answer", answer), ...more],
});

/** By `KIND.FIELD`, what a computed count counts for the record with this id. */
export const COUNTED: Record<string, (id: number) => Listed> = {
  "locations.assets": (id) => ({ kind: "assets", where: [is("location_id", id), ...IN_FLEET] }),
  "people.assets": (id) => ({ kind: "assets", where: [is("custodian_id", id), ...IN_FLEET] }),
  "people.services": (id) => ({ kind: "services", where: [is("owner_id", id)] }),
  "licences.seats_used": (id) => ({ kind: "licence_seats", where: [is("licence_id", id)] }),
  "licences.seats_held": (id) => ({ kind: "plans", where: [is("licence_id", id), blank("problem")] }),
  "stock.held": (id) => ({ kind: "plans", where: [is("stock_id", id), blank("problem")] }),
  "confirmation_rounds.confirmed": (id) => answered(id, "have"),
  "confirmation_rounds.disputed": (id) => answered(id, "dispute"),
  "confirmation_rounds.silent": (id) => answered(id, "no_answer", is("message", "sent")),
  "confirmation_rounds.unreached": (id) => answered(id, "no_answer", is("message", "sent", "ne")),
};
