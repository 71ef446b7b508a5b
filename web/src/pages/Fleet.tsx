import { useQuery } from "@tanstack/react-query";
import { Fragment, type ReactNode } from "react";
import { Link } from "wouter";
import { type Bounded, callTool, JUST_FETCHED_MS, toolQuery, useMe } from "../api/client";
import { queries } from "../api/queries";
import { GONE, IN_FLEET } from "../records/counts";
import { type Condition, is, listHref } from "../records/kinds";
import type { Groups } from "../records/queries";
import { money } from "../ui/money";
import { PagedList, pageQuery } from "../ui/PagedList";
import { Blank, Page, Problem, Section, Shortened } from "../ui/parts";
import { capital, figure, spaced } from "../ui/words";

interface Summary {
  fleet: {
    total: number;
    purchase_cost: number | null;
    sum_by_currency?: { purchase_cost: Record<string, number> };
    without_cost: number;
    warranty: { active: number; expired: number; expiring_within_90_days: number; unknown: number };
  };
  by_status: Record<string, number>;
  checkouts: { open: number; overdue: number; without_due_date?: number };
  maintenance: { open: number; overdue: number };
  services: { total: number; by_criticality: { critical: number } };
}

/** A figure, with the address of the list that it counts. */
interface Counted {
  label: string;
  value: number;
  href: string;
  /** It is 0 only because nothing is recorded. */
  isUnknown?: boolean;
}

const QUARTERS = 8;
const BARS = 8;
const SHARED_BY = { category: "By category", "location.site": "By site" };
const COST_COLUMNS = {
  columns: JSON.stringify(["name", "tag", "category", "status", "purchase_cost"]),
  sort: "-purchase_cost",
};

const blank = (field: string) => is(field, undefined, "empty");
const inFleet = (where: Condition[] = [], more = {}) => listHref("assets", [...IN_FLEET, ...where], more);
const byWarranty = (...where: Condition[]) =>
  inFleet(where, {
    columns: JSON.stringify(["name", "tag", "category", "status", "location", "warranty_until"]),
    sort: "warranty_until",
  });
const counted = (value: number, label: string, href: string): Counted => ({ value, label, href });

/** Each is a figure, and then those that go beneath it. */
function tilesOf({ fleet, services, checkouts, maintenance }: Summary): Counted[][] {
  const { warranty } = fleet;
  const [isOut, isOverdue] = [blank("in_at"), is("overdue", true)];
  const soon = [is("warranty_until", "today", "ge"), is("warranty_until", "today+90", "le")];
  return [
    [counted(fleet.total, "Assets", inFleet())],
    [
      counted(services.total, "Services", listHref("services")),
      counted(services.by_criticality.critical, "critical", listHref("services", [is("criticality", "critical")])),
    ],
    [
      counted(checkouts.overdue, "Overdue loans", listHref("checkouts", [isOverdue], { sort: "due_on" })),
      counted(checkouts.open, "open", listHref("checkouts", [isOut])),
      counted(checkouts.without_due_date ?? 0, "with no due date", listHref("checkouts", [isOut, blank("due_on")])),
    ],
    [
      counted(maintenance.overdue, "Overdue maintenance", listHref("maintenance", [isOverdue], { sort: "due_on" })),
      counted(maintenance.open, "open", listHref("maintenance", [is("status", ["scheduled", "in_progress"], "in")])),
    ],
    [
      {
        ...counted(warranty.expired, "Expired warranties", byWarranty(is("warranty_until", "today", "lt"))),
        isUnknown: fleet.total > 0 && warranty.unknown === fleet.total,
      },
      counted(warranty.expiring_within_90_days, "more within 90 days", byWarranty(...soon)),
      counted(warranty.unknown, "unknown", byWarranty(blank("warranty_until"))),
    ],
  ];
}

const summaryQuery = toolQuery<Summary>("summarize_fleet", {});
const quartersQuery = toolQuery<{
  assets: number;
  groups: Bounded<{ group: { warranty_quarter: string }; assets: number }>;
}>("report_assets", {
  filters: { warranty: "active", exclude_status: GONE },
  group_by: ["warranty_quarter"],
  limit: QUARTERS,
});

const sharesBy = (by: string) => ({
  of: `assets by ${by.split(".").at(-1)}`,
  size: BARS,
  staleTime: JUST_FETCHED_MS,
  async load({ page }: { page: number }) {
    const asked = { kind: "assets", where: IN_FLEET, group_by: [by], limit: BARS, cursor: `${(page - 1) * BARS}/0` };
    const { groups, total_groups } = (await callTool<Groups>("find_records", asked)).data;
    const rows = groups.map(({ [by]: name, count }) =>
      counted(count, `${name ?? "Not recorded"}`, inFleet([name === null ? blank(by) : is(by, name)])),
    );
    return { data: rows, meta: { total: total_groups } };
  },
});

export const prefetchFleet = () =>
  Promise.all([
    queries.prefetchQuery(summaryQuery),
    queries.prefetchQuery(quartersQuery),
    ...Object.keys(SHARED_BY).map((by) => queries.prefetchQuery(pageQuery(sharesBy(by), 1))),
  ]);

export function Fleet() {
  const { data: summary, error } = useQuery(summaryQuery);
  const statuses = Object.entries(summary?.by_status ?? {})
    .filter(([, value]) => value > 0)
    .map(([status, value]) => counted(value, spaced(status), listHref("assets", [is("status", status)])));
  const gone = statuses.filter(({ label }) => GONE.includes(label));
  return (
    <Page title="Fleet">
      <Problem error={error} />
      {/* Each part has its room before its figures come, so that nothing jumps. */}
      <div className="min-h-[27rem] space-y-3 @2xl:min-h-[11.5rem]">
        {summary && (
          <>
            <div className="grid grid-cols-2 gap-3 @2xl:grid-cols-5">
              {tilesOf(summary).map(([main, ...beneath]) => (
                <Tile key={main!.label} main={main!} beneath={beneath} />
              ))}
            </div>
            <div className="text-soft space-y-1">
              <Cost fleet={summary.fleet} />
              {gone.length > 0 && (
                <p>
                  The figures of assets leave out the <Joined by=" and the " parts={gone.map(inWords)} />.
                </p>
              )}
            </div>
          </>
        )}
      </div>
      <div className="grid grid-rows-[repeat(2,minmax(11rem,auto))] auto-rows-[minmax(20.5rem,auto)] gap-4 @2xl:grid-cols-2 @2xl:grid-rows-[minmax(14.5rem,auto)]">
        <Section title="By status">
          <Bars
            rows={statuses
              .filter((each) => !gone.includes(each))
              .map((each) => ({ ...each, label: capital(each.label) }))}
          />
        </Section>
        <Section title="Warranties ending, by quarter">
          <Quarters />
        </Section>
        {Object.entries(SHARED_BY).map(([by, title]) => (
          <Section key={by} title={title}>
            <PagedList {...sharesBy(by)} none="No asset is in the fleet.">
              {(rows) => <Bars rows={rows} />}
            </PagedList>
          </Section>
        ))}
      </div>
    </Page>
  );
}

const inWords = ({ value, label, href }: Counted) => (
  <Link key={label} className="link inline-block py-1" href={href}>
    {figure(value)} {label}
  </Link>
);

const Joined = ({ by, parts }: { by: string; parts: ReactNode[] }) =>
  parts.map((part, place) => (
    <Fragment key={place}>
      {place > 0 && by}
      {part}
    </Fragment>
  ));

function Tile({ main, beneath }: { main: Counted; beneath: Counted[] }) {
  return (
    <div className="card p-3 @max-2xl:first:col-span-2">
      <Link href={main.href} className="hover:text-accent block">
        <span className="text-soft block text-xs font-medium">{main.label}</span>{" "}
        <span className="block text-2xl font-semibold tabular-nums">{main.isUnknown ? "–" : figure(main.value)}</span>
      </Link>
      <p className="flex flex-wrap gap-x-3 text-xs">{beneath.filter(({ value }) => value > 0).map(inWords)}</p>
    </div>
  );
}

function Cost({ fleet: { total, purchase_cost, sum_by_currency, without_cost } }: Pick<Summary, "fleet">) {
  if (without_cost === total) return <p>No purchase cost is recorded.</p>;
  const amounts = Object.entries(sum_by_currency?.purchase_cost ?? { unspecified: purchase_cost! }).map(
    ([currency, amount]) => {
      const isStated = currency !== "unspecified";
      const where = [
        is("purchase_cost", undefined, "not_empty"),
        isStated ? is("currency", currency) : blank("currency"),
      ];
      return (
        <Link key={currency} className="link inline-block py-1" href={inFleet(where, COST_COLUMNS)}>
          {money(Math.round(amount), currency)}
          {!isStated && " in no stated currency"}
        </Link>
      );
    },
  );
  const uncosted = counted(without_cost, "with no recorded cost", inFleet([blank("purchase_cost")]));
  return (
    <p>
      The fleet’s cost in all is <Joined by=" + " parts={amounts} />
      {without_cost > 0 && <>, besides {inWords(uncosted)}</>}.
    </p>
  );
}

function Bars({ rows }: { rows: Counted[] }) {
  const most = Math.max(...rows.map((row) => row.value), 1);
  return (
    <ul>
      {rows.map(({ label, value, href }) => (
        <li key={href}>
          <Link href={href} className="hover:bg-sunken grid min-h-7 grid-cols-[9rem_1fr_3.5rem] items-center gap-2">
            <span className="link">
              <Shortened text={label} />
            </span>{" "}
            <span className="bg-accent h-3 rounded-sm" style={{ width: `${(100 * value) / most}%` }} />
            <span className="text-right tabular-nums">{figure(value)}</span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

/** Quarters are numbered from the year 0. */
const firstDayOf = (quarter: number) => `${Math.floor(quarter / 4)}-${`${(quarter % 4) * 3 + 1}`.padStart(2, "0")}-01`;

function Quarters() {
  const today = useMe().today;
  const { data: report, error } = useQuery(quartersQuery);
  if (!report) return <Problem error={error} />;
  if (!report.assets) return <Blank>No warranty is known to be running.</Blank>;
  const first = Number(today.slice(0, 4)) * 4 + Math.floor((Number(today.slice(5, 7)) - 1) / 3);
  const from = (ahead: number) => is("warranty_until", ahead ? firstDayOf(first + ahead) : "today", "ge");
  const quarters = Array.from({ length: QUARTERS }, (_, ahead) => {
    const [year, quarter] = [Math.floor((first + ahead) / 4), `Q${((first + ahead) % 4) + 1}`];
    const value = report.groups.items.find(({ group }) => group.warranty_quarter === `${year}-${quarter}`)?.assets;
    const before = is("warranty_until", firstDayOf(first + ahead + 1), "lt");
    return { year, ...counted(value ?? 0, quarter, byWarranty(from(ahead), before)) };
  });
  const later = report.assets - quarters.reduce((sum, { value }) => sum + value, 0);
  const most = Math.max(...quarters.map(({ value }) => value), 1);
  return (
    <>
      <ul className="flex items-end gap-1.5 text-center text-xs">
        {quarters.map(({ year, label, value, href }) => (
          <li key={href} className="min-w-0 grow basis-0">
            <Link href={href} className="hover:bg-sunken block">
              <span className="tabular-nums">{figure(value)}</span>
              <span
                className="bg-accent mx-auto block max-w-9 rounded-t-sm"
                style={{ height: `${(5.5 * value) / most}rem` }}
              />
              <span className="text-soft block border-t pt-1">
                {label}
                <br />
                {year}
              </span>
            </Link>
          </li>
        ))}
      </ul>
      {later > 0 && (
        <p className="text-right text-xs">{inWords(counted(later, "later", byWarranty(from(QUARTERS))))}</p>
      )}
    </>
  );
}
