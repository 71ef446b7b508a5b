import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useTool } from "../api/client";
import { download } from "../api/download";
import { CloseButton, Dialog } from "../ui/Dialog";
import { money } from "../ui/money";
import { Choice, Labelled, Notes, Problem, Table } from "../ui/parts";
import type { Part } from "../ui/sentences";
import { figure } from "../ui/words";
import { type Field, type Kind, type Row, useKinds } from "./kinds";
import { exportLink, type Question } from "./queries";
import { notesOn, withWords } from "./notes";
import { asSearch } from "./view";
import { Value } from "./Value";

const AGGREGATES = ["sum", "average", "minimum", "maximum"] as const;
const HEADINGS = { sum: "Total", average: "Average", minimum: "Lowest", maximum: "Highest" };
const GROUPS_SHOWN = 50;

type Aggregate = (typeof AGGREGATES)[number];
type Totals = Partial<
  Record<Aggregate, Row> & Record<`${Aggregate}_by_currency`, Record<string, Record<string, number>>>
>;
type Answer = Totals & {
  total: number;
  notes: string[];
  note_parts?: Part[][];
  total_groups?: number;
  groups?: (Totals & Row & { count: number })[];
};

/** The kind's own fields, a date's year, and the fields of the records that it links to. */
function groupable(kinds: Record<string, Kind>, kind: Kind): Field[] {
  const plain = (fields: Field[]) =>
    fields.filter(({ type, is_amount }) => !is_amount && !["prose", "moment", "conditions"].includes(type));
  const years = kind.fields
    .filter(({ type }) => type === "date" || type === "moment")
    .map(({ name, label }) => ({ name: `${name}.year`, label: `${label}, by year`, type: "text" }));
  const linked = kind.fields.flatMap((link) =>
    plain(link.to ? kinds[link.to]!.fields : []).map((field) => ({
      ...field,
      name: `${link.name}.${field.name}`,
      label: `${link.label}’s ${field.label.toLowerCase()}`,
    })),
  );
  return [...plain(kind.fields), ...years, ...linked];
}

function shown(totals: Totals, aggregate: Aggregate, name: string) {
  const [amounts, value] = [totals[`${aggregate}_by_currency`]?.[name], totals[aggregate]?.[name]];
  if (!amounts) return typeof value === "number" ? figure(Math.round(value * 100) / 100) : value;
  return Object.entries(amounts).map(([code, amount]) => (
    <div key={code}>{code === "unspecified" ? `${figure(amount)} in no currency` : money(amount, code)}</div>
  ));
}

export function TotalsDialog({ kind, question, onClose }: { kind: Kind; question: Question; onClose(): void }) {
  const [{ by, of }, setChosen] = useState({ by: "", of: "" });
  const groups = groupable(useKinds(), kind);
  const numbers = kind.fields.filter(({ type }) => type === "number");
  const aggregates = of ? AGGREGATES : [];
  const lists = { ...(by && { group_by: [by] }), ...Object.fromEntries(aggregates.map((each) => [each, [of]])) };
  const { as_of, currency, sample, seed, check } = question;
  const found = useTool<Answer>("find_records", {
    kind: kind.name,
    ...asSearch(kind, question),
    fields: ["id"],
    limit: GROUPS_SHOWN,
    ...{ as_of, currency, sample, seed, check },
    ...lists,
  });
  const asText = Object.fromEntries(Object.entries(lists).map(([name, fields]) => [name, JSON.stringify(fields)]));
  const save = useMutation({
    mutationFn: () => download(exportLink(kind.name, { ...question, sort: "" }, { format: "xlsx", ...asText })),
  });
  const field = groups.find(({ name }) => name === by);
  const cells = (totals: Totals, records: number) =>
    [figure(records), ...aggregates.map((each) => shown(totals, each, of))].map((cell, place) => (
      <td key={place} className="whitespace-nowrap">
        {cell}
      </td>
    ));

  return (
    <Dialog title="Totals" onClose={onClose}>
      <div className="grid grid-cols-2 gap-2.5">
        <Labelled label="Group by">
          <Choice
            value={by}
            options={[["", "Nothing"], ...groups.map(({ name, label }) => [name, label] as const)]}
            onChange={(next) => setChosen({ by: next, of })}
          />
        </Labelled>
        <Labelled label="Total of">
          <Choice
            value={of}
            options={[["", "Nothing"], ...numbers.map(({ name, label }) => [name, label] as const)]}
            onChange={(next) => setChosen({ by, of: next })}
          />
        </Labelled>
      </div>
      <Problem error={withWords(kind, found.error ?? save.error)} />
      {found.data && (
        <>
          <Notes notes={notesOn(kind, found.data)} />
          <Table headers={[field?.label ?? "Group", "Count", ...aggregates.map((each) => HEADINGS[each])]}>
            <tr className="font-medium">
              <td>All</td>
              {cells(found.data, found.data.total)}
            </tr>
            {field &&
              found.data.groups?.map((group, place) => (
                <tr key={place}>
                  <td>{group[by] === null ? "Blank" : <Value field={field} row={group} />}</td>
                  {cells(group, group.count)}
                </tr>
              ))}
          </Table>
          {(found.data.total_groups ?? 0) > (found.data.groups?.length ?? 0) && (
            <p className="text-soft">
              These are {found.data.groups!.length} of {figure(found.data.total_groups!)} groups. The export has all.
            </p>
          )}
        </>
      )}
      <div className="flex justify-end gap-2">
        {(by || of) && (
          <button className="button" disabled={save.isPending} onClick={() => save.mutate()}>
            Export
          </button>
        )}
        <CloseButton />
      </div>
    </Dialog>
  );
}
