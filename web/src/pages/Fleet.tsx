import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { type Bounded, callTool, JUST_FETCHED_MS, toolQuery, useMe } from "../api/client";
import { queries } from "../api/queries";
import { is, listHref } from "../records/kinds";
import type { Groups } from "../records/queries";
import { totals } from "../ui/money";
import { PagedList, pageQuery } from "../ui/PagedList";
import { Page, Problem, Section, Shortened } from "../ui/parts";
import { figure, spaced } from "../ui/words";

interface Summary {
  total: number;
  purchase_cost: number | null;
  sum_by_currency?: { purchase_cost: Record<string, number> };
  by_status: Record<string, number>;
  warranty: { expired: number; expiring_within_90_days: number; unknown: number };
  checkouts: { open: number; overdue: number; without_due_date?: number };
  maintenance: { open: number; overdue: number };
  services: { total: number; by_criticality: { critical: number } };
}

const QUARTERS = 8;
const BARS = 8;
const number = (value: number) => figure(Math.round(value));
const cost = (fleet: Summary) => totals(fleet.sum_by_currency?.purchase_cost ?? { unspecified: fleet.purchase_cost! });

const FIGURES: [name: string, read: (fleet: Summary) => [value: number, note: string]][] = [
  ["Assets", (fleet) => [fleet.total, `cost ${cost(fleet)} in all`]],
  ["Services", ({ services }) => [services.total, `${services.by_criticality.critical} critical`]],
  [
    "Overdue checkouts",
    ({ checkouts: { overdue, open, without_due_date: undated } }) => [
      overdue,
      `of ${number(open)} open${undated ? `, ${number(undated)} with no due date` : ""}`,
    ],
  ],
  ["Overdue maintenance", ({ maintenance }) => [maintenance.overdue, `of ${number(maintenance.open)} open tasks`]],
  [
    "Expired warranties",
    ({ warranty }) => [
      warranty.expired,
      `${number(warranty.expiring_within_90_days)} more within 90 days, ${number(warranty.unknown)} unknown`,
    ],
  ],
];

const SHARED_BY = { category: "By category", "location.site": "By site" };

const summaryQuery = toolQuery<Summary>("summarize_fleet", {});
const quartersQuery = toolQuery<{ groups: Bounded<{ group: { warranty_quarter: string }; assets: number }> }>(
  "report_assets",
  { filters: { warranty: "active" }, group_by: ["warranty_quarter"], limit: QUARTERS },
);

const sharesBy = (by: string) => ({
  of: `assets by ${by}`,
  size: BARS,
  staleTime: JUST_FETCHED_MS,
  async load({ page }: { page: number }) {
    const asked = { kind: "assets", group_by: [by], limit: BARS, cursor: `${(page - 1) * BARS}/0` };
    const { groups, total_groups } = (await callTool<Groups>("find_records", asked)).data;
    const rows = groups.map(({ [by]: name, count }) => ({
      label: `${name ?? "None"}`,
      value: count,
      href: listHref("assets", [name === null ? is(by, undefined, "empty") : is(by, name)]),
    }));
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
  const { data: fleet, error } = useQuery(summaryQuery);
  return (
    <Page title="Fleet">
      <Problem error={error} />
      <div className="grid grid-cols-2 gap-3 md:grid-cols-5">
        {FIGURES.map(([name, read]) => {
          const [value, note] = fleet ? read(fleet) : [];
          return (
            <div key={name} className="card p-3 max-md:first:col-span-2">
              <p className="text-soft text-xs font-medium">{name}</p>
              <p className="text-2xl font-semibold tabular-nums">
                {value === undefined ? (error ? "–" : "…") : number(value)}
              </p>
              <p className="text-soft min-h-8 text-xs">{note}</p>
            </div>
          );
        })}
      </div>
      {/* Each panel has its room before its figures come, so that nothing jumps. */}
      <div className="grid grid-rows-[repeat(2,minmax(14.5rem,auto))] auto-rows-[minmax(20.5rem,auto)] gap-4 md:grid-cols-2 md:grid-rows-[minmax(14.5rem,auto)]">
        <Section title="By status">
          <Bars
            rows={Object.entries(fleet?.by_status ?? {}).map(([status, value]) => ({
              label: spaced(status),
              value,
              href: `/inventory?status=${status}`,
            }))}
          />
        </Section>
        <Section title="Warranties ending, by quarter">
          <Quarters />
        </Section>
        {Object.entries(SHARED_BY).map(([by, title]) => (
          <Section key={by} title={title}>
            <PagedList {...sharesBy(by)} none="No asset is recorded.">
              {(rows) => <Bars rows={rows} />}
            </PagedList>
          </Section>
        ))}
      </div>
    </Page>
  );
}

function Bars({ rows }: { rows: { label: string; value: number; href: string }[] }) {
  const most = Math.max(...rows.map((row) => row.value), 1);
  return (
    <ul>
      {rows.map(({ label, value, href }) => (
        <li key={label} className="grid min-h-7 grid-cols-[9rem_1fr_3.5rem] items-center gap-2">
          <Link className="link py-0.5" href={href}>
            <Shortened text={label} />
          </Link>
          <span className="bg-accent h-3 rounded-sm" style={{ width: `${(100 * value) / most}%` }} />
          <span className="text-right tabular-nums">{number(value)}</span>
        </li>
      ))}
    </ul>
  );
}

function Quarters() {
  const today = useMe().today;
  const { data: report, error } = useQuery(quartersQuery);
  if (!report) return <Problem error={error} />;
  const first = Number(today.slice(0, 4)) * 4 + Math.floor((Number(today.slice(5, 7)) - 1) / 3);
  const quarters = Array.from({ length: QUARTERS }, (_, ahead) => {
    const [year, quarter] = [Math.floor((first + ahead) / 4), `Q${((first + ahead) % 4) + 1}`];
    return {
      year,
      quarter,
      value: report.groups.items.find(({ group }) => group.warranty_quarter === `${year}-${quarter}`)?.assets ?? 0,
    };
  });
  const most = Math.max(...quarters.map(({ value }) => value), 1);
  return (
    <ul className="flex items-end gap-1.5 text-center text-xs">
      {quarters.map(({ year, quarter, value }) => (
        <li key={year + quarter} className="min-w-0 grow basis-0">
          <span className="tabular-nums">{number(value)}</span>
          <span
            className="bg-accent mx-auto block max-w-9 rounded-t-sm"
            style={{ height: `${(7 * value) / most}rem` }}
          />
          <span className="text-soft block border-t pt-1">
            {quarter}
            <br />
            {year}
          </span>
        </li>
      ))}
    </ul>
  );
}
