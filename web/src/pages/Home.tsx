import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { api, body, data, JUST_FETCHED_MS, type Schemas, useMe } from "../api/client";
import { usePending, useSources } from "../api/waiting";
import { useMode } from "../chat/modes";
import { Starters } from "../chat/Starters";
import { useConversation } from "../chat/useConversation";
import { ActionButton } from "../forms/Action";
import { adding } from "../records/editing";
import { type Condition, hrefOf, listHref, type Row, titleOf, useKinds } from "../records/kinds";
import { Later } from "../ui/Later";
import { Blank, Page, Problem, Section } from "../ui/parts";
import { unbroken } from "../ui/unbroken";
import { figure, some, spaced } from "../ui/words";

export const attentionQuery = {
  queryKey: ["attention"],
  queryFn: () => data(api.GET("/api/attention")),
  staleTime: JUST_FETCHED_MS,
};

export function Home() {
  const [me, { data: watched, error, isPending }] = [useMe(), useQuery(attentionQuery)];
  if (me.inventory_is_empty) return <Beginning />;
  return (
    <Page
      title="What needs attention"
      actions={
        <Link className="button" href={listHref("checks")}>
          All checks
        </Link>
      }
    >
      <Problem error={error} />
      {isPending ? (
        <Blank>Looking through the inventory…</Blank>
      ) : (
        <Later>
          <div className="grid grid-cols-2 gap-3 lg:grid-cols-4">
            {watched?.map((each) => (
              <Watched key={each.id} {...each} />
            ))}
            {me.mayWrite && <ForOperators />}
          </div>
          <Asking />
        </Later>
      )}
    </Page>
  );
}

interface FigureProps {
  title: string;
  href: string;
  total?: number | null;
  children?: ReactNode;
}

function Figure({ title, href, total, children }: FigureProps) {
  return (
    <Link href={href} className="card hover:border-accent block h-34 overflow-hidden p-3 sm:h-30">
      <span className="text-soft block text-xs font-medium">{title}</span>
      <span className={`block text-2xl font-semibold tabular-nums ${total ? "" : "text-soft"}`}>
        {typeof total === "number" ? figure(total) : total === null ? "–" : "…"}
      </span>
      <span className="text-soft line-clamp-3 text-xs wrap-anywhere">{unbroken(children)}</span>
    </Link>
  );
}

function Watched(check: Schemas["Watched"]) {
  const { id, title, kind: name, where, sort, state, problem, total, items, is_recorded, blanks } = check;
  const kind = useKinds()[name]!;
  if (total === null || state === "unknown")
    return (
      <Figure title={title} href={hrefOf("checks", id)} total={null}>
        <span className={state === "broken" ? "text-bad" : "text-warn"}>
          {state === "broken" && "Broken: "}
          {problem}
        </span>
      </Figure>
    );
  // A low figure may only mean that the field was never filled in.
  const [blank] = Object.entries(blanks).map(
    ([field, records]) => `${spaced(field)} is blank in ${figure(records)} ${records === 1 ? kind.noun : kind.plural}`,
  );
  const href = listHref(name, where as unknown as Condition[], sort ? { sort } : {});
  return (
    <Figure title={title} href={href} total={is_recorded ? total : null}>
      {!is_recorded && `No ${kind.noun} is recorded.`}
      {blank && <span className="text-warn block first-letter:uppercase">{blank}.</span>}
      {some({ total, items: items.map((row) => titleOf(kind, row as Row)) })}
    </Figure>
  );
}

function ForOperators() {
  const [pending, sources] = [usePending().data, useSources().data];
  const failed = useQuery({
    queryKey: ["failed jobs"],
    queryFn: () => body(api.GET("/api/jobs", { params: { query: { status: "failed", per_page: 1 } } })),
  }).data;
  const troubled = sources?.filter(({ failure, conflicts }) => failure || conflicts.total).map(({ name }) => name);
  return (
    <>
      <Figure title="Waiting for approval" href="/approvals" total={pending?.meta.total}>
        {pending?.data[0]?.prompt}
      </Figure>
      <Figure title="Jobs that failed" href="/admin/jobs?status=failed" total={failed?.meta.total}>
        {failed?.data[0]?.title}
      </Figure>
      <Figure
        title="Sources that fail or conflict"
        href="/admin/sources"
        total={sources?.length === 0 ? null : troubled?.length}
      >
        {sources?.length === 0 ? "No live source is set up." : troubled?.join(", ")}
      </Figure>
    </>
  );
}

function Asking() {
  const [[, navigate], mode] = [useLocation(), useMode(false)];
  const { send, waiting, error } = useConversation(undefined, (id) => navigate(`/runs/${id}`));
  if (mode === "none") return null;
  return (
    <div className="space-y-2 pt-2">
      <Starters mode={mode} disabled={waiting} onSend={(request) => void send(request).catch(() => {})} />
      <Problem error={error} />
    </div>
  );
}

function Beginning() {
  const [me, kinds] = [useMe(), useKinds()];
  if (!me.mayWrite) return <Page title="The inventory is empty">An operator has yet to add to it.</Page>;
  return (
    <Page title="The inventory is empty. There are three ways to begin.">
      <div className="grid gap-4 md:grid-cols-3">
        <Section title="Bring a file">
          <p>Your own spreadsheet, or an export of another system. You see what it would do before anything changes.</p>
          <Link className="button primary" href="/import">
            Import a file
          </Link>
        </Section>
        <Section title="Connect a source">
          <p>NetBox, Snipe-IT, Intune, Jamf and AWS can be read on a schedule. An admin sets that up.</p>
          <Link className="button" href="/admin/sources">
            Add a source
          </Link>
        </Section>
        <Section title="Type it in">
          <p>Add an asset and a service, say which needs which, and then ask what would break.</p>
          <ActionButton action={{ ...adding(kinds.assets!), label: "Add an asset", confirm: "Add", primary: false }} />
        </Section>
      </div>
    </Page>
  );
}
