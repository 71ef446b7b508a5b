import { expect, test } from "vitest";
import { eachWorded, messageOf, type Part, worded } from "./sentences";

const shown = (...parts: Part[]) => worded(parts.map(({ text }) => text).join(""), parts);

test("a field has its label, and a setting is left out", () => {
  const field: Part = { text: "budget_usd", code: "field", name: "budget_usd" };
  const setting: Part = { text: " (MAX_COST)", code: "see_setting", name: "MAX_COST" };
  expect(shown(field, { text: ": The most is 5" }, setting)).toBe("Most to spend: The most is 5");
});

test("an option is named by its control", () =>
  expect(shown({ text: "--create-missing", code: "option", name: "create_missing" }, { text: " adds it." })).toBe(
    "“Create unknown services or assets” adds it.",
  ));

test.each(["in_use", "--force", "give --force", "due_on", "Rack (DC_ONE)"])(
  "a record called %s keeps its name",
  (name) => {
    const status: Part = { text: "in_use", code: "choice", name: "in_use" };
    expect(shown({ text: `${name}, asset: status available → ` }, status)).toBe(
      `${name}, asset: status available → in use`,
    );
    expect(messageOf({ message: `No asset matches "${name}".`, details: {} })).toBe(`No asset matches "${name}".`);
  },
);

test("a code of a newer server shows its text", () =>
  expect(shown({ text: "Ask first.", code: "unheard_of" as Part["code"] })).toBe("Ask first."));

test("each note goes with the parts in its place", () =>
  expect(eachWorded(["in_use", "due_on"], [[], [{ text: "due_on", code: "field", name: "due_on" }]])).toEqual([
    "in_use",
    "due on",
  ]));
