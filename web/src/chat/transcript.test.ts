import { expect, test } from "vitest";
import type { Schemas } from "../api/client";
import { played, RECORDINGS } from "../recordings";
import { describeResult } from "./summaries";
import { callsOf, EMPTY, fromSteps, reduce, type RunEvent } from "./transcript";

const fold = (...events: RunEvent[]) => events.reduce(reduce, EMPTY);
const text = (step: number, delta: string): RunEvent => ({ name: "text", data: { step, delta } });

test("there are eight recordings", () => expect(RECORDINGS).toHaveLength(8));

test.each(RECORDINGS)("$slug looks the same streamed as from its stored steps", ({ slug, steps }) => {
  const stored = fromSteps({
    steps,
    error: null,
    status: "succeeded",
    duration_ms: 1,
    cost_usd: 0,
    writes: 0,
    unsupported: [],
  });
  expect(played(slug).items).toEqual(stored.items);
  expect(stored.items.at(-1)?.kind).toBe("text");
});

test("each call has a line that tells its result", () => {
  const lines = (slug: string) => callsOf(played(slug)).map((call) => describeResult(call.output!));
  expect(lines("db-server-impact")).toEqual(["6 services down, 1 degraded"]);
  expect(lines("check-in")).toEqual(["AP-00014 returned by Rafael Muñoz"]);
  expect(lines("expired-warranty-maintenance")).toEqual(["4 found", "4 tasks booked, 0 skipped"]);
  expect(lines("check-out-conflict")[0]).toContain("already checked out to Isabel Costa");
});

test("a reset discards only its own step", () => {
  const { items } = fold(text(1, "Kept"), text(3, "Half"), { name: "step_reset", data: { step: 3 } }, text(3, "Whole"));
  expect(items.map((item) => "text" in item && item.text)).toEqual(["Kept", "Whole"]);
});

test("a question stands until the run moves on, and an unknown event changes nothing", () => {
  const asked: RunEvent = { name: "approval_required", data: { id: "p" } as Schemas["Proposal"] };
  expect(fold(asked, { name: "later", data: {} } as unknown as RunEvent).question?.id).toBe("p");
  expect(fold(asked, text(3, "Done")).question).toBeUndefined();
});
