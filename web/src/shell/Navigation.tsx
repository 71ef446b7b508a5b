import { Link, useLocation } from "wouter";
import { useMe } from "../api/client";
import { usePending, useRequestsForIt } from "../api/waiting";
import { Badge } from "../ui/parts";
import { figure } from "../ui/words";
import { jobsOf, type Place, whereIs } from "./places";

function usePlaces() {
  const [jobs, [path]] = [jobsOf(useMe()), useLocation()];
  const waiting: Record<string, number | undefined> = {
    Approvals: usePending().data?.meta.total,
    Requests: useRequestsForIt().data?.meta.total,
  };
  return { jobs, here: whereIs(path, jobs), waitingAt: ({ name }: Place) => waiting[name] ?? 0 };
}

const Waiting = ({ total }: { total: number }) => total > 0 && <Badge tone="warn">{figure(total)}</Badge>;

export function Sidebar() {
  const { jobs, here, waitingAt } = usePlaces();
  return (
    <nav aria-label="Main" className="space-y-0.5">
      {jobs.map((job) => (
        <Link
          key={job.name}
          href={(job.places.find(waitingAt) ?? job.places[0]!).href}
          aria-current={job === here?.job ? "true" : undefined}
          className="hover:bg-sunken aria-[current]:bg-accent-wash aria-[current]:text-accent flex h-12 items-center justify-between rounded-md px-3 font-medium lg:h-9"
        >
          {job.name} <Waiting total={job.places.reduce((total, place) => total + waitingAt(place), 0)} />
        </Link>
      ))}
    </nav>
  );
}

// A phone has room for only a few of the tabs.
const bringIntoView = (tab: HTMLElement | null) => tab?.scrollIntoView({ block: "nearest", inline: "center" });

/** The pages of the job that is open. */
export function Tabs() {
  const { here, waitingAt } = usePlaces();
  if (!here || here.job.places.length < 2) return null;
  return (
    <nav aria-label={here.job.name} className="bg-panel flex shrink-0 overflow-x-auto border-b px-1">
      {here.job.places.map((place) => (
        <Link
          key={place.href}
          ref={place === here.place ? bringIntoView : undefined}
          href={place.href}
          aria-current={place === here.place ? "page" : undefined}
          className="text-soft hover:text-ink aria-[current]:border-accent aria-[current]:text-accent flex h-10 items-center gap-1.5 border-b-2 border-transparent px-3 font-medium whitespace-nowrap -outline-offset-2"
        >
          {place.name} <Waiting total={waitingAt(place)} />
        </Link>
      ))}
    </nav>
  );
}
