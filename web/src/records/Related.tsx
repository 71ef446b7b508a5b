import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useMe } from "../api/client";
import { type Action, ActionButtons, openAction } from "../forms/Action";
import { Pager } from "../ui/Pager";
import { Problem, Section } from "../ui/parts";
import { editing, removing } from "./editing";
import { EmptySection } from "./EmptySection";
import { type Condition, type Kind, listHref, mayAdd, type Row } from "./kinds";
import { getRecord, recordsQuery, type Whole } from "./queries";
import { RecordTable } from "./RecordTable";
import { settling } from "./settling";
import { withIds } from "./Value";

const PER_PAGE = 10;

interface Props {
  title: string;
  kind: Kind;
  where: Condition[];
  columns: string[];
  sort?: string;
  actions?: ReactNode;
  /** Said of an empty list. That takes one line after the others, and only if there are `actions` to add to it. */
  none?: string;
  /** It is known to have no records, so none are asked for. */
  isEmpty?: boolean;
  children?: ReactNode;
}

/** Some records of another kind, on a record's page. */
export function Related({ title, kind, where, columns, sort, actions, none, isEmpty, children }: Props) {
  const [me, [page, setPage]] = [useMe(), useState(1)];
  const question = { where, sort, page, per_page: PER_PAGE, fields: withIds(kind, columns) };
  const { data: found, error } = useQuery({ ...recordsQuery(kind.name, question), enabled: !isEmpty });
  const open = useMutation({
    mutationFn: async ([row, action]: [Row, (record: Whole) => Action]) =>
      openAction(action(await getRecord(kind.name, `${row.id}`))),
  });
  const total = isEmpty ? 0 : found?.meta.total;
  if (!total && !error) {
    if (total === undefined || !actions) return null;
    return <EmptySection {...{ title, none }}>{actions}</EmptySection>;
  }

  const rowActions = (row: Row) => (
    <>
      <button className="button" onClick={() => open.mutate([row, (record) => editing(kind, record)])}>
        Edit
      </button>
      <button className="button" onClick={() => open.mutate([row, (record) => removing(kind, record, false)])}>
        Remove
      </button>
    </>
  );
  const settle = (row: Row) => <ActionButtons actions={settling([row.id as number])} />;
  const ownActions = kind.name === "discrepancies" && me.mayWrite ? settle : undefined;
  return (
    <Section
      title={title}
      actions={
        <>
          {Boolean(total) && (
            <Link className="button" href={listHref(kind.name, where)}>
              As a list
            </Link>
          )}
          {actions}
        </>
      }
    >
      <Problem error={error ?? open.error} />
      {children}
      {Boolean(total) && (
        <RecordTable
          {...{ kind, columns }}
          rows={found!.data}
          // A record with a name has a life of its own, and is changed on its own page.
          actions={!kind.title && mayAdd(me, kind) ? rowActions : ownActions}
        />
      )}
      <Pager of={title} size={PER_PAGE} {...{ page, total }} onPage={setPage} />
    </Section>
  );
}
