/** The usual schedules in people's words, and as the cron expressions that are stored. */
import type { Values } from "../forms/fields";

const DAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** Each has the last three fields of its expression. */
export const REPEATS: Record<string, string> = {
  "Every day": "* * *",
  "Monday to Friday": "* * 1-5",
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 0].map((day) => [`Every ${DAYS[day]}`, `* * ${day}`])),
  "The first of each month": "1 * *",
};
export const OTHER = "At other times";

const dayNumber = (name: string) => `${DAYS.findIndex((day) => day.toLowerCase().startsWith(name))}`;

export function fromCron(cron: string): Values {
  const [, minute, hour, days] = /^(\d\d?) (\d\d?) (.+)$/.exec(cron.trim().toLowerCase().replace(/\s+/g, " ")) ?? [];
  const numbered = days?.replace(/[a-z]{3}/g, dayNumber).replace(/^\* \* 7$/, "* * 0");
  const repeats = Object.keys(REPEATS).find((each) => REPEATS[each] === numbered);
  return repeats
    ? { repeats, at: `${hour!.padStart(2, "0")}:${minute!.padStart(2, "0")}`, cron }
    : { repeats: OTHER, cron };
}

export function toCron({ repeats = "", at = "", cron = "" }: Values) {
  const [hour, minute] = at.split(":").map(Number);
  return repeats in REPEATS ? `${minute} ${hour} ${REPEATS[repeats]}` : cron;
}

export function cronInWords(cron: string) {
  const { repeats, at } = fromCron(cron);
  return at ? `${repeats} at ${at}` : `By the cron expression ${cron}`;
}
