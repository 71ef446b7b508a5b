import { useMutation, useQuery } from "@tanstack/react-query";
import { api, data, useMe } from "../api/client";
import { type Action, ActionButton, openAction } from "../forms/Action";
import type { FormField, Values } from "../forms/fields";
import { adding, editing, removing } from "../records/editing";
import { type Kind, type Row, useKinds } from "../records/kinds";
import { getRecord, listRecords, type Whole } from "../records/queries";
import { PagedList } from "../ui/PagedList";
import { Problem, Section } from "../ui/parts";
import { cronInWords, fromCron, OTHER, REPEATS, toCron } from "./repeats";

/** The kind's own action, with its cron expression asked for in words. Only an admin can list the channels. */
function inWords(action: Action, channels?: string[]): Action {
  const stored = action.initial?.cron;
  const initial = { ...action.initial, ...fromCron(stored || "0 8 * * 1") };
  function asStored({ repeats = "", at = "", ...values }: Values) {
    const cron = toCron({ ...values, repeats, at });
    // Times that were left alone keep their spelling, so that they are no change.
    return { ...values, cron: stored && cron === toCron(initial) ? stored : cron };
  }
  const fields = ({ repeats }: Values): FormField[] => [
    { name: "prompt", type: "prose", required: true },
    { name: "repeats", label: "When", type: "choice", choices: [...Object.keys(REPEATS), OTHER], required: true },
    repeats === OTHER
      ? { name: "cron", label: "Cron expression", required: true, hint: "0 8,16 * * * is each day at 8 and at 16." }
      : { name: "at", type: "time", required: true },
    { name: "channel", required: true, ...(channels?.length && { type: "choice", choices: channels }) },
  ];
  return {
    ...action,
    title: stored ? "Edit the schedule" : action.title,
    intro: "The agent answers the prompt at these times, without changing anything.",
    initial,
    fields,
    run: (values, key) => action.run(asStored(values), key),
  };
}

export function Schedules() {
  const [me, kind] = [useMe(), useKinds().schedules!];
  const { data: known } = useQuery({
    queryKey: ["channels"],
    queryFn: () => data(api.GET("/api/channels")),
    enabled: me.isAdmin,
  });
  const channels = known?.filter(({ address }) => address !== "borrower").map(({ name }) => name);
  return (
    <Section
      title="Scheduled prompts"
      actions={me.mayWrite && <ActionButton action={inWords(adding(kind, {}), channels)} />}
    >
      <PagedList
        of="schedules"
        none="There are none. A scheduled prompt sends its answer to a channel."
        load={(page) => listRecords(kind.name, { ...page, fields: ["prompt", "cron", "channel"] })}
      >
        {(rows) => (
          <ul className="divide-line/60 divide-y">
            {rows.map((row) => (
              <Schedule key={`${row.id}`} {...{ kind, row, channels }} />
            ))}
          </ul>
        )}
      </PagedList>
    </Section>
  );
}

function Schedule({ kind, row, channels }: { kind: Kind; row: Row; channels?: string[] }) {
  const open = useMutation({
    mutationFn: async (action: (record: Whole) => Action) =>
      openAction(action(await getRecord(kind.name, `${row.id}`))),
  });
  const remove = (record: Whole) => ({ ...removing(kind, record, false), title: "Remove this schedule?" });
  return (
    <li className="small-buttons flex flex-wrap items-center gap-1.5 py-2">
      <div className="min-w-64 grow basis-0 wrap-anywhere">
        <p className="font-medium">{`${row.prompt}`}</p>
        <p className="text-soft text-xs">{`${cronInWords(`${row.cron}`)}, to ${row.channel}`}</p>
        <Problem error={open.error} />
      </div>
      {useMe().mayWrite && (
        <>
          <button className="button" onClick={() => open.mutate((record) => inWords(editing(kind, record), channels))}>
            Edit
          </button>
          <button className="button" onClick={() => open.mutate(remove)}>
            Remove
          </button>
        </>
      )}
    </li>
  );
}
