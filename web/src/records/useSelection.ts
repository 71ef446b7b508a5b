import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { fetchExport } from "../api/download";
import type { Kind } from "./kinds";
import { exportLink, type Question } from "./queries";

export const MOST_SELECTED = 10_000;

/** The ticked rows of a list. They are dropped when its filter changes, so that nothing out of sight is acted on. */
export function useSelection(kind: Kind, question: Question) {
  const filter = JSON.stringify({ ...question, sort: "" });
  const [selection, setSelection] = useState({ filter, ids: new Set<number>() });
  if (selection.filter !== filter) setSelection({ filter, ids: new Set() });
  // An answer that arrives after the filter has changed selects nothing.
  const select = (ids: Set<number>) => setSelection((now) => (now.filter === filter ? { filter, ids } : now));
  const all = useMutation({
    async mutationFn() {
      const answer = await fetchExport(exportLink(kind.name, { ...question, fields: ["id"] }, { format: "json" }));
      const rows: { id: number }[] = (await answer.json()).data;
      select(new Set(rows.map(({ id }) => id)));
    },
  });
  return {
    ids: selection.ids,
    select,
    clear: () => select(new Set()),
    selectAll: () => all.mutate(),
    error: all.error,
  };
}
