import { useQuery } from "@tanstack/react-query";
import { Fragment } from "react";
import { Link } from "wouter";
import { api, body, data } from "../api/client";
import { ConversationList } from "../chat/ConversationList";
import { detailOf, hrefOf, listHref, type Row, titleOf, useKinds } from "../records/kinds";
import { Blank, Page, Problem, Section } from "../ui/parts";
import { useAddress } from "../ui/useAddress";
import { capital, figure } from "../ui/words";

const UNNAMED = ["checkouts", "maintenance", "requests", "changes"];

export function Search() {
  const [q, kinds] = [useAddress().get("q").trim(), useKinds()];
  const { data: found, error } = useQuery({
    queryKey: ["search", q],
    queryFn: ({ signal }) => data(api.GET("/api/search", { params: { query: { q } }, signal })),
    enabled: Boolean(q),
  });
  const { data: talked, error: unread } = useQuery({
    queryKey: ["conversations that match", q],
    queryFn: () => body(api.GET("/api/agent/conversations", { params: { query: { q, per_page: 1 } } })),
    enabled: Boolean(q),
  });
  if (!q) return <Page title="Search">Type in the box at the top.</Page>;
  const without = found?.filter(({ total }) => !total).map(({ kind }) => kinds[kind]!.plural);
  return (
    <Page title={`Results for “${q}”`}>
      <Problem error={error ?? unread} />
      {!found && !error && <Blank>Searching…</Blank>}
      <div className="grid items-start gap-4 @2xl:grid-cols-2">
        {found
          ?.filter(({ total }) => total)
          .map(({ kind, total, items }) => (
            <Section key={kind} title={capital(kinds[kind]!.plural)}>
              <ul className="space-y-1.5 wrap-anywhere">
                {(items as Row[]).map((row) => (
                  <li key={`${row.id}`}>
                    <Link className="link" href={hrefOf(kind, row.id)}>
                      {titleOf(kinds[kind]!, row)}
                    </Link>{" "}
                    <span className="text-soft text-xs">{detailOf(kinds[kind]!, row)}</span>
                  </li>
                ))}
              </ul>
              {total > items.length && (
                <p className="text-soft">
                  These are the first {items.length}.{" "}
                  <Link className="link" href={listHref(kind, [], { q, everywhere: "1" })}>
                    Show all {figure(total)}
                  </Link>
                </p>
              )}
            </Section>
          ))}
        {Boolean(talked?.meta.total) && (
          <Section title="Conversations">
            <ConversationList q={q} size={5} />
          </Section>
        )}
      </div>
      {without && (
        <p className="text-soft text-xs leading-6">
          {without.length > 0 && `Nothing matches in any field of ${without.join(", ")}. `}
          Records that have no name of their own were not searched. Look in{" "}
          {UNNAMED.map((name, place) => (
            <Fragment key={name}>
              {place > 0 && (place === UNNAMED.length - 1 ? " or " : ", ")}
              <Link className="link" href={listHref(name, [], { q })}>
                {name === "changes" ? name : kinds[name]!.plural}
              </Link>
            </Fragment>
          ))}
          .
        </p>
      )}
    </Page>
  );
}
