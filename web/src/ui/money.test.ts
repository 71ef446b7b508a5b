import { expect, test } from "vitest";
import { money, totals } from "./money";

test("an amount is shown in its currency, or bare if it has none", () => {
  expect([money(900, "GBP"), money(1299.5, "EUR"), money(-50, "CAD"), money(1200, null)]).toEqual([
    "£900",
    "€1,299.50",
    "-CA$50",
    "1,200",
  ]);
});

test("totals in several currencies stay apart", () => {
  expect(totals({ GBP: 900.4, JPY: 150000, unspecified: 5 })).toBe("£900 + ¥150,000 + 5");
});
