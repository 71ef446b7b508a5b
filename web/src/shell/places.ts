/** The app's pages, grouped by the job that they serve. The sidebar lists the jobs, and each job's pages are its tabs. */
import type { Me } from "../api/client";

export interface Place {
  name: string;
  href: string;
  /** Other addresses that belong to it. */
  also?: string[];
  isFor?(me: Me): boolean;
}

export interface Job {
  name: string;
  places: Place[];
}

const operators = (me: Me) => me.mayWrite;
const admins = (me: Me) => me.isAdmin;
const signedIn = (me: Me) => !me.visitor;

const JOBS: Job[] = [
  { name: "Home", places: [{ name: "Home", href: "/" }] },
  {
    name: "Inbox",
    places: [
      { name: "Approvals", href: "/approvals", isFor: operators },
      { name: "Requests", href: "/records/requests", isFor: operators },
      { name: "Discrepancies", href: "/records/discrepancies", isFor: operators },
    ],
  },
  {
    name: "Inventory",
    places: [
      { name: "Assets", href: "/inventory", also: ["/records/assets"] },
      { name: "People", href: "/records/people" },
      { name: "Loans", href: "/records/checkouts" },
      { name: "Locations", href: "/records/locations" },
      { name: "Licences", href: "/records/licences", also: ["/records/licence_seats"] },
      { name: "Stock", href: "/records/stock", also: ["/records/handouts"] },
      { name: "Fleet", href: "/fleet" },
      { name: "Import", href: "/import", isFor: operators },
      { name: "All records", href: "/records" },
    ],
  },
  {
    name: "Services",
    places: [
      { name: "All services", href: "/records/services", also: ["/records/dependencies"] },
      { name: "What-if", href: "/what-if" },
      { name: "Resilience", href: "/resilience" },
    ],
  },
  {
    name: "Operations",
    places: [
      { name: "Incidents", href: "/records/incidents" },
      { name: "Investigate", href: "/investigate", isFor: signedIn },
      { name: "Maintenance", href: "/calendar", also: ["/records/maintenance", "/records/freezes"] },
    ],
  },
  {
    name: "Audit",
    places: [
      { name: "Changes", href: "/changes", also: ["/records/changes"] },
      { name: "Checks", href: "/records/checks" },
      {
        name: "Stocktakes",
        href: "/stocktake",
        also: ["/records/stocktakes", "/records/stocktake_items"],
        isFor: operators,
      },
      {
        name: "Confirmations",
        href: "/confirmations",
        also: ["/records/confirmations", "/records/confirmation_rounds", "/records/terms"],
      },
    ],
  },
  {
    name: "Admin",
    places: [
      { name: "Sources", href: "/admin/sources", isFor: operators },
      { name: "Channels", href: "/admin/channels", isFor: admins },
      { name: "Schedules", href: "/admin/schedules", also: ["/records/schedules"], isFor: operators },
      { name: "Jobs", href: "/admin/jobs", isFor: operators },
      { name: "Tokens", href: "/admin/tokens", isFor: admins },
      { name: "Erasure", href: "/admin/erasure", isFor: admins },
    ],
  },
];

/** Only what this role can use. */
export const jobsOf = (me: Me): Job[] =>
  JOBS.map(({ name, places }) => ({ name, places: places.filter(({ isFor }) => isFor?.(me) ?? true) })).filter(
    ({ places }) => places.length > 0,
  );

/** The longest address that fits wins, so "All records" has only the kinds without a place of their own. */
export function whereIs(path: string, jobs: Job[]): { job: Job; place: Place } | undefined {
  const addresses = jobs.flatMap((job) =>
    job.places.flatMap((place) => [place.href, ...(place.also ?? [])].map((address) => ({ job, place, address }))),
  );
  return addresses
    .filter(({ address }) => `${path}/`.startsWith(`${address}/`))
    .toSorted((a, b) => b.address.length - a.address.length)[0];
}
