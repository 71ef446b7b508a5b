import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, data, JUST_FETCHED_MS, type Schemas, useMe } from "../api/client";
import { useFailedJobs, usePending, useSources } from "../api/waiting";
import { useMode } from "../chat/modes";
import { openAsk } from "../chat/panel";
import { ActionButton } from "../forms/Action";
import { adding } from "../records/editing";
import {
  type Condition,
  fieldOf,
  hrefOf,
  type Kind,
  listHref,
  type Row,
  titleOf,
  useKinds,
  withLabels,
} from "../records/kinds";
import { Later } from "../ui/Later";
import { Blank, Page, Problem, Section } from "../ui/parts";
import { unbroken } from "../ui/unbroken";
import { figure, some } from "../ui/words";

type Check = Schemas["Watched"];

/** Something that needs attention. Its address is that of the list which its total counts. */
interface Matter {
  title: string;
  href: string;
  urgency: Check["urgency"];
  total?: number;
  detail?: string;
  /** What the total could not take into account. */
  caveat?: string;
}

/** Something of which nobody can say that it is fine. */
interface Doubt {
  title: string;
  href: string;
  reason: string;
}

const HEADINGS: Record<Check["urgency"], string> = { now: "Now", soon: "Soon", later: "Later" };
const [APPROVALS, FAILED_JOBS, SOURCES] = ["/approvals", "/admin/jobs?status=failed", "/admin/sources"];

export const attentionQuery = {
  queryKey: ["attention"],
  queryFn: () => data(api.GET("/api/attention")),
  staleTime: JUST_FETCHED_MS,
};

export function Home() {
  const [me, mode, { data: checks, error, isPending }] = [useMe(), useMode(false), useQuery(attentionQuery)];
  if (me.inventory_is_empty) return <Beginning />;
  return (
    <Page
      title="What needs attention"
      actions={
        <Link className="button" href={listHref("checks", [], { sort: "urgency" })}>
          All checks
        </Link>
      }
    >
      {mode === "replay" && (
        <p className="text-soft">
          This company is made up.{" "}
          <button className="link py-1" onClick={() => openAsk()}>
            Play a recorded question
          </button>{" "}
          to see the agent at work.
        </p>
      )}
      <Problem error={error} />
      {isPending ? (
        <Blank>Looking through the inventory…</Blank>
      ) : (
        <Later>
          <Findings checks={checks} />
        </Later>
      )}
    </Page>
  );
}

/** `checks` is missing if they could not be read. */
function Findings({ checks }: { checks?: Check[] }) {
  const [kinds, waiting] = [useKinds(), useWaiting()];
  const inState = (...states: Check["state"][]) => checks?.filter(({ state }) => states.includes(state)) ?? [];
  const matters = [...inState("failing").map((check) => matterOf(check, kinds[check.kind]!)), ...waiting.matters];
  const broken = inState("broken").map((check) => doubtOf(check, kinds[check.kind]));
  const unjudged = inState("unknown", "passing").map((check) => doubtOf(check, kinds[check.kind]));
  const doubts = [...waiting.doubts, ...unjudged.filter(({ reason }) => reason)];
  return (
    <>
      <Doubts title="Broken checks" doubts={broken} tone="text-bad" />
      {checks && !matters.length && !waiting.isLoading && (
        <Blank>No check {broken.length ? "that ran " : ""}has a match in what is recorded.</Blank>
      )}
      {Object.entries(HEADINGS).map(([urgency, heading]) => {
        const own = matters.filter((matter) => matter.urgency === urgency);
        return (
          own.length > 0 && (
            <section key={urgency} aria-label={heading} className="space-y-2">
              <h2 className="caption">{heading}</h2>
              <div className="grid gap-2 @xl:grid-cols-2 @5xl:grid-cols-3">
                {own.map((matter) => (
                  <Card key={matter.title + matter.href} {...matter} />
                ))}
              </div>
            </section>
          )
        );
      })}
      <Doubts title="Not known" doubts={doubts} tone="text-soft" />
    </>
  );
}

/** A low figure may only mean that a field was never filled in. */
function caveatOf({ blanks }: Check, kind: Kind) {
  const fields = Object.keys(blanks).map((name) => fieldOf(kind, name));
  if (!fields.length) return "";
  // Nobody can fill in a computed field, so its name would not help.
  const labels = fields.filter(({ origin }) => origin !== "computed").map(({ label }) => `“${label}”`);
  return `Some ${kind.plural} cannot be judged, since ${labels.length ? `${labels.join(" or ")} is blank` : "too little is recorded"}.`;
}

const matterOf = (check: Check, kind: Kind): Matter => ({
  title: check.title,
  href: listHref(kind.name, check.where as unknown as Condition[], check.sort ? { sort: check.sort } : {}),
  urgency: check.urgency,
  total: check.total!,
  detail: some({ total: check.total!, items: check.items.map((row) => titleOf(kind, row as Row)) }),
  caveat: caveatOf(check, kind),
});

/** A broken check's kind may be unknown. */
function doubtOf(check: Check, kind?: Kind): Doubt {
  const reason = check.problem ? withLabels(kind, check.problem) : caveatOf(check, kind!);
  return { title: check.title, href: hrefOf("checks", check.id), reason };
}

/** What waits for an operator besides the checks. */
function useWaiting() {
  const [pending, failed, sources] = [usePending(), useFailedJobs(), useSources(useMe().mayWrite)];
  const counted: Matter[] = [
    {
      title: "Waiting for approval",
      href: APPROVALS,
      urgency: "now",
      total: pending.data?.meta.total,
      detail: pending.data?.data[0]?.prompt ?? undefined,
    },
    {
      title: "Jobs that failed",
      href: FAILED_JOBS,
      urgency: "soon",
      total: failed.data?.meta.total,
      detail: failed.data?.data[0]?.title,
    },
  ];
  const troubled = (sources.data ?? [])
    .filter(({ failure, conflicts }) => failure || conflicts.total)
    .map(({ name, failure }): Matter => ({
      title: `The source ${name} ${failure ? "fails" : "has conflicts"}`,
      href: SOURCES,
      urgency: "soon",
    }));
  const asked = [
    { title: "Approvals", href: APPROVALS, query: pending },
    { title: "Jobs", href: FAILED_JOBS, query: failed },
    { title: "Sources", href: SOURCES, query: sources },
  ];
  const doubts = asked
    .filter(({ query }) => query.error)
    .map(({ title, href }): Doubt => ({ title, href, reason: "They could not be read just now." }));
  const isLoading = asked.some(({ query }) => query.isLoading);
  return { matters: [...counted.filter(({ total }) => total), ...troubled], doubts, isLoading };
}

function Card({ title, href, total, detail, caveat }: Matter) {
  return (
    <Link href={href} className="card hover:border-accent block min-w-0 space-y-1 p-3">
      <span className="flex items-baseline justify-between gap-3">
        <span className="min-w-0 font-medium wrap-anywhere">{title}</span>{" "}
        {total && <span className="text-xl font-semibold tabular-nums">{figure(total)}</span>}
      </span>{" "}
      {detail && <span className="text-soft line-clamp-2 text-xs wrap-anywhere">{unbroken(detail)}</span>}
      {caveat && <span className="text-soft block text-xs italic">{caveat}</span>}
    </Link>
  );
}

function Doubts({ title, doubts, tone }: { title: string; doubts: Doubt[]; tone: string }) {
  if (!doubts.length) return null;
  return (
    <Section title={title}>
      <ul className="space-y-1.5 wrap-anywhere">
        {doubts.map(({ title, href, reason }) => (
          <li key={href}>
            <Link className="link inline-block py-0.5" href={href}>
              {title}
            </Link>{" "}
            <span className={`block text-xs ${tone}`}>{unbroken(reason)}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Beginning() {
  const [me, kinds] = [useMe(), useKinds()];
  if (!me.mayWrite) return <Page title="The inventory is empty">An operator has yet to add to it.</Page>;
  return (
    <Page title="The inventory is empty. There are three ways to begin.">
      <div className="grid gap-4 @2xl:grid-cols-3">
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
