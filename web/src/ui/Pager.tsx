import { useEffect } from "react";
import { figure } from "./words";

interface Props {
  of: string;
  page: number;
  size: number;
  total?: number;
  /** `replace` says that the page which is left does not exist, so Back should not return to it. */
  onPage(page: number, replace?: boolean): void;
}

/** No list is cut in silence: this says where one is in it. It is hidden while all of it fits. */
export function Pager({ of, page, size, total, onPage }: Props) {
  const pages = Math.max(Math.ceil((total ?? 0) / size), 1);
  // An old link may name a page that has gone, and an action may empty the last one.
  const isPastTheEnd = total !== undefined && page > pages;
  useEffect(() => {
    if (isPastTheEnd) onPage(pages, true);
  }, [isPastTheEnd, pages, onPage]);
  if (!total || pages === 1 || isPastTheEnd) return null;
  return (
    <nav aria-label={`Pages of ${of}`} data-repeats className="small-buttons flex items-center justify-end gap-2">
      <span className="text-soft text-xs">
        {figure((page - 1) * size + 1)}–{figure(Math.min(page * size, total))} of {figure(total)}
      </span>
      <button type="button" className="button" disabled={page <= 1} onClick={() => onPage(page - 1)}>
        Previous
      </button>
      <button type="button" className="button" disabled={page >= pages} onClick={() => onPage(page + 1)}>
        Next
      </button>
    </nav>
  );
}
