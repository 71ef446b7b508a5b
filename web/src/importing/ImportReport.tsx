import { Link } from "wouter";
import { listHref, useKinds } from "../records/kinds";
import type { ReactNode } from "react";
import { ApiError, type Bounded, type Schemas } from "../api/client";
import { Choice, Labelled, Notes, Problem, Section, Table } from "../ui/parts";
import { save as saveFile } from "../ui/save";
import { eachWorded, worded } from "../ui/sentences";
import { count, figure, moment, some, spaced } from "../ui/words";
import { ImportExamples, isOfTraces } from "./ImportExamples";

type Problems = Bounded<Schemas["Problem"]>;

type Winner = "source" | "inventory";

interface Props {
  report: Schemas["ImportReport"];
  resolve?: Winner | null;
  onResolve?(winner?: Winner): void;
  children?: ReactNode;
}

const WINNERS = Object.entries({
  "": "Keep ours, and ask again next time",
  inventory: "Keep ours, and ask no more",
  source: "Take the file's",
});

export function ReportView({ report, resolve, onResolve, children }: Props) {
  const parts = report.sheets?.length ? report.sheets : [report];
  return (
    <>
      {onResolve && (resolve || parts.some(({ conflicts, outdated }) => conflicts?.total || outdated)) && (
        <Labelled label="Where someone has changed what the file changes too">
          <Choice
            value={resolve ?? ""}
            options={WINNERS}
            onChange={(winner) => onResolve((winner as Winner) || undefined)}
          />
        </Labelled>
      )}
      {parts.map((part, place) => (
        <Part key={place} report={part}>
          {place === 0 && children}
        </Part>
      ))}
    </>
  );
}

export function Conflicts({ conflicts }: { conflicts?: Bounded<Schemas["Conflict"]> }) {
  if (!conflicts?.total) return null;
  return (
    <Section title={count(conflicts.total, "conflict")}>
      <Table headers={["Record", "Field", "Ours", "Theirs", "Changed here by"]}>
        {conflicts.items.map(({ record, field, inventory, source, changed_by, changed_at }, place) => (
          <tr key={place}>
            {[record, spaced(field), inventory, source].map((cell, column) => (
              <td key={column}>{cell ?? "blank"}</td>
            ))}
            <td>{[changed_by, changed_at && moment(changed_at)].filter(Boolean).join(", ")}</td>
          </tr>
        ))}
      </Table>
      {conflicts.total > conflicts.items.length && (
        <p className="text-soft">And {count(conflicts.total - conflicts.items.length, "more", "more")}.</p>
      )}
    </Section>
  );
}

function Part({ report, children }: Props) {
  const kinds = useKinds();
  const gone = (what: string, names?: Bounded<string>) => (names?.total ? `${what}: ${some(names)}.` : null);
  const { created, updated, unchanged, skipped, rejected = 0, dry_run } = report;
  const figures = dry_run
    ? { "to create": created, "to update": updated, unchanged, "to skip": skipped, "to reject": rejected }
    : { created, updated, unchanged, skipped, rejected };
  const read = isOfTraces(report)
    ? `${count(report.rows, "dependency", "dependencies")} in the traces`
    : `${count(report.rows, "row")} of ${spaced(report.kind)}`;
  return (
    <>
      <Section title={`${dry_run ? "Dry run" : "Result"}: ${read}${report.sheet ? `, from ${report.sheet}` : ""}`}>
        <div className="flex flex-wrap items-center gap-x-8 gap-y-2">
          {Object.entries(figures)
            .filter(([, value]) => value)
            .map(([name, value]) => (
              <p key={name} className="text-soft">
                <span className="text-ink text-2xl font-semibold tabular-nums">{figure(value)}</span> {name}
              </p>
            ))}
          <div className="ml-auto flex flex-wrap justify-end gap-2">
            {report.rejected_csv && (
              <button className="button" onClick={() => save(report.rejected_csv!)}>
                Save the rejected rows
              </button>
            )}
            {children}
          </div>
        </div>
        {Object.entries(report.related).map(([kind, tally]) => (
          <p key={kind} className="text-soft">
            With them, {kinds[kind]?.plural ?? spaced(kind)}: {tally.created} new, {tally.updated} updated.
          </p>
        ))}
        <Notes
          notes={[
            ...eachWorded(report.notes, report.note_parts),
            report.kept_edits
              ? `${count(report.kept_edits, "edit that was", "edits that were")} made here stay.`
              : null,
            gone(dry_run ? "To remove" : "Removed", report.removed),
            gone("No longer listed by the source", report.missing),
          ]}
        />
        {Boolean(report.discrepancies) && (
          <p>
            {dry_run ? "It would record" : "It recorded"}{" "}
            <Link className="link" href={listHref("discrepancies")}>
              {count(report.discrepancies!, "new discrepancy", "new discrepancies")}
            </Link>
            , where a source says otherwise than the inventory.
          </p>
        )}
        {report.extra_columns.length > 0 && (
          <p className="text-soft break-words">Kept as custom fields: {report.extra_columns.join(", ")}.</p>
        )}
        {report.ignored_columns.length > 0 && (
          <p className="text-soft break-words">Ignored: {report.ignored_columns.join(", ")}.</p>
        )}
      </Section>
      <Conflicts conflicts={report.conflicts} />
      {report.rejections && <ProblemTable noun="problem" where=" in the rejected rows" problems={report.rejections} />}
      <ProblemTable noun="warning" problems={report.warnings} />
      {dry_run && <ImportExamples report={report} />}
    </>
  );
}

export function FileProblems({ error }: { error: Error | null }) {
  const problems = error instanceof ApiError && (error.details.errors as Problems | undefined);
  if (!problems) return <Problem error={error} />;
  const advice = problems.items.every(({ row }) => row && row > 1) ? " Mend these rows, or skip invalid rows." : "";
  return (
    <>
      <Problem error={{ message: `This file cannot be imported as it is. Nothing was changed.${advice}` }} />
      <ProblemTable noun="problem" problems={problems} />
    </>
  );
}

function ProblemTable({ noun, where = "", problems }: { noun: string; where?: string; problems: Problems }) {
  if (!problems.total) return null;
  const [hasRows, hasColumns] = [problems.items.some(({ row }) => row), problems.items.some(({ column }) => column)];
  const alike = new Map<string, Schemas["Problem"][]>();
  for (const each of problems.items) {
    const key = JSON.stringify([each.column, each.message]);
    alike.set(key, [...(alike.get(key) ?? []), each]);
  }
  return (
    <Section title={count(problems.total, noun) + where}>
      <table className="grid-table">
        <thead>
          <tr>
            {hasRows && <th scope="col">Row</th>}
            {hasColumns && <th scope="col">Column</th>}
            <th scope="col" className="w-full">
              What is wrong
            </th>
          </tr>
        </thead>
        <tbody>
          {[...alike].map(([key, same]) => (
            <tr key={key}>
              {hasRows && (
                <td className="tabular-nums @2xl:min-w-28">{same.flatMap(({ row }) => row ?? []).join(", ")}</td>
              )}
              {hasColumns && <td>{same[0]!.column}</td>}
              <td className="wrap-anywhere">{worded(same[0]!.message, same[0]!.parts)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {problems.total > problems.items.length && (
        <p className="text-soft">And {figure(problems.total - problems.items.length)} more.</p>
      )}
    </Section>
  );
}

function save(csv: string) {
  // The mark tells a spreadsheet that this is UTF-8.
  saveFile(new Blob(["\ufeff", csv.replace(/^\ufeff/, "")], { type: "text/csv" }), "rejected.csv");
}
