import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { useMe } from "../api/client";
import { importFile, type ImportOptions } from "../api/upload";
import { Labelled, Page } from "../ui/parts";
import { Undoable } from "../ui/Undoable";
import { count } from "../ui/words";
import { FileProblems, ReportView } from "./ImportReport";

const KINDS = ["assets", "people", "locations", "services", "dependencies", "maintenance"];

export function Import() {
  const [chosen, setChosen] = useState<{ file: File; serial: number }>();
  const [options, setOptions] = useState<ImportOptions>({});
  const [stage, setStage] = useState("");
  const [me, queries] = [useMe(), useQueryClient()];
  const load = useMutation({
    mutationFn: () => importFile(chosen!.file, options, setStage),
    onSuccess: () => queries.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "dry run" }),
  });
  const trial = useQuery({
    queryKey: ["dry run", chosen?.serial, options],
    queryFn: () => importFile(chosen!.file, { ...options, dry_run: true }, setStage),
    enabled: Boolean(chosen) && load.isIdle,
    staleTime: Infinity,
    gcTime: 0,
  });

  function choose(file: File | undefined) {
    if (!file) return;
    load.reset();
    setChosen({ file, serial: (chosen?.serial ?? 0) + 1 });
  }
  function set(change: ImportOptions) {
    load.reset();
    setOptions({ ...options, ...change });
  }
  const tick = (name: "create_missing" | "skip_invalid", label: string) => (
    <label className="flex min-h-6 items-center gap-1.5">
      <input
        type="checkbox"
        checked={Boolean(options[name])}
        onChange={(event) => set({ [name]: event.target.checked })}
      />{" "}
      {label}
    </label>
  );
  if (me && !me.mayWrite)
    return (
      <Page title="Import">
        <p className="card text-soft p-8 text-center">Only an operator can import.</p>
      </Page>
    );

  return (
    <Page title="Import">
      <label
        className="card hover:border-accent has-focus-visible:outline-accent relative block cursor-pointer border-2 border-dashed p-8 text-center has-focus-visible:outline-2"
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => [event.preventDefault(), choose(event.dataTransfer.files[0])]}
      >
        <input
          className="sr-only"
          type="file"
          disabled={load.isPending}
          onChange={(event) => [choose(event.target.files?.[0]), (event.target.value = "")]}
        />
        <span className="block text-base font-semibold break-words">
          {chosen?.file.name ?? "Drop a file here, or choose one"}
        </span>
        <span className="text-soft">
          CSV, XLSX, JSON or Backstage YAML, from a spreadsheet, Snipe-IT, NetBox, Intune, Jamf or ServiceNow. Nothing
          changes until you confirm.
        </span>
      </label>
      {chosen && !load.isSuccess && (
        <fieldset className="card grid gap-3 p-4 md:grid-cols-4" disabled={load.isPending} aria-label="Options">
          <Labelled label="The rows are">
            <select
              className="field"
              value={options.kind ?? ""}
              onChange={(event) => set({ kind: (event.target.value || undefined) as ImportOptions["kind"] })}
            >
              <option value="">What the headers say</option>
              {KINDS.map((kind) => (
                <option key={kind}>{kind}</option>
              ))}
            </select>
          </Labelled>
          <Labelled label="A date like 03/04/2026 is">
            <select
              className="field"
              value={options.date_order ?? ""}
              onChange={(event) =>
                set({ date_order: (event.target.value || undefined) as ImportOptions["date_order"] })
              }
            >
              <option value="">What the column shows</option>
              <option value="dmy">3 April</option>
              <option value="mdy">March 4</option>
            </select>
          </Labelled>
          <Labelled label="Other columns, one to a line">
            <textarea
              className="field"
              rows={1}
              placeholder="Their Column=tag"
              defaultValue={options.map?.join("\n")}
              onBlur={(event) => set({ map: event.target.value.split("\n").filter((line) => line.trim()) })}
            />
          </Labelled>
          <div>
            {tick("create_missing", "Create unknown services")}
            {tick("skip_invalid", "Skip invalid rows")}
          </div>
        </fieldset>
      )}
      {(trial.isFetching || load.isPending) && (
        <p role="status" className="text-soft">
          {stage}…
        </p>
      )}
      <FileProblems error={load.error ?? (load.isIdle ? trial.error : null)} />
      {load.data ? (
        <>
          <Undoable
            message={`Imported ${count(load.data.created + load.data.updated, "record")}.`}
            changeId={load.data.change_id}
          />
          <ReportView report={load.data}>
            <Link className="button primary" href="/inventory">
              Open the inventory
            </Link>
          </ReportView>
        </>
      ) : (
        trial.data && (
          <ReportView report={trial.data}>
            <button className="button primary" disabled={load.isPending} onClick={() => load.mutate()}>
              Confirm the import
            </button>
          </ReportView>
        )
      )}
    </Page>
  );
}
