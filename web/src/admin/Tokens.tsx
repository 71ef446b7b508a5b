import { api, body, data, type Schemas } from "../api/client";
import { type Action, ActionButton, filled } from "../forms/Action";
import { PagedList } from "../ui/PagedList";
import { Badge, Section } from "../ui/parts";
import { moment } from "../ui/words";
import { NewSecrets, newSecrets } from "./Secret";

const creating: Action = {
  label: "Add",
  title: "New token",
  initial: { role: "viewer" },
  fields: [
    { name: "name", required: true, hint: "The audit trail shows it." },
    {
      name: "role",
      type: "choice",
      choices: ["employee", "viewer", "operator", "admin", "alerts"],
      required: true,
      hint: "An employee sees only their own things. An alerts token can only post alerts.",
    },
    { name: "person", hint: "Their email. An employee’s token needs it." },
    { name: "expires_in_days", type: "number", hint: "Without this, it lasts until it is revoked." },
  ],
  async run(values) {
    const token = await data(api.POST("/api/tokens", { body: filled(values) as unknown as Schemas["TokenRequest"] }));
    newSecrets.show({ of: "token", name: token.name, value: token.secret });
    return { message: `The token of ${token.name} is made.` };
  },
};

const revoking = (name: string): Action => ({
  label: "Revoke",
  title: `Revoke the token of ${name}?`,
  intro: "It stops working at once, and its runs are cancelled. This cannot be undone.",
  async run() {
    await api.DELETE("/api/tokens/{name}", { params: { path: { name } } });
    newSecrets.forget({ of: "token", name });
    return { message: "Revoked." };
  },
});

export const Tokens = () => (
  <Section title="Access tokens" actions={<ActionButton action={creating} />}>
    <NewSecrets of="token" />
    <PagedList
      of="tokens"
      none="There are none yet."
      load={(query) => body(api.GET("/api/tokens", { params: { query } }))}
    >
      {(tokens) => (
        <ul className="divide-line/60 divide-y">
          {tokens.map(({ id, name, role, person, created_by, created_at, revoked_at, expires_at, expired }) => (
            <li key={id} className="small-buttons flex items-center justify-between gap-2 py-2">
              <p className="min-w-0 wrap-anywhere">
                <strong className="font-medium">{name}</strong>, {person ? `${role}, as ${person}` : role}
                <span className="text-soft block text-xs">
                  Made on {moment(created_at)} by {created_by}
                  {expires_at && !revoked_at && ` · ${expired ? "expired" : "expires"} on ${moment(expires_at)}`}
                </span>
              </p>
              {revoked_at || expired ? (
                <Badge>{revoked_at ? "revoked" : "expired"}</Badge>
              ) : (
                <ActionButton action={revoking(name)} />
              )}
            </li>
          ))}
        </ul>
      )}
    </PagedList>
  </Section>
);
