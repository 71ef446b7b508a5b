/** Lending, swapping and taking back. */
import type { Schemas } from "../api/client";
import { type Action, runTool } from "../forms/Action";
import { type FormField, lines, type Values } from "../forms/fields";
import { daysAfter } from "../ui/words";
import type { Row } from "./kinds";

interface Loan {
  asset: { tag: string };
  checkout: Schemas["Checkout"];
}

const PERSON: FormField = { name: "person", type: "link", to: "people", required: true };
const NOTES: FormField = { name: "notes", type: "prose" };

export const until = ({ permanent }: Values): FormField[] => [
  ...(permanent ? [] : [{ name: "due_on", label: "Due back", type: "date", required: true }]),
  { name: "permanent", label: "For good, with no due date", type: "boolean" },
];
export const term = ({ permanent, due_on }: Values) => (permanent ? { permanent: true } : { due_on });

export const checkingOut = (asset: Row, today: string): Action => ({
  label: "Check out",
  title: `Check out ${asset.tag}`,
  primary: true,
  fields: (values) => [PERSON, ...until(values), NOTES],
  initial: { due_on: daysAfter(today, 14) },
  run: runTool<Loan>(
    "checkout_asset",
    (values) => ({ asset: `id:${asset.id}`, person: `id:${values.person}`, ...term(values), notes: values.notes }),
    ({ checkout }) => `Checked out to ${checkout.person.name}.`,
  ),
});

/** Each names the holder that the page showed, so that none can touch a later borrower's loan. */
export function loanActions(assetId: unknown, holderId: unknown, holder: unknown, dueOn: unknown): Action[] {
  const loan = { asset: `id:${assetId}`, holder: `id:${holderId}` };
  const changing = (input: (values: Values) => object, message: string) =>
    runTool(
      "update_checkout",
      (values) => ({ ...loan, ...input(values) }),
      () => message,
    );
  return [
    {
      label: "Extend",
      title: `Change the due date of ${holder}'s loan`,
      fields: until,
      initial: { due_on: `${dueOn ?? ""}` },
      run: changing((values) => ({ action: "extend", ...term(values) }), "The loan has its new date."),
    },
    {
      label: "Transfer",
      title: `Pass it from ${holder} to someone else`,
      fields: [PERSON],
      run: changing(({ person }) => ({ action: "transfer", person: `id:${person}` }), "Transferred."),
    },
    {
      label: "Swap",
      title: `Give ${holder} a replacement`,
      intro: "This one goes to repair. The replacement takes over its loan and its licence seats.",
      fields: [
        { name: "replacement", type: "link", to: "assets", required: true },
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
      fields: [NOTES],
      run: runTool(
        "checkin_asset",
        ({ notes }) => ({ ...loan, notes }),
        () => "Checked in.",
      ),
    },
  ];
}

export const equipping = (person: Row, today: string): Action => ({
  label: "Check out",
  title: `Check out to ${person.name}`,
  primary: true,
  fields: (values) => [{ name: "assets", type: "assets", required: true }, ...until(values)],
  initial: { due_on: daysAfter(today, 14) },
  run: runTool(
    "equip_person",
    (values) => ({ person: `id:${person.id}`, on: today, assets: lines(values.assets), ...term(values) }),
    () => `Checked out to ${person.name}.`,
  ),
});
