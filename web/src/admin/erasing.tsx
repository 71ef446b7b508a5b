/** Erasing a person or a field. It is always reviewed first, since it cannot be undone. */
import { api, type Schemas } from "../api/client";
import { orAsJob, outcome } from "../api/jobs";
import type { Action } from "../forms/Action";
import type { Values } from "../forms/fields";
import { Notes } from "../ui/parts";
import { count, figure } from "../ui/words";

type Subject = Schemas["ErasureRequest"];

const FILES_WAITING = "Some files could not be destroyed yet. Nobody can download them, and the worker will try again.";

const places = (rows: Record<string, number>) =>
  Object.entries(rows)
    .map(([place, number]) => `${place} (${figure(number)})`)
    .join(", ");

const whatStays = ({ left }: Schemas["Erasure"]) =>
  Object.keys(left).length ? `A name or a value that may be something else's stays in: ${places(left)}.` : null;

function Review({ erasure }: { erasure: Schemas["Erasure"] }) {
  const { subject, placeholder, erased, records, tokens_revoked, files_removed, not_reached } = erasure;
  return (
    <section aria-label="Preview" className="space-y-2 wrap-anywhere">
      <p className="font-medium">This would erase {subject}.</p>
      {placeholder && <p>Their loans and counts stay, under the name “{placeholder}”.</p>}
      <p>{Object.keys(erased).length ? `It goes from: ${places(erased)}.` : "It is stored nowhere."}</p>
      <Notes
        notes={[
          records.length ? `Records whose own text changes: ${records.join(", ")}.` : null,
          tokens_revoked ? `It would revoke ${count(tokens_revoked, "token")} in their name.` : null,
          files_removed ? `It would remove ${count(files_removed, "attached file")} of theirs.` : null,
          whatStays(erasure),
        ]}
      />
      <p>An erasure cannot reach:</p>
      <ul className="text-soft list-disc pl-5">
        {not_reached.map((each) => (
          <li key={each}>{each}</li>
        ))}
      </ul>
    </section>
  );
}

export function erasing(title: string, subject: (values: Values) => Subject, fields?: Action["fields"]): Action {
  const send = (values: Values, dry_run: boolean, key?: string) =>
    outcome<Schemas["Erasure"]>(
      api.POST("/api/erasures", { body: { ...subject(values), dry_run }, headers: orAsJob(key) }),
    );
  return {
    label: "Erase",
    title,
    confirm: "Erase for good",
    intro: "It goes from the records, the audit trail and every conversation. This cannot be undone.",
    fields,
    preview: async (values) => <Review erasure={await send(values, true)} />,
    async run(values, key) {
      const done = await send(values, false, key);
      return {
        message: `Erased ${done.subject}.`,
        warnings: [whatStays(done), done.files_waiting ? FILES_WAITING : null],
      };
    },
  };
}
