import { expect, test } from "vitest";
import { cronInWords, fromCron, toCron } from "./repeats";

test.each([
  ["0 8 * * mon", "Every Monday at 08:00", "0 8 * * 1"],
  ["30  17 * * MON-FRI", "Monday to Friday at 17:30", "30 17 * * 1-5"],
  ["5 0 * * 7", "Every Sunday at 00:05", "5 0 * * 0"],
  ["0 6 1 * *", "The first of each month at 06:00", "0 6 1 * *"],
  ["0 6 1 jan *", "By the cron expression 0 6 1 jan *", "0 6 1 jan *"],
  ["0 8,16 * * *", "By the cron expression 0 8,16 * * *", "0 8,16 * * *"],
  ["@daily", "By the cron expression @daily", "@daily"],
])("%s is told in words, and saved with the same meaning", (cron, words, saved) => {
  expect([cronInWords(cron), toCron(fromCron(cron))]).toEqual([words, saved]);
});
