import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, data, type Schemas } from "../api/client";
import { type Action, ActionButton, ActionButtons } from "../forms/Action";
import { type FormField, lines, type Values } from "../forms/fields";
import { Badge, Blank, Problem, Section } from "../ui/parts";
import { moment } from "../ui/words";
import { changedFrom } from "./editing";
import { topicsOf, topicsOffered } from "./events";
import { finished } from "./Jobs";
import { NewSecrets, newSecrets } from "./Secret";

type Channel = Schemas["ChannelInfo"];

const TYPES = { webhook: "Webhook", slack: "Slack", email: "Email" };
const ADDRESSES = {
  webhook: "Such as https://example.com/hook.",
  slack: "A channel, such as #it.",
  email: "One or more, with commas between them.",
};
/** In place of an address. */
const EACH_PERSON = "borrower";
const MATCHED = "check.matched";

function eventsIn({ personal, events }: Values, had?: string[]) {
  const topics = topicsOffered(Boolean(personal), had);
  return [...new Set(lines(events).flatMap((topic) => topics[topic] ?? []))];
}

const checksIn = (values: Values) => (eventsIn(values).includes(MATCHED) ? lines(values.checks) : []);

function topicFields(values: Values, checkNames: string[], had?: string[]): FormField[] {
  const choices = Object.keys(topicsOffered(Boolean(values.personal), had));
  const hint = values.personal
    ? "With none ticked, they hear of all these but equipment to accept."
    : "With none ticked, it gets only the answers of scheduled prompts.";
  const fields: FormField[] = [{ name: "events", label: "It hears of", type: "ticks", choices, hint }];
  if (eventsIn(values).includes(MATCHED))
    fields.push({
      name: "checks",
      type: "ticks",
      choices: checkNames,
      hint: "With none ticked, it hears of every check.",
    });
  return fields;
}

/** A webhook has one address, whatever was ticked before it was chosen. */
const asMeant = (values: Values): Values => (values.type === "webhook" ? { ...values, personal: "" } : values);

const creating = (checkNames: string[]): Action => ({
  label: "Add",
  title: "New channel",
  initial: { type: "webhook" },
  fields(typed) {
    const [values, type] = [asMeant(typed), typed.type as Channel["type"]];
    const fields: FormField[] = [
      { name: "name", required: true },
      { name: "type", type: "choice", choices: Object.keys(TYPES), labels: TYPES, required: true },
    ];
    if (type !== "webhook")
      fields.push({ name: "personal", label: "Tell each person of their own things", type: "boolean" });
    if (!values.personal) fields.push({ name: "address", required: true, hint: ADDRESSES[type] });
    return [...fields, ...topicFields(values, checkNames)];
  },
  async run(typed) {
    const values = asMeant(typed);
    const body = {
      name: values.name!,
      type: values.type as Channel["type"],
      address: values.personal ? EACH_PERSON : values.address!,
      events: eventsIn(values),
      checks: checksIn(values),
    };
    const { name, secret } = await data(api.POST("/api/channels", { body }));
    if (secret) newSecrets.show({ of: "channel", name, value: secret });
    return { message: "The channel was added." };
  },
});

function editing({ name, type, address, events, checks }: Channel, checkNames: string[]): Action {
  const initial = {
    // The server shows only a webhook's host, since the rest may be a secret.
    address: type === "webhook" ? "" : address,
    personal: address === EACH_PERSON ? "true" : "",
    events: Object.keys(topicsOf(events)).join("\n"),
    checks: (checks ?? []).join("\n"),
  };
  const where: FormField =
    type === "webhook"
      ? {
          name: "address",
          label: "New address",
          hint: `Leave it blank to keep the one it has. Another host gets a new secret.`,
        }
      : { name: "address", required: true, hint: ADDRESSES[type] };
  return {
    label: "Edit",
    title: `Edit the channel ${name}`,
    confirm: "Save",
    initial,
    fields: (values) => [
      ...(initial.personal ? [] : [where]),
      ...topicFields(values, [...new Set([...checkNames, ...(checks ?? [])])], events),
    ],
    async run(values) {
      const changed = changedFrom(initial, values);
      const body = {
        address: changed.address,
        events: "events" in changed ? eventsIn(values, events) : undefined,
        checks: "checks" in changed || !eventsIn(values).includes(MATCHED) ? checksIn(values) : undefined,
      };
      const { secret } = await data(api.PATCH("/api/channels/{name}", { params: { path: { name } }, body }));
      if (secret) newSecrets.show({ of: "channel", name, value: secret });
      return { message: "Saved." };
    },
  };
}

const switchingOn = (name: string): Action => ({
  label: "Switch on",
  title: `Switch on the channel ${name}?`,
  intro: "It gets the reminders and matches that still hold, but not the other events of the time that it was off.",
  async run() {
    await data(api.POST("/api/channels/{name}/enable", { params: { path: { name } } }));
    return { message: "The channel is switched on." };
  },
});

const testing = (name: string): Action => ({
  label: "Send a test",
  title: `Send a test message to ${name}?`,
  async run() {
    await finished(await data(api.POST("/api/channels/{name}/test", { params: { path: { name } } })));
    return { message: "It was delivered." };
  },
});

const removing = (name: string): Action => ({
  label: "Remove",
  title: `Remove the channel ${name}?`,
  intro: "This cannot be undone.",
  async run() {
    await api.DELETE("/api/channels/{name}", { params: { path: { name } } });
    newSecrets.forget({ of: "channel", name });
    return { message: "The channel was removed." };
  },
});

export function Channels() {
  const { data: channels, error } = useQuery({ queryKey: ["channels"], queryFn: () => data(api.GET("/api/channels")) });
  const { data: known = [] } = useQuery({
    queryKey: ["names of checks"],
    queryFn: () => data(api.GET("/api/checks", { params: { query: { per_page: 100 } } })),
  });
  const checkNames = known.map(({ name }) => name);
  return (
    <Section title="Channels" actions={<ActionButton action={creating(checkNames)} />}>
      <NewSecrets of="channel" />
      <Problem error={error} />
      {channels?.length === 0 && <Blank>There are none, so no reminder or incident reaches anyone.</Blank>}
      <ul className="divide-line/60 divide-y">
        {channels?.map((channel) => (
          <Listed key={channel.name} {...{ channel, checkNames }} />
        ))}
      </ul>
    </Section>
  );
}

function Listed({ channel, checkNames }: { channel: Channel; checkNames: string[] }) {
  const { name, type, address, events, checks, waiting, failed, off_since, off_reason } = channel;
  const isPersonal = address === EACH_PERSON;
  return (
    <li className="small-buttons flex flex-wrap items-center gap-1.5 py-2">
      <p className="min-w-64 grow basis-0 wrap-anywhere">
        <strong className="font-medium">{name}</strong>, {TYPES[type]} to{" "}
        {isPersonal ? "each person, of their own things" : address}{" "}
        {Boolean(waiting || failed) && (
          <Link className="link" href="/admin/jobs">
            {[waiting && `${waiting} waiting`, failed && `${failed} failed`].filter(Boolean).join(", ")}
          </Link>
        )}
        {off_since && (
          <span className="block">
            <Badge tone="bad">Switched off</Badge> since {moment(off_since)}. {off_reason}
          </span>
        )}
        <span className="text-soft block text-xs">
          {Object.keys(topicsOf(events)).join(" · ") || "Only scheduled prompts"}
        </span>
        {checks && <span className="text-soft block text-xs">Its checks: {checks.join("; ") || "all removed"}</span>}
      </p>
      <ActionButtons
        actions={[
          off_since ? switchingOn(name) : null,
          !isPersonal && testing(name),
          editing(channel, checkNames),
          removing(name),
        ]}
      />
    </li>
  );
}
