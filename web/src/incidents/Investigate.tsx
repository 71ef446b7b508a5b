import { useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { api, body, data, once, type Schemas, useMe } from "../api/client";
import { copyOf } from "../api/files";
import { useWrite } from "../api/useWrite";
import { detailOfNode } from "../graph/model";
import { Matches, type Node } from "../graph/nodes";
import { PagedList } from "../ui/PagedList";
import { Labelled, Page, Problem, SearchBox, Section, StateBadge } from "../ui/parts";
import { useSettled } from "../ui/useSettled";
import { moment, period } from "../ui/words";
import { useInvestigation } from "./Investigation";

type Mark = "alerting" | "healthy";
type Named = Schemas["NodeRef"] | Node;
type Marked = Record<string, { node: Named; mark: Mark }>;
type Form = Record<"since" | "until" | "budget" | "symptom", string> &
  Record<"metrics" | "baseline", File> &
  Record<"traces" | "logs", File[]>;

const MOST_BYTES = 500_000_000;
const WINDOWS = { "15m": "15 minutes", "1h": "An hour", "6h": "6 hours", "1d": "A day" };

/** In base64, and gzipped, since traces and logs shrink to a tenth and a request has a limit. */
async function packed(chosen: File) {
  const file = await copyOf(chosen, MOST_BYTES);
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const isGzipped = first === 0x1f && second === 0x8b;
  const bytes = isGzipped ? file : await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob();
  const reader = new FileReader();
  reader.readAsDataURL(bytes);
  return new Promise<string>((resolve, reject) => {
    reader.onload = () => resolve(`${reader.result}`.split(",").at(-1)!);
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
  });
}

/** A field in which nothing was chosen gives a file with no name. */
const allPacked = (files: File[]) => Promise.all(files.filter((file) => file.name).map(packed));

const keyOf = (node: Named) => `${node.type}:id:${node.id}`;
const marking = (nodes: Named[] = [], mark: Mark) =>
  Object.fromEntries(nodes.map((node) => [keyOf(node), { node, mark }]));

/** With `again`, it starts from what an earlier investigation was asked. */
export function Investigate() {
  const again = useSearchParams()[0].get("again") ?? undefined;
  const { data: earlier, error } = useInvestigation(again);
  if (again && !earlier)
    return (
      <Page title="Investigate an incident">
        <Problem error={error} />
      </Page>
    );
  return <Asking key={again} earlier={earlier} />;
}

function Asking({ earlier }: { earlier?: Pick<Schemas["Investigation"], "alerting" | "healthy" | "window"> }) {
  const me = useMe();
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState("");
  const [marked, setMarked] = useState<Marked>({
    ...marking(earlier?.alerting, "alerting"),
    ...marking(earlier?.healthy, "healthy"),
  });
  const q = useSettled(typed.trim());
  const having = (mark: Mark) => Object.keys(marked).filter((reference) => marked[reference]!.mark === mark);
  const start = useWrite(
    async (
      {
        since,
        until,
        budget,
        symptom,
        metrics,
        baseline,
        traces,
        logs,
        ...nodes
      }: Form & Record<"nodes" | "healthy", string[]>,
      key,
    ) => {
      const files = {
        metrics: (await allPacked([metrics]))[0],
        baseline: (await allPacked([baseline]))[0],
        traces: await allPacked(traces),
        logs: await allPacked(logs),
      };
      const terms = {
        since,
        until: until || (since === earlier?.window.start ? earlier.window.end : null),
        symptom: symptom || null,
        budget_usd: budget ? Number(budget) : null,
      };
      return data(api.POST("/api/investigations", { body: { ...nodes, ...files, ...terms }, headers: once(key) }));
    },
  );

  function toggle(node: Named, mark: Mark) {
    const { [keyOf(node)]: was, ...others } = marked;
    setMarked(was?.mark === mark ? others : { ...others, [keyOf(node)]: { node, mark } });
  }
  const row = (node: Named) => (
    <li key={keyOf(node)} className="flex min-h-8 items-center gap-3">
      <span className="min-w-0 grow wrap-anywhere">
        {node.name}{" "}
        <span className="text-soft text-xs">{"tag" in node && (node.criticality ?? detailOfNode(node))}</span>
      </span>
      {(["alerting", "healthy"] as const).map((mark) => (
        <label key={mark} className="flex min-h-7 shrink-0 items-center gap-1 text-xs">
          <input
            type="checkbox"
            aria-label={`${node.name} is ${mark}`}
            checked={marked[keyOf(node)]?.mark === mark}
            onChange={() => toggle(node, mark)}
          />
          {mark}
        </label>
      ))}
    </li>
  );
  const withMarked = (found: Node[]) => [
    ...Object.values(marked)
      .map(({ node }) => node)
      .filter((node) => !found.some((each) => keyOf(each) === keyOf(node))),
    ...found,
  ];

  return (
    <Page title="Investigate an incident">
      <div className="grid items-start gap-4 @2xl:grid-cols-2">
        <form
          autoComplete="off"
          className="card min-w-0 space-y-3 p-4"
          onSubmit={(event) => {
            event.preventDefault();
            const fields = new FormData(event.currentTarget);
            const form = {
              ...Object.fromEntries(fields),
              traces: fields.getAll("traces"),
              logs: fields.getAll("logs"),
            } as Form;
            // Given here, it is not called once the page has been left.
            const onSuccess = ({ id }: { id: string }) => navigate(`/investigate/${id}`);
            start.mutate({ ...form, nodes: having("alerting"), healthy: having("healthy") }, { onSuccess });
          }}
        >
          <p className="text-soft">Mark what is alerting, and anything you know to be healthy. Nothing is changed.</p>
          <SearchBox label="Search assets and services" value={typed} onChange={setTyped} />
          {/* Of one height, so that the form below stays put. */}
          <div className="h-64 overflow-y-auto pr-1">
            <Matches q={q}>{(found) => withMarked(found).map(row)}</Matches>
          </div>
          <div className="grid grid-cols-2 gap-3">
            <Labelled label="Look back over">
              <select className="field" name="since" defaultValue={earlier?.window.start ?? "1h"}>
                {earlier && (
                  <option value={earlier.window.start}>{period(earlier.window.start, earlier.window.end)}</option>
                )}
                {Object.entries(WINDOWS).map(([value, name]) => (
                  <option key={value} value={value}>
                    {name}
                  </option>
                ))}
              </select>
            </Labelled>
            <Labelled label="Most to spend, in dollars">
              <input className="field" name="budget" type="number" min={0} step={0.01} placeholder="0.50" />
            </Labelled>
          </div>
          <details open={Boolean(earlier)}>
            <summary className="min-h-6">An earlier time, or traces, logs and metrics from a file</summary>
            <div className="grid gap-3 pt-2 sm:grid-cols-2">
              <Labelled label={`Until, in ${me.time_zone} time`}>
                <input className="field" name="until" type="datetime-local" />
              </Labelled>
              <Labelled label="The metric that raised the alarm">
                <input className="field" name="symptom" />
              </Labelled>
              <Labelled label="Metrics: node, metric, time, value">
                <input className="field" name="metrics" type="file" />
              </Labelled>
              <Labelled label="The same, of a normal time">
                <input className="field" name="baseline" type="file" />
              </Labelled>
              <Labelled label="Traces: OTLP, Jaeger or CSV">
                <input className="field" name="traces" type="file" multiple />
              </Labelled>
              <Labelled label="Logs: OTLP, Loki, JSON Lines or CSV">
                <input className="field" name="logs" type="file" multiple />
              </Labelled>
            </div>
          </details>
          <Problem error={start.error} />
          <button className="button primary" disabled={start.isPending || !having("alerting").length}>
            Investigate
          </button>
        </form>
        <Section title="Earlier investigations">
          <PagedList
            of="investigations"
            size={15}
            none="There are none yet."
            load={(page) => body(api.GET("/api/investigations", { params: { query: { ...page, everyone: true } } }))}
          >
            {(past) => (
              <ul>
                {past.map(({ id, alerting, created_at, status }) => (
                  <li key={id} className="flex min-h-8 items-center gap-2">
                    <Link className="link min-w-0 grow wrap-anywhere" href={`/investigate/${id}`}>
                      {alerting.map((node) => node.name).join(", ")}
                    </Link>
                    <span className="text-soft shrink-0 text-xs">{moment(created_at)}</span>
                    {status !== "succeeded" && <StateBadge state={status} />}
                  </li>
                ))}
              </ul>
            )}
          </PagedList>
        </Section>
      </div>
    </Page>
  );
}
