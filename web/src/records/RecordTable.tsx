import type { ReactNode } from "react";
import { Table } from "../ui/parts";
import { type Field, fieldOf, inPlaceOfMadeUp, type Kind, type Row } from "./kinds";
import { RecordLink } from "./RecordLink";
import "./RecordTable.css";
import { Value } from "./Value";
import { nameFirst } from "./view";

const ONE_LINE = 28;

interface Props {
  kind: Kind;
  columns: string[];
  rows: Row[];
  sorting?: { by: string; onSort(by: string): void };
  selection?: { ids: Set<number>; onChange(ids: Set<number>): void };
  actions?(row: Row): ReactNode;
}

export function RecordTable({ kind, columns, rows, sorting, selection, actions }: Props) {
  const fields = nameFirst(kind, columns).map((name) => fieldOf(kind, name));
  const named = fields.find(({ name, type }) => [kind.title, kind.also_called].includes(name) && type === "text");
  const called = (field: Field, row: Row) => inPlaceOfMadeUp(field, row) ?? row[field.name];

  /** The link is on what a person knows the record by: its name, and its tag unless an import made that up. */
  function cell(field: Field, row: Row) {
    const link = { kind: kind.name, id: row.id };
    if (field === named)
      return (
        <RecordLink {...link} className="link font-medium">
          {called(field, row)}
        </RecordLink>
      );
    if (!named || field.name !== kind.title) return <Value field={field} row={row} />;
    if (inPlaceOfMadeUp(field, row) || row[field.name] === row[named.name])
      return <span className="text-soft">{row[field.name]}</span>;
    return (
      <RecordLink {...link} className="hover:underline">
        {row[field.name]}
      </RecordLink>
    );
  }

  function tickLabel(row: Row) {
    const field = fieldOf(kind, kind.title ?? columns[0]!);
    return `Select ${called(field, row) ?? row.id}`;
  }

  function tick(label: string, those: Row[]) {
    const ids = new Set(selection!.ids);
    const on = those.length > 0 && those.every((row) => ids.has(Number(row.id)));
    those.forEach((row) => ids[on ? "delete" : "add"](Number(row.id)));
    return <input type="checkbox" aria-label={label} checked={on} onChange={() => selection!.onChange(ids)} />;
  }
  const headers = fields.map(({ name, label }) => {
    if (!sorting) return label;
    const [up, down] = [sorting.by === name, sorting.by === `-${name}`];
    return (
      <button
        key={name}
        data-repeats
        className="hover:text-ink min-h-6"
        onClick={() => sorting.onSort(up ? `-${name}` : down ? "" : name)}
      >
        {label}{" "}
        {(up || down) && (
          <span role="img" aria-label={up ? "ascending" : "descending"}>
            {up ? "↑" : "↓"}
          </span>
        )}
      </button>
    );
  });
  return (
    <div className="records">
      <Table
        headers={[
          ...(selection ? [tick("Select this page", rows)] : []),
          ...headers,
          ...(named && !actions ? [] : [""]),
        ]}
      >
        {rows.map((row) => (
          <tr key={`${row.id}`} className="hover:bg-sunken">
            {selection && <td className="w-8">{tick(tickLabel(row), [row])}</td>}
            {fields.map((field) => (
              <td
                key={field.name}
                data-leads={field === named || undefined}
                data-label={field === named || field.type === "choice" ? undefined : field.label}
                className={`${row[field.name]}`.length > ONE_LINE ? "min-w-56 wrap-anywhere" : "whitespace-nowrap"}
              >
                {cell(field, row)}
              </td>
            ))}
            {(!named || actions) && (
              <td className="small-buttons space-x-1.5 text-right whitespace-nowrap">
                {actions?.(row)}
                {!named && (
                  <RecordLink kind={kind.name} id={row.id}>
                    Open
                  </RecordLink>
                )}
              </td>
            )}
          </tr>
        ))}
      </Table>
    </div>
  );
}
