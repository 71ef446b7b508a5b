import { type Action, filled, runTool } from "../forms/Action";
import type { FormField, Values } from "../forms/fields";
import type { Row } from "../records/kinds";
import { PAGE } from "./queries";

const calling = (tool: string, input: (values: Values) => object) =>
  runTool<{ summary: string }>(tool, input, ({ summary }) => summary);

const words = (name: string, label: string, required = false): FormField => ({ name, label, type: "prose", required });

export const wishing = (type: "equipment" | "licence"): Action => ({
  label: type === "equipment" ? "Request equipment" : "Request a licence",
  title: type === "equipment" ? "Request equipment" : "Request a licence",
  confirm: "Send",
  primary: type === "equipment",
  fields: [
    { name: "item", label: type === "equipment" ? "What do you need?" : "Which software?", required: true },
    words("reason", "Why?"),
  ],
  run: calling("create_request", (values) => ({ type, ...filled(values) })),
});

const REPORTS = {
  repair: ["Report a fault", "What is wrong?"],
  return: ["Return", "Anything that IT should know?"],
  lost: ["Report lost", "When and where did you last have it?"],
} as const;

export const reporting = (type: keyof typeof REPORTS, tag: unknown, name: string): Action => ({
  label: REPORTS[type][0],
  title: `${REPORTS[type][0]}: ${name}`,
  confirm: "Tell IT",
  fields: [words("reason", REPORTS[type][1], type === "repair")],
  run: calling("create_request", (values) => ({ type, asset: tag, ...filled(values) })),
});

const ANSWERS = { approve: "Approve", deny: "Deny", withdraw: "Withdraw" };

export const answering = (action: keyof typeof ANSWERS, request: Row, what: string): Action => ({
  label: ANSWERS[action],
  title: `${ANSWERS[action]}: ${what}`,
  primary: action === "approve",
  fields: [words("reason", "Reason")],
  run: calling("answer_request", (values) => ({ request: request.id, action, ...filled(values) })),
});

export const accepting = (loan: Row, name: string): Action => ({
  label: "Accept",
  title: `Accept ${name}?`,
  primary: true,
  intro: `You confirm that you have received it${loan.terms ? ", and agree to the terms that are shown with it" : ""}.`,
  run: calling("confirm_holding", () => ({ asset: loan.asset, answer: "accept", terms_version: loan.terms_version })),
});

export const confirming = (tag: unknown, name: string): Action => ({
  label: "I have it",
  title: `Do you have ${name}?`,
  primary: true,
  run: calling("confirm_holding", () => ({ asset: tag, answer: "have" })),
});

/** For those that are shown, and no others. */
export function confirmingAll(asked: Row[], total: number): Action {
  const ids = asked.slice(0, PAGE).map((each) => each.id);
  return {
    label: ids.length < total ? `I have the first ${ids.length}` : "I have all of these",
    title: ids.length < total ? `Do you have each of the first ${ids.length}?` : "Do you have every one of these?",
    confirm: "I have them",
    intro: "If one is missing, first press “This is wrong” beside it.",
    run: calling("confirm_holding", () => ({ confirmations: ids, answer: "have" })),
  };
}

export const disputing = (tag: unknown, name: string): Action => ({
  label: "This is wrong",
  title: `What is wrong about ${name}?`,
  confirm: "Tell IT",
  fields: [words("notes", "Such as that you never got it, or gave it back", true)],
  run: calling("confirm_holding", (values) => ({ asset: tag, answer: "dispute", ...values })),
});
