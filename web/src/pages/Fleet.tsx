import { Link } from "wouter";
import { useMe, useTool } from "../api/client";
import { Page, Problem, Section } from "../ui/parts";
import { spaced } from "../ui/words";
import { type Bounded, useSummary } from "./queries";

const QUARTERS = 8;
const BARS = 8;
const number = (value: number) => Math.round(value).toLocaleString("en");

export function Fleet() {
  const { data: fleet, error } = useSummary();
  if (!fleet)
    return (
      <Page title="Fleet">
        <Problem error={error} />
      </Page>
    );
  const figures = [
    ["Assets", fleet.total, `cost ${number(fleet.purchase_cost)} in all`],
    ["Services", fleet.services.total, `${fleet.services.by_criticality.critical} critical`],
    ["Overdue checkouts", fleet.checkouts.overdue, `of ${number(fleet.checkouts.open)} open`],
    ["Overdue maintenance", fleet.maintenance.overdue, `of ${number(fleet.maintenance.open)} open tasks`],
    [
      "Expired warranties",
      fleet.warranty.expired,
      `${number(fleet.warranty.expiring_within_90_days)} more within 90 days`,
    ],
  ] as const;
  const shares = (items: { name: string | null; assets: number }[]) =>
    items.slice(0, BARS).map(({ name, assets }) => ({ label: name ?? "None", value: assets }));

  return (
    <Page title="Fleet">
      <div className="grid grid-cols-2 gap-3 md:grid-cols-5">
        {figures.map(([name, value, note]) => (
          <div key={name} className="card p-3 max-md:first:col-span-2">
            <p className="text-soft text-xs font-medium">{name}</p>
            <p className="text-2xl font-semibold tabular-nums">{number(value)}</p>
            <p className="text-soft text-xs">{note}</p>
          </div>
        ))}
      </div>
      <div className="grid gap-4 md:grid-cols-2">
        <Section title="By status">
          <Bars
            rows={Object.entries(fleet.by_status).map(([status, value]) => ({
              label: spaced(status),
              value,
              href: `/inventory?status=${status}`,
            }))}
          />
        </Section>
        <Section title="Warranties ending, by quarter">
          <Quarters />
        </Section>
        <Section title="Largest categories">
          <Bars rows={shares(fleet.by_category.items)} />
        </Section>
        <Section title="Largest locations">
          <Bars rows={shares(fleet.by_location.items)} />
        </Section>
      </div>
    </Page>
  );
}

function Bars({ rows }: { rows: { label: string; value: number; href?: string }[] }) {
  const most = Math.max(...rows.map((row) => row.value), 1);
  return (
    <ul>
      {rows.map(({ label, value, href }) => (
        <li key={label} className="grid min-h-7 grid-cols-[7.5rem_1fr_3.5rem] items-center gap-2">
          {href ? (
            <Link className="link truncate py-0.5" href={href}>
              {label}
            </Link>
          ) : (
            <span className="truncate">{label}</span>
          )}
          <span className="bg-accent h-3 rounded-sm" style={{ width: `${(100 * value) / most}%` }} />
          <span className="text-right tabular-nums">{number(value)}</span>
        </li>
      ))}
    </ul>
  );
}

function Quarters() {
  const today = useMe()?.today;
  const input = { filters: { warranty: "active" }, group_by: ["warranty_quarter"], limit: QUARTERS };
  const { data: report, error } = useTool<{ groups: Bounded<{ group: { warranty_quarter: string }; assets: number }> }>(
    "report_assets",
    input,
  );
  if (!report || !today) return <Problem error={error} />;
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
