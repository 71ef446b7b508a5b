import type { ReactNode } from "react";
import { ApiError, type Schemas } from "../api/client";
import { Problem, Section } from "../ui/parts";
import { count } from "../ui/words";
import { ImportExamples } from "./ImportExamples";
import type { Bounded } from "./queries";

type Problems = Bounded<Schemas["Problem"]>;

export function ReportView({ report, children }: { report: Schemas["ImportReport"]; children: ReactNode }) {
  const { created, updated, unchanged, skipped, rejected = 0, dry_run } = report;
  const figures = dry_run
    ? { "to create": created, "to update": updated, unchanged, "to skip": skipped, "to reject": rejected }
    : { created, updated, unchanged, skipped, rejected };
  return (
    <>
      <Section title={`${dry_run ? "Dry run" : "Result"}: ${count(report.rows, "row")} of ${report.kind}`}>
        <div className="flex flex-wrap items-center gap-x-8 gap-y-2">
          {Object.entries(figures).map(([name, value]) => (
            <p key={name} className="text-soft">
              <span className="text-ink text-2xl font-semibold tabular-nums">{value.toLocaleString("en")}</span> {name}
            </p>
          ))}
          <div className="ml-auto flex gap-2">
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
            With them, {kind}: {tally.created} new, {tally.updated} updated.
          </p>
        ))}
        {report.extra_columns.length > 0 && (
          <p className="text-soft break-words">Kept as extra fields: {report.extra_columns.join(", ")}.</p>
        )}
        {report.ignored_columns.length > 0 && (
          <p className="text-soft break-words">Ignored: {report.ignored_columns.join(", ")}.</p>
        )}
      </Section>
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
  return (
    <Section title={count(problems.total, noun) + where}>
      <table className="grid-table">
        <thead>
          <tr>
            <th scope="col">Row</th>
            <th scope="col">Column</th>
            <th scope="col" className="w-full">
              What is wrong
            </th>
          </tr>
        </thead>
        <tbody>
          {problems.items.map(({ row, column, message }, place) => (
            <tr key={place}>
              <td className="tabular-nums">{row}</td>
              <td>{column}</td>
              <td className="wrap-anywhere">{message}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {problems.total > problems.items.length && (
        <p className="text-soft">And {(problems.total - problems.items.length).toLocaleString("en")} more.</p>
      )}
    </Section>
  );
}

function save(csv: string) {
  // The mark tells a spreadsheet that this is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", csv.replace(/^\ufeff/, "")], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "rejected.csv" }).click();
  URL.revokeObjectURL(href);
}
