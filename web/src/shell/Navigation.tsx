import { Link, useLocation } from "wouter";
import { useMe } from "../api/client";
import { usePending, useRequestsForIt } from "../api/waiting";
import { Badge } from "../ui/parts";

const GROUPS = {
  "": { Home: "/", Chat: "/chat", Conversations: "/conversations", Approvals: "/approvals" },
  Records: {
    Assets: "/inventory",
    People: "/records/people",
    Services: "/records/services",
    Locations: "/records/locations",
    Licences: "/records/licences",
    Stock: "/records/stock",
    "All records": "/records",
  },
  Operate: {
    Requests: "/records/requests",
    Calendar: "/calendar",
    Incidents: "/records/incidents",
    Investigate: "/investigate",
    "What-if": "/what-if",
    Resilience: "/resilience",
    Stocktake: "/stocktake",
    Confirmations: "/confirmations",
    Fleet: "/fleet",
  },
  Manage: { Import: "/import", Changes: "/changes", Admin: "/admin" },
};
const FOR_OPERATORS = ["Approvals", "Stocktake", "Import", "Admin"];
const LONGEST_FIRST = Object.values(GROUPS)
  .flatMap((group) => Object.values(group))
  .toSorted((a, b) => b.length - a.length);

export function Navigation() {
  const [me, [path]] = [useMe(), useLocation()];
  const waiting: Record<string, number | undefined> = {
    Approvals: usePending().data?.meta.total,
    Requests: useRequestsForIt().data?.meta.total,
  };
  const current = LONGEST_FIRST.find((href) => `${path.replace(/^\/runs/, "/chat")}/`.startsWith(`${href}/`));
  return (
    <nav aria-label="Views" className="max-lg:columns-2">
      {Object.entries(GROUPS).map(([group, links]) => (
        <div key={group} className="break-inside-avoid pb-2">
          {group && <p className="caption px-2 py-1">{group}</p>}
          {Object.entries(links)
            .filter(([name]) => me.mayWrite || !FOR_OPERATORS.includes(name))
            .map(([name, href]) => (
              <Link
                key={href}
                href={href}
                aria-current={href === current ? "page" : undefined}
                className="hover:bg-sunken aria-[current]:bg-accent-wash aria-[current]:text-accent flex h-10 items-center justify-between rounded px-2 lg:h-7"
              >
                {name} {Boolean(waiting[name]) && <Badge tone="warn">{waiting[name]}</Badge>}
              </Link>
            ))}
        </div>
      ))}
    </nav>
  );
}
