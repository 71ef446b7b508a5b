/** Lending, swapping and taking back. */
import type { Schemas } from "../api/client";
import { type Action, runTool } from "../forms/Action";
import { type FormField, lines, type Purpose, type Values } from "../forms/fields";
import { daysAfter } from "../ui/words";
import { is, type Row } from "./kinds";
import { lastChangedBy, unlessChanged } from "./meanwhile";
import { listRecords, type Whole } from "./queries";

interface Lent {
  checkout: Schemas["Checkout"];
}

/** An open loan, as the page of the asset or of the loan itself has it. */
export interface Loan {
  assetId: unknown;
  holderId: unknown;
  holder: unknown;
  /** Empty for a loan that is for good. */
  dueOn: string;
  /** The asset's status, if that is `maintenance` or `lost`. */
  condition: unknown;
  holderHasLeft: boolean;
}

const USUAL_DAYS = 14;
const NOTES: FormField = { name: "notes", type: "prose" };

export const until = ({ permanent }: Values): FormField[] => [
  ...(permanent ? [] : [{ name: "due_on", label: "Due back", type: "date", required: true }]),
  { name: "permanent", label: "For good, with no due date", type: "boolean" },
];
export const term = ({ permanent, due_on }: Values) => (permanent ? { permanent: true } : { due_on });
const dueOf = ({ permanent, due_on = "" }: Values) => (permanent ? "" : due_on);
const termOf = (dueOn: string): Values => ({ due_on: dueOn, permanent: dueOn ? "" : "true" });

export const toLendTo = (personId: unknown, values: Values): Purpose => ({
  link: "checkouts.asset",
  values: { person_id: `${personId}`, due_on: dueOf(values) },
});

export const heldBy = (personId: unknown, otherwise: string): Purpose => ({
  only: { where: [is("custodian.id", personId), is("status", "retired", "ne")], otherwise },
});

const borrower = (assetId: unknown, values: Values): FormField => ({
  name: "person",
  type: "link",
  to: "people",
  required: true,
  purpose: { link: "checkouts.person", values: { asset_id: `${assetId}`, due_on: dueOf(values) } },
});

export const checkingOut = (asset: Row, today: string): Action => ({
  label: "Check out",
  title: `Check out ${asset.tag}`,
  primary: true,
  fields: (values) => [borrower(asset.id, values), ...until(values), NOTES],
  initial: { due_on: daysAfter(today, USUAL_DAYS) },
  run: runTool<Lent>(
    "checkout_asset",
    (values) => ({ asset: `id:${asset.id}`, person: `id:${values.person}`, ...term(values), notes: values.notes }),
    ({ checkout }) => `Checked out to ${checkout.person.name}.`,
  ),
});

export const loanOfCheckout = (checkout: Row): Loan => ({
  assetId: checkout.asset_id,
  holderId: checkout.person_id,
  holder: checkout.person,
  dueOn: `${checkout.due_on ?? ""}`,
  condition: checkout.asset_condition,
  holderHasLeft: Boolean(checkout.borrower_left_on),
});

export const loanOfAsset = (asset: Row): Loan => ({
  assetId: asset.id,
  holderId: asset.custodian_id,
  holder: asset.custodian,
  dueOn: `${asset.due_on ?? ""}`,
  condition: asset.status === "maintenance" || asset.status === "lost" ? asset.status : null,
  // The one rule that an asset can be against is that a leaver holds it.
  holderHasLeft: Boolean(asset.breaks_rule),
});

/** Its status does not tell, since a loan goes on while the asset is in repair or lost. */
export const isOnLoan = (record: Whole) => record.is_on_loan;

async function whoSetDueDate(assetId: unknown) {
  const { data } = await listRecords("checkouts", { where: [is("asset.id", assetId)], sort: "-id", per_page: 1 });
  return data[0] && lastChangedBy("checkouts", data[0].id, "due_on");
}

/** Each names the holder that the page showed, so that none can touch a later borrower's loan. */
export function loanActions(loan: Loan, today: string): (Action | false)[] {
  const { assetId, holderId, holder, dueOn, condition } = loan;
  const named = { asset: `id:${assetId}`, holder: `id:${holderId}` };
  const isOverdue = Boolean(dueOn) && dueOn < today;
  const asItStands = {
    fields: until,
    intro: isOverdue && `It was due back on ${dueOn}.`,
    initial: termOf(isOverdue ? daysAfter(today, USUAL_DAYS) : dueOn),
  };
  const changing = (input: (values: Values) => object, message: string) =>
    runTool(
      "update_checkout",
      (values) => ({ ...named, ...input(values) }),
      () => message,
    );
  const dueDate = {
    kind: "assets",
    id: assetId,
    field: "due_on",
    label: "Due back",
    seen: dueOn,
    mine: dueOf,
    side: (day: string) => ({ values: termOf(day), shown: day || "For good, with no due date" }),
    by: () => whoSetDueDate(assetId),
  };
  const extend = changing((values) => ({ action: "extend", ...term(values) }), "The loan has its new date.");
  const transfer = changing(
    // A date that is left as it is may lie further ahead than a new one can.
    (values) => ({ action: "transfer", person: `id:${values.person}`, ...(isKept(values) ? {} : term(values)) }),
    "Transferred.",
  );
  const isKept = (values: Values) => dueOf(values) === dueOn;
  return [
    {
      ...asItStands,
      label: "Extend",
      title: `Change the due date of ${holder}'s loan`,
      initial: { due_on: asItStands.initial.due_on! },
      run: unlessChanged(dueDate, extend),
    },
    !condition && {
      ...asItStands,
      label: "Transfer",
      title: `Pass it from ${holder} to someone else`,
      fields: (values) => [borrower(assetId, values), ...until(values)],
      run: (values, key) => (isKept(values) ? transfer : unlessChanged(dueDate, transfer))(values, key),
    },
    condition !== "lost" &&
      !loan.holderHasLeft && {
        label: "Swap",
        title: `Give ${holder} a replacement`,
        intro: "This one goes to repair. The replacement takes over its loan and its licence seats.",
        fields: [
          {
            name: "replacement",
            type: "link",
            to: "assets",
            required: true,
            purpose: toLendTo(holderId, termOf(dueOn)),
          },
          { ...NOTES, label: "What is wrong" },
        ],
        run: changing(
          ({ replacement, notes }) => ({ action: "swap", replacement: `id:${replacement}`, notes }),
          "Swapped. This one is in repair.",
        ),
      },
    {
      label: "Report lost",
      title: `End ${holder}'s loan as lost?`,
      fields: [NOTES],
      run: changing(({ notes }) => ({ action: "lost", notes }), "It is recorded as lost."),
    },
    {
      label: "Check in",
      title: `Take it back from ${holder}?`,
      primary: true,
      intro: condition === "maintenance" && "The loan ends, and it stays in maintenance.",
      fields: [NOTES],
      run: runTool(
        "checkin_asset",
        ({ notes }) => ({ ...named, notes }),
        () => "Checked in.",
      ),
    },
  ];
}

/** For a lost asset whose loan is still open. Each is one write, which ends the loan too, so one undo reverses it. */
export function endingLostLoan(asset: Row): Record<"finding" | "retiring", Pick<Action, "intro" | "run">> {
  const [intro, ended] = [`${asset.custodian}'s loan ends with this.`, `${asset.custodian}'s loan has ended.`];
  const asShown = [is("id", asset.id), is("status", "lost")];
  const checkIn = { asset: `id:${asset.id}`, holder: `id:${asset.custodian_id}` };
  const retire = { kind: "assets", where: asShown, values: { status: "retired" } };
  const running = (tool: string, input: object, message: string) => ({
    intro,
    run: runTool(
      tool,
      () => input,
      () => `${message} ${ended}`,
    ),
  });
  return {
    finding: running("checkin_asset", checkIn, "It is available."),
    retiring: running("update_records", retire, "It is retired."),
  };
}

export const equipping = (person: Row, today: string): Action => ({
  label: "Check out",
  title: `Check out to ${person.name}`,
  primary: true,
  fields: (values) => [
    { name: "assets", type: "assets", required: true, purpose: toLendTo(person.id, values) },
    ...until(values),
  ],
  initial: { due_on: daysAfter(today, USUAL_DAYS) },
  run: runTool(
    "equip_person",
    (values) => ({ person: `id:${person.id}`, on: today, assets: lines(values.assets), ...term(values) }),
    () => `Checked out to ${person.name}.`,
  ),
});
