import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, data } from "../api/client";
import { Pager } from "../ui/Pager";
import { Problem } from "../ui/parts";
import { count } from "../ui/words";
import type { Node } from "./nodes";
import { Warnings, warningsOf } from "./Warnings";

const PER_PAGE = 20;
const NAMED = 1000;

interface Props {
  reference: string;
  row(node: Node, why: string): ReactNode;
  onClose(): void;
}

const bringIntoView = (section: HTMLElement | null) => section?.scrollIntoView({ block: "nearest" });

export function WeakPoints({ reference, row, onClose }: Props) {
  const [page, setPage] = useState(1);
  const query = { node: reference, limit: PER_PAGE, offset: (page - 1) * PER_PAGE, named: NAMED };
  const { data: found, error } = useQuery({
    queryKey: ["weak points", query],
    queryFn: ({ signal }) => data(api.GET("/api/weak-points", { params: { query }, signal })),
    placeholderData: keepPreviousData,
  });
  return (
    <section ref={found && bringIntoView} aria-label="Single points of failure" className="card bg-page space-y-1 p-3">
      <div className="flex items-start justify-between gap-2">
        <h2 className="font-semibold wrap-anywhere">
          {found
            ? `${found.node.name} has ${count(found.total, "single point")} of failure`
            : "Single points of failure"}
        </h2>
        <button className="link min-h-6 text-xs" onClick={onClose}>
          Close
        </button>
      </div>
      <Problem error={error} />
      {found && <Warnings warnings={warningsOf(found, query.offset)} />}
      <ul>{found?.nodes.map((node) => row(node, node.why))}</ul>
      <Pager
        of="weak points"
        page={page}
        size={PER_PAGE}
        total={found && Math.max(found.total, found.unavailable.total)}
        onPage={setPage}
      />
    </section>
  );
}
