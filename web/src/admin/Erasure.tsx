import { useQuery } from "@tanstack/react-query";
import { api, data } from "../api/client";
import { ActionButton, ActionButtons } from "../forms/Action";
import { useKinds } from "../records/kinds";
import { Blank, Problem, Section, Table } from "../ui/parts";
import { capital, figure, spaced } from "../ui/words";
import { erasing } from "./erasing";

export function Erasure() {
  const kinds = Object.values(useKinds()).filter((kind) => kind.has_custom_fields);
  const { data: secrets, error } = useQuery({
    queryKey: ["stored secrets"],
    queryFn: () => data(api.GET("/api/erasures/secrets")),
  });
  const person = erasing("Erase a person", ({ person }) => ({ person }), [
    { name: "person", required: true, hint: "A whole name, an email or a username, even of someone who was deleted." },
  ]);
  const field = erasing("Erase a field", ({ kind, field }) => ({ kind, field }), [
    { name: "kind", type: "choice", choices: kinds.map(({ name }) => name), required: true },
    { name: "field", required: true, hint: "A custom field goes with all the values that it has ever had." },
  ]);
  return (
    <>
      <Section
        title="Erasure"
        actions={<ActionButtons actions={[person, field].map((action) => ({ ...action, label: action.title }))} />}
      >
        <p className="text-soft">
          An erasure takes a person or a field out of every record, the audit trail too. You see what would go first.
        </p>
      </Section>
      <Section title="Stored secrets">
        <Problem error={error} />
        {secrets?.length === 0 && <Blank>No stored secret is known.</Blank>}
        {secrets && secrets.length > 0 && (
          <Table headers={["Kind", "Field", "What is hidden", "Records", ""]}>
            {secrets.map(({ kind, field, is_whole, records }) => (
              <tr key={`${kind} ${field}`} className="small-buttons">
                <td>{capital(spaced(kind))}</td>
                <td className="font-medium">{field}</td>
                <td>{is_whole ? "The whole field" : "The secrets in its text"}</td>
                <td>{records ? figure(records) : "Only in the audit trail"}</td>
                <td className="text-right">
                  <ActionButton
                    action={erasing(`Erase from ${spaced(kind)}: ${field}`, () => ({
                      kind,
                      field,
                      only_secrets: !is_whole,
                    }))}
                  />
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Section>
    </>
  );
}
