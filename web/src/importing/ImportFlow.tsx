import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { Link } from "wouter";
import { ApiError, type Schemas } from "../api/client";
import { importFile, outlineFile } from "../api/upload";
import { useWrite } from "../api/useWrite";
import { useChange } from "../history/Undo";
import { listHref } from "../records/kinds";
import { Blank, Notes } from "../ui/parts";
import { messageOf } from "../ui/sentences";
import { spaced } from "../ui/words";
import { Columns } from "./Columns";
import { FileProblems, ReportView } from "./ImportReport";
import { asQuery, type Choices, Options } from "./Options";

/** Where the headers leave the kind in doubt, the error names the candidates. */
function KindQuestion({ error, onAnswer }: { error: Error; onAnswer(kind: Choices["kind"]): void }) {
  const kinds = error instanceof ApiError && (error.details.kinds as NonNullable<Choices["kind"]>[] | undefined);
  if (!kinds) return null;
  return (
    <div role="group" aria-label="What the rows could be" className="flex flex-wrap gap-2">
      {kinds.map((kind) => (
        <button key={kind} className="button" onClick={() => onAnswer(kind)}>
          Read them as {spaced(kind)}
        </button>
      ))}
    </div>
  );
}

interface Props {
  file: File;
  /** Called once the import is confirmed and made. */
  onDone?(report: Schemas["ImportReport"]): void;
}

/** A file's dry run, its corrections and its confirmation. It is laid out by its own width, so it fits a panel. */
export function ImportFlow(props: Props) {
  return (
    <div className="@container min-w-0 space-y-4">
      <Steps {...props} />
    </div>
  );
}

function Steps({ file, onDone }: Props) {
  const serial = useId();
  const [choices, setChoices] = useState<Choices>({ columns: {}, labels: {} });
  const [stage, setStage] = useState("");
  const [round, setRound] = useState(0);
  const query = asQuery(choices);
  const fixed = { staleTime: "static", gcTime: 0, retry: false, refetchInterval: false } as const;
  const load = useWrite(
    (confirm: string | null | undefined, key) => importFile(file, { ...query, confirm }, setStage, key),
    onDone,
  );
  const trial = useQuery({
    queryKey: ["dry run", serial, query, round],
    queryFn: () => importFile(file, { ...query, dry_run: true }, setStage),
    ...fixed,
  });
  const outline = useQuery({
    queryKey: ["outline", serial, choices.encoding],
    queryFn: () => outlineFile(file, choices.encoding),
    placeholderData: keepPreviousData,
    ...fixed,
  });
  const isUndone = useChange(load.data?.change_id).data?.undone_by;

  function change(changes: Partial<Choices>) {
    load.reset();
    setChoices({ ...choices, ...changes });
  }
  const again = (
    <button className="button" onClick={() => [load.reset(), setRound(round + 1)]}>
      Check the file again
    </button>
  );
  if (isUndone) return <Blank>This import was undone. {again}</Blank>;
  if (load.data)
    return (
      <ReportView report={load.data}>
        <Link className="button primary" href={listHref(load.data.kind)}>
          Open the list
        </Link>
      </ReportView>
    );
  return (
    <>
      <fieldset className="min-w-0 space-y-4" disabled={load.isPending} aria-label="Options">
        <Options choices={choices} outline={outline.data} onChange={change} />
        {outline.data && (
          <Columns
            choices={choices}
            outline={outline.data}
            report={trial.data}
            failed={trial.isError}
            onChange={change}
          />
        )}
        <Notes
          notes={[outline.error && trial.data && `Its columns cannot be mapped here. ${messageOf(outline.error)}`]}
        />
      </fieldset>
      <p aria-live="polite" className="text-soft empty:hidden">
        {(trial.isFetching || load.isPending) && `${stage}…`}
      </p>
      <FileProblems error={load.error ?? trial.error} />
      {trial.error && <KindQuestion error={trial.error} onAnswer={(kind) => change({ kind })} />}
      {(load.error ?? trial.error) && again}
      {trial.data && (
        <ReportView report={trial.data} resolve={choices.resolve} onResolve={(resolve) => change({ resolve })}>
          <button className="button primary" disabled={load.isPending} onClick={() => load.mutate(trial.data.plan)}>
            Confirm the import
          </button>
        </ReportView>
      )}
    </>
  );
}
