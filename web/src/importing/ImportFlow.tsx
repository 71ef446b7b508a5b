import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { ApiError, type Schemas } from "../api/client";
import { copyOf } from "../api/files";
import { importFile, MAX_IMPORT_BYTES, outlineFile } from "../api/upload";
import { newKey, useWrite } from "../api/useWrite";
import { useChange } from "../history/Undo";
import { listHref } from "../records/kinds";
import { Blank, Notes, Problem } from "../ui/parts";
import { CONTROLS, messageOf } from "../ui/sentences";
import { spaced } from "../ui/words";
import { Columns } from "./Columns";
import { correctionsFor, hasCorrections, type Kept, rememberCorrections } from "./corrections";
import { FileProblems, ReportView } from "./ImportReport";
import { asQuery, type Choices, NO_CHOICES, Options } from "./Options";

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

const FIXED = { staleTime: "static", gcTime: 0, retry: false, refetchInterval: false } as const;

const keys = new WeakMap<File, string>();

function keyOf(file: File) {
  if (!keys.has(file)) keys.set(file, newKey());
  return keys.get(file)!;
}

/** A file's dry run, its corrections and its confirmation. It is laid out by its own width, so it fits a panel. */
export function ImportFlow({ file, onDone }: Props) {
  const [round, setRound] = useState(0);
  const { data: opened, error } = useQuery({
    queryKey: ["file to import", keyOf(file), round],
    async queryFn() {
      const copy = await copyOf(file, MAX_IMPORT_BYTES);
      return { file: copy, kept: await correctionsFor(copy) };
    },
    ...FIXED,
  });
  return (
    <div className="@container min-w-0 space-y-4">
      <Problem error={error} />
      {!opened && !error && <p className="text-soft">Reading…</p>}
      {opened && <Steps key={keyOf(opened.file)} {...opened} onDone={onDone} onAgain={() => setRound(round + 1)} />}
    </div>
  );
}

function KeptCorrections({ from, dropsMirror, onDrop }: Kept & { onDrop(): void }) {
  return (
    <p className="text-soft wrap-anywhere">
      Your corrections of {from} are kept where they still apply.{" "}
      {dropsMirror && `“${CONTROLS.mirror}” is not, since this file may hold only some of its rows. `}
      <button className="link" onClick={onDrop}>
        Start without them
      </button>
    </p>
  );
}

/** `file` is a copy in memory, so the bytes that are confirmed are those of the dry run. */
function Steps({ file, kept, onDone, onAgain }: Props & { kept: Kept | null; onAgain(): void }) {
  const serial = keyOf(file);
  const [choices, setChoices] = useState(kept?.choices ?? NO_CHOICES);
  const [keeps, setKeeps] = useState(Boolean(kept));
  const [stage, setStage] = useState("");
  const query = asQuery(choices);
  const load = useWrite(
    (confirm: string | null | undefined, key) => importFile(file, { ...query, confirm }, setStage, key),
    onDone,
  );
  const trial = useQuery({
    queryKey: ["dry run", serial, query],
    queryFn: () => importFile(file, { ...query, dry_run: true }, setStage),
    ...FIXED,
  });
  const outline = useQuery({
    queryKey: ["outline", serial, choices.encoding],
    queryFn: () => outlineFile(file, choices.encoding),
    placeholderData: keepPreviousData,
    ...FIXED,
  });
  const isUndone = useChange(load.data?.change_id).data?.undone_by;
  const isImported = load.isSuccess && !isUndone;
  // A file that has no outline leaves the last one's corrections for the next try.
  useEffect(() => {
    if (outline.data || hasCorrections(choices))
      rememberCorrections({ name: file.name, choices, outline: outline.data, isImported });
  }, [file, choices, outline.data, isImported]);

  function change(changes: Partial<Choices>) {
    load.reset();
    setChoices({ ...choices, ...changes });
  }
  const again = (
    <button className="button" onClick={onAgain}>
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
      <fieldset className="min-w-0 space-y-4" disabled={load.isPending} aria-label="Corrections">
        {kept && keeps && (
          <KeptCorrections {...kept} onDrop={() => [load.reset(), setChoices(NO_CHOICES), setKeeps(false)]} />
        )}
        <Options choices={choices} outline={outline.data} needed={trial.isError || keeps} onChange={change} />
        {/* Above the columns, which can fill several screens. */}
        {trial.error && (
          <>
            <FileProblems error={trial.error} />
            <KindQuestion error={trial.error} onAnswer={(kind) => change({ kind })} />
            {again}
          </>
        )}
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
      <FileProblems error={load.error} />
      {load.error && again}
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
