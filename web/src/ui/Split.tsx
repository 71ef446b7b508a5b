import { type ReactNode, useState } from "react";

export const NoGraph = ({ children }: { children: string }) => (
  <p className="text-soft m-auto max-w-sm p-6 text-center">{children}</p>
);

/** A column beside the graph. When narrow, one of the two at a time. */
export function Split({
  label,
  graph,
  slim,
  children,
}: {
  label: string;
  graph: ReactNode;
  slim?: boolean;
  children: ReactNode;
}) {
  const [onGraph, setOnGraph] = useState(false);
  return (
    <div className="flex h-full flex-col lg:flex-row">
      <div className="bg-panel flex shrink-0 border-b lg:hidden">
        {[label, "Graph"].map((name, place) => (
          <button
            key={name}
            className="aria-pressed:border-accent aria-pressed:text-accent h-9 grow basis-0 border-b-2 border-transparent font-medium"
            aria-pressed={onGraph === Boolean(place)}
            onClick={() => setOnGraph(Boolean(place))}
          >
            {name}
          </button>
        ))}
      </div>
      <section
        aria-label={label}
        className={`bg-panel min-h-0 min-w-0 grow flex-col lg:flex lg:shrink-0 lg:grow-0 lg:border-r ${slim ? "lg:w-80" : "lg:w-[27rem]"} ${onGraph ? "hidden" : "flex"}`}
      >
        {children}
      </section>
      <section aria-label="Graph" className={`min-h-0 min-w-0 grow flex-col lg:flex ${onGraph ? "flex" : "hidden"}`}>
        {graph}
      </section>
    </div>
  );
}
