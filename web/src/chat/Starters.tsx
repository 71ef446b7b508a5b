import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, data, type Schemas } from "../api/client";
import { moment } from "../ui/words";

type Replay = Schemas["ReplayInfo"];

export const useReplays = () =>
  useQuery({ queryKey: ["replays"], queryFn: () => data(api.GET("/api/agent/replays")), staleTime: Infinity }).data;

export function StarterCards({ replays, onPlay }: { replays: Replay[]; onPlay(replay: Replay): void }) {
  return (
    <div className="space-y-3">
      <div>
        <h2 className="text-lg font-semibold">What do you need to know?</h2>
        <p className="text-soft">Each card plays a recording made on the demo inventory, and changes nothing.</p>
      </div>
      <div className="grid grid-cols-2 gap-2">
        {replays.map((replay) => (
          <button
            key={replay.slug}
            className="card hover:border-accent flex p-2.5 text-left text-[13px]"
            onClick={() => onPlay(replay)}
          >
            {replay.prompt}
          </button>
        ))}
      </div>
      <PastRuns />
    </div>
  );
}

export function StarterChips({
  replays,
  disabled,
  onPlay,
}: {
  replays: Replay[];
  disabled: boolean;
  onPlay(replay: Replay): void;
}) {
  return (
    <div
      className="flex gap-1.5 overflow-x-auto pb-1.5 [scrollbar-width:thin]"
      role="group"
      aria-label="Recordings"
      tabIndex={0}
    >
      {replays.map((replay) => (
        <button
          key={replay.slug}
          className="button min-h-7 shrink-0 rounded-full text-xs font-normal"
          disabled={disabled}
          onClick={() => onPlay(replay)}
        >
          {replay.prompt}
        </button>
      ))}
    </div>
  );
}

function PastRuns() {
  const runs = useQuery({
    queryKey: ["runs"],
    queryFn: () => data(api.GET("/api/agent/runs", { params: { query: { per_page: 10 } } })),
  }).data;
  if (!runs?.length) return null;
  return (
    <nav aria-label="Past runs" className="pt-2">
      <h2 className="caption mb-1">Past runs</h2>
      {runs.map((run) => (
        <Link
          key={run.id}
          href={`/runs/${run.id}`}
          className="hover:bg-sunken -mx-2 flex items-baseline gap-2 rounded px-2 py-1.5"
        >
          <span className="grow truncate">{run.prompt}</span>
          <span className="text-soft shrink-0 text-xs">
            {run.mode === "live" ? run.status.replace("_", " ") : run.mode} · {moment(run.created_at)}
          </span>
        </Link>
      ))}
    </nav>
  );
}
