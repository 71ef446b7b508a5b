import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api, data, type Schemas } from "../api/client";
import { referenceTo } from "../graph/model";
import { Badge, Labelled, NodeSearch, Page, Problem, Section } from "../ui/parts";
import { useSettled } from "../ui/useSettled";
import { moment } from "../ui/words";
import { useNodes } from "./queries";

type Mark = "alerting" | "healthy";
type Marked = Record<string, { node: Schemas["GraphNode"]; mark: Mark }>;

const WINDOWS = { "15m": "15 minutes", "1h": "hour", "6h": "6 hours", "1d": "day" };

export function Investigate() {
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState("");
  const [marked, setMarked] = useState<Marked>({});
  const q = useSettled(typed.trim());
  const matches = useNodes(q);
  const earlier = useQuery({ queryKey: ["investigations"], queryFn: () => data(api.GET("/api/investigations")) });
  const having = (mark: Mark) => Object.keys(marked).filter((reference) => marked[reference]!.mark === mark);
  const start = useMutation({
    mutationFn: (form: FormData) =>
      data(
        api.POST("/api/investigations", {
          body: {
            nodes: having("alerting"),
            healthy: having("healthy"),
            since: String(form.get("since")),
            budget_usd: form.get("budget") ? Number(form.get("budget")) : null,
          },
        }),
      ),
    onSuccess: ({ id }) => navigate(`/investigate/${id}`),
  });

  function toggle(node: Schemas["GraphNode"], mark: Mark) {
    const { [referenceTo(node)]: was, ...others } = marked;
    setMarked(was?.mark === mark ? others : { ...others, [referenceTo(node)]: { node, mark } });
  }
  const found = matches.data ?? [];
  const kept = Object.values(marked).filter(
    ({ node }) => !found.some((each) => referenceTo(each) === referenceTo(node)),
  );

  return (
    <Page title="Investigate an incident">
      <div className="grid items-start gap-4 md:grid-cols-2">
        <form
          className="card min-w-0 space-y-3 p-4"
          onSubmit={(event) => {
            event.preventDefault();
            start.mutate(new FormData(event.currentTarget));
          }}
        >
          <p className="text-soft">Mark what is alerting, and anything you know to be healthy. Nothing is changed.</p>
          <NodeSearch value={typed} onChange={setTyped} />
          {/* As tall as a full list, so that the form below stays put. */}
          <ul className="min-h-96">
            {[...kept.map(({ node }) => node), ...found].map((node) => (
              <li key={referenceTo(node)} className="flex min-h-8 items-center gap-3">
                <span className="min-w-0 grow truncate">
                  {node.name} <span className="text-soft text-xs">{node.tag ?? node.criticality}</span>
                </span>
                {(["alerting", "healthy"] as const).map((mark) => (
                  <label key={mark} className="flex min-h-7 shrink-0 items-center gap-1 text-xs">
                    <input
                      type="checkbox"
                      aria-label={`${node.name} is ${mark}`}
                      checked={marked[referenceTo(node)]?.mark === mark}
                      onChange={() => toggle(node, mark)}
                    />
                    {mark}
                  </label>
                ))}
              </li>
            ))}
            {matches.data?.length === 0 && <li className="text-soft">Nothing matches.</li>}
          </ul>
          <div className="grid grid-cols-2 gap-3">
            <Labelled label="Look at the last">
              <select className="field" name="since" defaultValue="1h">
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
          <Problem error={start.error ?? matches.error} />
          <button className="button primary" disabled={start.isPending || !having("alerting").length}>
            Investigate
          </button>
        </form>
        <Section title="Earlier investigations">
          <Problem error={earlier.error} />
          {earlier.data?.length === 0 && <p className="text-soft">There are none yet.</p>}
          <ul>
            {earlier.data?.map(({ id, alerting, created_at, status }) => (
              <li key={id} className="flex min-h-8 items-center gap-2">
                <Link className="link min-w-0 grow truncate" href={`/investigate/${id}`}>
                  {alerting.map((node) => node.name).join(", ")}
                </Link>
                <span className="text-soft shrink-0 text-xs">{moment(created_at)}</span>
                <Badge tone={status === "failed" ? "bad" : "plain"}>{status}</Badge>
              </li>
            ))}
          </ul>
        </Section>
      </div>
    </Page>
  );
}
