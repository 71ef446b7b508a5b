import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, data, type Schemas } from "../api/client";
import { type Action, ActionButton, ActionButtons } from "../forms/Action";
import { lines } from "../forms/fields";
import { Badge, Blank, Problem, Section } from "../ui/parts";
import { moment } from "../ui/words";
import { finished } from "./Jobs";
import { Secret } from "./Secret";

const EVENTS = [
  ...["checkout.*", "maintenance.due", "warranty.expiring", "licence.expiring", "stock.low"],
  ...["check.matched", "approval.requested", "incident.*", "sync.failed", "record.changed", "digest"],
];
const ADDRESSES: Record<string, string> = {
  webhook: "A URL.",
  slack: "A channel, such as #it, or borrower.",
  email: "Addresses with commas between them, or borrower.",
};

const creating = (checkNames: string[]): Action => ({
  label: "Add",
  title: "New channel",
  initial: { type: "webhook" },
  fields: ({ type = "", events }) => [
    { name: "name", required: true },
    { name: "type", type: "choice", choices: Object.keys(ADDRESSES), required: true },
    { name: "address", required: true, hint: ADDRESSES[type] },
    { name: "events", type: "ticks", choices: EVENTS },
    ...(lines(events).includes("check.matched")
      ? [{ name: "checks", type: "ticks", choices: checkNames, hint: "With none ticked, it hears of every check." }]
      : []),
  ],
  async run({ events, checks, ...values }) {
    const chosen = lines(events).includes("check.matched") ? lines(checks) : [];
    const body = { ...values, events: lines(events), checks: chosen } as Schemas["ChannelRequest"];
    const { secret } = await data(api.POST("/api/channels", { body }));
    return { message: "The channel was added.", detail: secret && <Secret value={secret} /> };
  },
});

const switchingOn = (name: string): Action => ({
  label: "Switch on",
  title: `Switch on the channel ${name}?`,
  intro: "It gets the reminders and matches that still hold, but not the other events of the time that it was off.",
  async run() {
    await data(api.POST("/api/channels/{name}/enable", { params: { path: { name } } }));
    return { message: "The channel is switched on." };
  },
});

const actionsOn = (name: string, params = { path: { name } }): Action[] => [
  {
    label: "Send a test",
    title: `Send a test message to ${name}?`,
    async run() {
      await finished(await data(api.POST("/api/channels/{name}/test", { params })));
      return { message: "It was delivered." };
    },
  },
  {
    label: "Remove",
    title: `Remove the channel ${name}?`,
    intro: "This cannot be undone.",
    run: () => api.DELETE("/api/channels/{name}", { params }).then(() => ({ message: "The channel was removed." })),
  },
];

export function Channels() {
  const { data: channels, error } = useQuery({ queryKey: ["channels"], queryFn: () => data(api.GET("/api/channels")) });
  const { data: known = [] } = useQuery({
    queryKey: ["names of checks"],
    queryFn: () => data(api.GET("/api/checks", { params: { query: { per_page: 100 } } })),
  });
  return (
    <Section title="Channels" actions={<ActionButton action={creating(known.map(({ name }) => name))} />}>
      <Problem error={error} />
      {channels?.length === 0 && <Blank>There are none, so no reminder or incident reaches anyone.</Blank>}
      <ul className="divide-line/60 divide-y">
        {channels?.map(({ name, type, address, events, checks, waiting, failed, off_since, off_reason }) => (
          <li key={name} className="small-buttons flex flex-wrap items-center gap-1.5 py-2">
            <p className="min-w-48 grow basis-0 wrap-anywhere">
              <strong className="font-medium">{name}</strong>, {type}: {address}{" "}
              {Boolean(waiting || failed) && (
                <Link className="link" href="/admin/jobs">
                  {waiting} waiting, {failed} failed
                </Link>
              )}
              {off_since && (
                <span className="block">
                  <Badge tone="bad">Switched off</Badge> since {moment(off_since)}. {off_reason}
                </span>
              )}
              <span className="text-soft block text-xs">{events.join(", ") || "Only scheduled prompts"}</span>
              {checks && (
                <span className="text-soft block text-xs">Its checks: {checks.join("; ") || "all removed"}</span>
              )}
            </p>
            <ActionButtons actions={[off_since ? switchingOn(name) : null, ...actionsOn(name)]} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
