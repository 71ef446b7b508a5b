import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { hrefOf, type Kind, useKinds } from "../records/kinds";
import { unbroken } from "../ui/unbroken";

type Props = Schemas["ChangedRecord"] & {
  /** The record whose page this is, which needs no link. */
  here?: { kind: string; id: number };
};

const withoutMadeUp = ({ made_up_title }: Kind, name: string) =>
  made_up_title ? name.replace(new RegExp(` \\((?:${made_up_title})\\)$`), "") : name;

/** What happened to a record, with a link on each record that is named. */
export function Summary({ summary, mentions, kind, record_id, here }: Props) {
  const kinds = useKinds();
  const places = mentions
    .map((mention) => ({ ...mention, at: summary.indexOf(mention.text) }))
    .toSorted((a, b) => a.at - b.at || b.text.length - a.text.length);
  const pieces: ReactNode[] = [];
  let done = 0;
  for (const { text, at, ...record } of places) {
    if (at < done) continue;
    const name = unbroken(withoutMadeUp(kinds[record.kind]!, text));
    const isHere = record.kind === here?.kind && record.id === here.id;
    pieces.push(
      <span key={at}>
        {unbroken(summary.slice(done, at))}
        {isHere ? (
          name
        ) : (
          <Link className="link" href={hrefOf(record.kind, record.id)}>
            {name}
          </Link>
        )}
      </span>,
    );
    done = at + text.length;
  }
  return (
    <>
      {pieces}
      {unbroken(summary.slice(done))}{" "}
      {!here && !mentions.length && kind && record_id && (
        <Link className="link" href={hrefOf(kind, record_id)}>
          Open
        </Link>
      )}
    </>
  );
}
