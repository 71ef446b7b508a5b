/** The events that a channel can hear of, in people's words. */
import { capital, spaced } from "../ui/words";

const TOPICS: Record<string, string[]> = {
  "Loans that are due or late": ["checkout.due", "checkout.overdue"],
  "Maintenance that is due": ["maintenance.due"],
  "Warranties that are ending": ["warranty.expiring"],
  "Licences that are ending": ["licence.expiring"],
  "Low stock": ["stock.low"],
  "New matches of checks": ["check.matched"],
  "Changes that wait for approval": ["approval.requested"],
  Incidents: ["opened", "updated", "investigated", "resolved"].map((step) => `incident.${step}`),
  Requests: ["opened", "amended", "passed", "approved", "denied", "fulfilled", "withdrawn"].map(
    (step) => `request.${step}`,
  ),
  "Equipment to accept": ["holding.given"],
  "Confirmations and disputes": ["holding.asked", "holding.disputed"],
  "Joiners and leavers": ["person.joined", "person.left", "person.plan_failed"],
  "Syncs that fail": ["sync.failed"],
  "Every change": ["record.changed"],
  "A daily digest": ["digest"],
};

const PERSONAL = /^(checkout|request|holding|person)\./;

const WORDS: Record<string, string> = {
  "checkout.due": "Loan due",
  "checkout.overdue": "Loan overdue",
  "holding.given": "Equipment to accept",
  "holding.asked": "Confirmation asked for",
  "holding.disputed": "Equipment disputed",
  "channel.test": "Test message",
  "schedule.answered": "Scheduled answer",
};

export const eventInWords = (event: string) => WORDS[event] ?? capital(spaced(event.replace(".", " ")));

/** A topic of which a channel has only a part is told event by event, so that an edit neither adds nor drops any. */
export function topicsOf(events: string[]) {
  const whole = Object.entries(TOPICS).filter(([, own]) => own.every((event) => events.includes(event)));
  const rest = events.filter((event) => !whole.some(([, own]) => own.includes(event)));
  return Object.fromEntries([...whole, ...rest.map((event) => [eventInWords(event), [event]] as [string, string[]])]);
}

/** What a form offers, beside what the channel has. */
export function topicsOffered(isPersonal: boolean, events: string[] = []) {
  const possible = Object.entries(TOPICS).filter(([, [first]]) => !isPersonal || PERSONAL.test(first!));
  return { ...Object.fromEntries(possible), ...topicsOf(events) };
}
