import { api, body, data, type Schemas } from "../api/client";
import { type Action, ActionButton, filled } from "../forms/Action";
import { PagedList } from "../ui/PagedList";
import { Badge, Section, Table } from "../ui/parts";
import { moment } from "../ui/words";
import { Secret } from "./Secret";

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
    return { message: `The token of ${token.name} is made.`, detail: <Secret value={token.secret} /> };
  },
};

const revoking = (name: string): Action => ({
  label: "Revoke",
  title: `Revoke the token of ${name}?`,
  intro: "It stops working at once, and its runs are cancelled. This cannot be undone.",
  run: () => api.DELETE("/api/tokens/{name}", { params: { path: { name } } }).then(() => ({ message: "Revoked." })),
});

export const Tokens = () => (
  <Section title="Access tokens" actions={<ActionButton action={creating} />}>
    <PagedList
      of="tokens"
      none="There are none yet."
      load={(query) => body(api.GET("/api/tokens", { params: { query } }))}
    >
      {(tokens) => (
        <Table headers={["Name", "Role", "Made", "Expires", ""]}>
          {tokens.map(({ id, name, role, person, created_by, created_at, revoked_at, expires_at, expired }) => (
            <tr key={id} className="small-buttons whitespace-nowrap">
              <td className="font-medium">{name}</td>
              <td>{person ? `${role}, as ${person}` : role}</td>
              <td>
                {moment(created_at)}, by {created_by}
              </td>
              <td>{expires_at ? moment(expires_at) : "Never"}</td>
              <td className="text-right">
                {revoked_at || expired ? (
                  <Badge>{revoked_at ? "revoked" : "expired"}</Badge>
                ) : (
                  <ActionButton action={revoking(name)} />
                )}
              </td>
            </tr>
          ))}
        </Table>
      )}
    </PagedList>
  </Section>
);
