/** IT's part in requests: filing one for somebody, and answering it. */
import type { Me } from "../api/client";
import { type Action, filled, previewTool, runTool } from "../forms/Action";
import type { FormField, Values } from "../forms/fields";
import { is, type Row } from "./kinds";

type Result = { summary: string; outcome?: string };

const TYPES = {
  equipment: "They want equipment",
  licence: "They want a licence",
  repair: "Something needs repair",
  lost: "Something is lost",
  return: "They are returning something",
};
const MODELS: FormField["suggests"] = ["assets", "model"];
const REASON: FormField = { name: "reason", type: "prose", hint: "They and their manager can read it." };
const CHOICES: Record<string, FormField[]> = {
  equipment: [
    {
      name: "asset",
      label: "What to give",
      hint: "A tag, category, model or stock item. Blank takes it as asked.",
      suggests: MODELS,
    },
    { name: "due_on", label: "Due back", type: "date", hint: "Blank lends it for good." },
  ],
  licence: [{ name: "asset", label: "Licence", hint: "Blank takes it as asked.", suggests: ["licences", "name"] }],
  repair: [
    {
      name: "asset",
      label: "Replacement",
      hint: "A tag, category or model. Blank only books the repair.",
      suggests: MODELS,
    },
  ],
};

const isWish = (type: unknown) => type === "equipment" || type === "licence";
const say = ({ summary }: Result) => summary;

const wanted = (type?: string): FormField => ({
  name: "item",
  label: "What they want",
  required: true,
  suggests: type === "licence" ? ["licences", "name"] : ["assets", "category"],
});

function theirAsset(person?: string): FormField {
  const where = [is("custodian.id", person || 0), is("status", "retired", "ne"), is("status", "lost", "ne")];
  const otherwise = person ? "They do not hold it." : "Choose the person first.";
  return {
    name: "asset",
    label: "Which of their assets",
    type: "asset",
    required: true,
    purpose: { only: { where, otherwise } },
  };
}

export const filing = (): Action => ({
  label: "New request",
  title: "File a request for somebody",
  confirm: "File it",
  primary: true,
  initial: { type: "equipment" },
  fields: ({ type, person }) => [
    { name: "person", type: "link", to: "people", required: true, purpose: { link: "requests.person" } },
    { name: "type", type: "choice", choices: Object.keys(TYPES), labels: TYPES, required: true },
    isWish(type) ? wanted(type) : theirAsset(person),
    REASON,
  ],
  run: runTool(
    "create_request",
    ({ person, type, item, asset, reason }) => ({
      person: `id:${person}`,
      type,
      ...(isWish(type) ? { item } : { asset }),
      reason: reason || undefined,
    }),
    say,
  ),
});

/** A row of a list offers only the step that is IT's to take next, and none if its columns do not tell which. */
export function requestActions(request: Row, isInList = false, me?: Me): Action[] {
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
  // Nobody answers their own request.
  const isOwn = Boolean(me?.person) && me?.person?.id === request.person_id;
  const mayAnswer = status === "open" && !isOwn;
  const mayFulfil = !waitsForManager && !(isOwn && status === "open" && isWish(type));
  if (isInList) return waitsForManager ? [] : [fulfil];
  return [
    answer("Withdraw"),
    ...(mayAnswer ? [answer("Deny")] : []),
    ...(mayAnswer && isWish(type) ? [answer("Approve")] : []),
    ...(mayFulfil ? [fulfil] : []),
  ];
}
