/** The server's sentences in the terms of the screen. Only coded parts are reworded, so what users typed never is. */
import type { Schemas } from "../api/client";
import { spaced } from "./words";

export type Part = Schemas["SentencePart"];

/** The import page's controls, by the option that each sets. */
export const CONTROLS = {
  map: "Columns",
  kind: "The rows are",
  encoding: "Encoding",
  date_order: "A date like 03/04/2026 is",
  create_missing: "Create unknown services or assets",
  mirror: "The file is all that its source knows",
  sheet: "Sheets",
};

const FIELDS: Record<string, string> = { budget_usd: "Most to spend" };

function control(option: string) {
  if (option === "map_value") return `the values under “${CONTROLS.map}”`;
  return `“${CONTROLS[option as keyof typeof CONTROLS] ?? spaced(option)}”`;
}

/** Its type makes the build fail until a new code has words here. Empty words leave out advice that is not needed. */
const WORDS: Record<NonNullable<Part["code"]>, string | ((name: string, text: string) => string)> = {
  field: (name) => FIELDS[name] ?? spaced(name.replace(/_id$/, "")),
  label: (label) => label.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase()),
  choice: spaced,
  option: control,
  record: (name) => name && `${name}, `,
  lent_now: "",
  returned_now: (_, text) => (text.startsWith(";") ? "; returned now" : "returned now"),
  map_column: ` If so, choose it under ${control("map")}.`,
  name_column: ` Say which under ${control("map")}.`,
  map_value: ` Say which under ${control("map")}.`,
  choose_date_order: ` Say which with ${control("date_order")}.`,
  choose_sheets: ` See ${control("sheet")}.`,
  drop_needs_consent: "",
  consent_to_drop: " If they have really gone, preview the sync and confirm it.",
  take_old_file: " If the file is right, choose “Take the file's”.",
  list_fields: "",
  find_ids: "",
  use_contains: " “Contains” takes them too.",
  filter_on_one_field: " For an exact count, add a filter on one field.",
  read_other_kind: "",
  read_again: "",
  own_tools: "the buttons on its page",
  change_custodian: "",
  settle_category: " The category decides, and an admin can say which it is under “Category types”.",
  plan_again: "",
  offboard: " Any device that they hold is to be collected. Offboarding them hands over the rest.",
  see_change: "",
  configure_model: " Add your own key under Settings, or use the scripted model.",
  bring_key: "Sign in, or add your own key under Settings.",
  start_conversation: " Start a new chat.",
  do_not_retry: "",
  see_setting: "",
};

function inOurWords({ text, code, name }: Part) {
  // A newer server may have a code that this page does not know.
  const words = (code && WORDS[code]) ?? text;
  return typeof words === "string" ? words : words(name ?? "", text);
}

export const worded = (text: string, parts?: Part[]) => (parts?.length ? parts.map(inOurWords).join("") : text);

export const eachWorded = (texts: string[] = [], parts?: Part[][]) =>
  texts.map((text, place) => worded(text, parts?.[place]));

export interface Failure {
  message: string;
  details?: Record<string, unknown>;
}

export const messageOf = ({ message, details }: Failure) => worded(message, details?.parts as Part[] | undefined);
