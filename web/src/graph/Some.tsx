import { Fragment, type ReactNode, useState } from "react";
import type { Bounded } from "../api/client";
import { figure } from "../ui/words";

interface Props {
  list: Bounded<ReactNode>;
  first?: number;
  joint?: "and" | "or";
}

/** The first few of a list, in a line. The count of the rest opens them. */
export function Some({ list: { total, items }, first = 5, joint = "and" }: Props) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? items : items.slice(0, first);
  const rest = `${figure(total - shown.length)} more`;
  return (
    <>
      {shown.map((item, place) => (
        <Fragment key={place}>
          {place > 0 && (place === total - 1 ? ` ${joint} ` : ", ")}
          {item}
        </Fragment>
      ))}
      {total > shown.length && ` ${joint} `}
      {shown.length < items.length ? (
        <button type="button" className="link" onClick={() => setWhole(true)}>
          {rest}
        </button>
      ) : (
        total > shown.length && rest
      )}
    </>
  );
}
