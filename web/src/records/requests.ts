/** IT's part in requests: filing one for somebody, and answering it. */
import { type Action, filled, previewTool, runTool } from "../forms/Action";
import type { FormField, Values } from "../forms/fields";
import type { Row } from "./kinds";

type Result = { summary: string; outcome?: string };

const TYPES = ["equipment", "licence", "repair", "lost", "return"];
const REASON: FormField = { name: "reason", type: "prose", hint: "They and their manager can read it." };
const CHOICES: Record<string, FormField[]> = {
  equipment: [
    { name: "asset", label: "What to give", hint: "A tag, category, model or stock item. Blank takes it as asked." },
    { name: "due_on", label: "Due back", type: "date", hint: "Blank lends it for good." },
  ],
  licence: [{ name: "asset", label: "Licence", hint: "Blank takes it as asked.", suggests: ["licences", "name"] }],
  repair: [{ name: "asset", label: "Replacement", hint: "A tag, category or model. Blank only books the repair." }],
};

const isWish = (type: unknown) => type === "equipment" || type === "licence";
const say = ({ summary }: Result) => summary;

export const filing = (): Action => ({
  label: "New request",
  title: "File a request for somebody",
  confirm: "File it",
  primary: true,
  initial: { type: "equipment" },
  fields: ({ type }) => [
    { name: "person", type: "link", to: "people", required: true },
    { name: "type", type: "choice", choices: TYPES, required: true },
    { name: "what", label: isWish(type) ? "What they want" : "Which of their assets", required: true },
    REASON,
  ],
  run: runTool(
    "create_request",
    ({ person, type, what, reason }) => ({
      person: `id:${person}`,
      type,
      [isWish(type) ? "item" : "asset"]: what,
      reason,
    }),
    say,
  ),
});

/** A row of a list offers only the step that is IT's to take next, and none if its columns do not tell which. */
export function requestActions(request: Row, isInList = false): Action[] {
  const { id, type, status, person, approver } = request;
  if ((status !== "open" && status !== "approved") || !type || !person || approver === undefined) return [];
  const what = isWish(type) ? `${person}'s request for “${request.item ?? type}”` : `${person}'s report`;
  const input = (action: string) => (values: Values) => ({ request: id, action, ...filled(values) });
  const waitsForManager = status === "open" && Boolean(approver);
  const answer = (label: string): Action => ({
    label,
    title: `${label} ${what}?`,
    intro: waitsForManager && `It waits for ${approver}. It will be recorded that you answered in their place.`,
    fields: [REASON],
    run: runTool("answer_request", input(label.toLowerCase()), say),
  });
  const fulfil: Action = {
    label: "Fulfil",
    title: `Fulfil ${what}`,
    primary: !isInList,
    intro: request.reason,
    fields: CHOICES[`${type}`],
    ...previewTool("answer_request", input("fulfil"), say, ({ outcome }) => outcome),
  };
  if (isInList) return waitsForManager ? [] : [fulfil];
  return [
    answer("Withdraw"),
    ...(status === "open" ? [answer("Deny")] : []),
    ...(status === "open" && isWish(type) ? [answer("Approve")] : []),
    ...(waitsForManager ? [] : [fulfil]),
  ];
}
