import { expect, test } from "vitest";
import { dayOrMoment, duration, figure, moment, setZone } from "./words";

test.each([
  [0, "0"],
  [7, "7"],
  [999, "999"],
  [1000, "1,000"],
  [-100, "-100"],
  [-1000, "-1,000"],
  [12_345, "12,345"],
  [100_000, "100,000"],
  [1_234_567, "1,234,567"],
  [Number.MAX_SAFE_INTEGER, "9,007,199,254,740,991"],
  [1234.5678, "1,234.568"],
  [1e21, "1,000,000,000,000,000,000,000"],
])("%d reads as %s", (number, text) => expect(figure(number)).toBe(text));

test("a length of time has a unit that suits it", () =>
  expect([1234, 185_000, 90_181_300].map(duration)).toEqual(["1.2 s", "3 minutes", "25 hours"]));

test("the first moment of the inventory's day is shown as that day, without a time", () => {
  setZone("Asia/Tokyo");
  expect(dayOrMoment("2025-01-05T15:00:00Z")).toBe("2025-01-06");
  expect(dayOrMoment("2025-01-06T00:00:00Z")).toBe(moment("2025-01-06T00:00:00Z"));
  // Showing a day must not cost later moments their time.
  expect(moment("2025-01-06T00:17:00Z")).toContain("9:17");
});
