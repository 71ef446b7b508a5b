import { useState } from "react";
import { Link } from "wouter";
import { callTool, useMe, useTool } from "../api/client";
import { type Action, ActionButton, ActionButtons, previewTool, runTool } from "../forms/Action";
import { is, useKinds } from "../records/kinds";
import { type Groups, listRecords, useRecord } from "../records/queries";
import { Related } from "../records/Related";
import { PagedList } from "../ui/PagedList";
import { Badge, Notes, Page, Problem, StateBadge } from "../ui/parts";
import { capital, count, figure } from "../ui/words";
import { Scanner, UnsentScans } from "./Scanner";
import { type Count, type Counted, discard, naming, unsentOf, useUnsent } from "./scans";

const RESULTS = ["found", "missing", "misplaced", "unknown"];

const starting: Action = {
  label: "Start a stocktake",
  title: "Start a stocktake",
  confirm: "Start",
  primary: true,
  fields: [{ name: "location", type: "link", to: "locations", required: true }],
  async run({ location }, key) {
    const { data } = await callTool<Counted>("take_stock", { location: `id:${location}`, action: "start" }, key);
    return { message: "Scan or type each tag that you find.", warnings: data.notes, path: `/stocktake/${data.id}` };
  },
};

function requireAllSent(shown: Count) {
  const { length } = unsentOf(shown);
  if (!length) return;
  const unsent = `${count(length, "scan has", "scans have")} not been sent yet.`;
  throw new Error(`${unsent} Finishing now would call an asset missing that you have found.`);
}

/** The review says how many would be lost, and the server refuses if that has changed since. */
function finishing(shown: Count): Action {
  let reviewed: number | undefined;
  const { preview, run } = previewTool<Counted>(
    "take_stock",
    ({ lost }) => ({ ...naming(shown), action: "apply", mark_lost: Boolean(lost), expect_lost: reviewed }),
    ({ notes }) => ({ message: notes[0]!, warnings: notes.slice(1) }),
  );
  return {
    label: "Finish",
    title: "Finish the stocktake",
    intro:
      "What is misplaced is recorded as being here, and what is missing as missed in this count. " +
      "If others count with you, make sure that their scans have been sent.",
    fields: [{ name: "lost", label: "Mark what is missing as lost", type: "boolean" }],
    async preview(values) {
      requireAllSent(shown);
      const { data } = await callTool<Counted>("take_stock", { ...naming(shown), action: "report" }, undefined, true);
      reviewed = data.would_be_lost;
      return (
        <>
          <p className="font-semibold">{values.lost ? count(reviewed, "asset") : "Nothing"} will be marked as lost.</p>
          <Notes notes={data.notes} />
          {await preview!(values)}
        </>
      );
    },
    async run(values, key) {
      // The camera goes on reading behind the dialog.
      requireAllSent(shown);
      return run(values, key);
    },
  };
}

function cancelling(shown: Count): Action {
  const run = runTool(
    "take_stock",
    () => ({ ...naming(shown), action: "cancel" }),
    () => "It is cancelled.",
  );
  return {
    label: "Cancel it",
    title: "Cancel this stocktake?",
    intro: "No asset is changed.",
    async run(values, key) {
      const done = await run(values, key);
      discard(unsentOf(shown));
      return done;
    },
  };
}

function UnsentBadge(shown: Count) {
  const { length } = useUnsent(shown);
  return length > 0 && <Badge tone="bad">{count(length, "scan")} not sent</Badge>;
}

export function Stocktakes() {
  return (
    <Page title="Stocktakes" actions={useMe().mayWrite && <ActionButton action={starting} />}>
      <PagedList
        of="stocktakes"
        none="None has been made yet. A stocktake compares what is in a place with what is recorded there."
        load={(page) => listRecords("stocktakes", { ...page, sort: "-id", fields: ["name", "status", "location_id"] })}
      >
        {(rows) =>
          rows.map(({ id, name, status, location_id }) => (
            <Link
              key={`${id}`}
              href={`/stocktake/${id}`}
              className="card hover:border-accent flex items-center justify-between gap-2 p-3 wrap-anywhere"
            >
              <span className="grow">{name}</span> <UnsentBadge id={Number(id)} locationId={Number(location_id)} />
              <StateBadge state={`${status}`} />
            </Link>
          ))
        }
      </PagedList>
    </Page>
  );
}

export function Stocktake({ id }: { id: string }) {
  const [me, items] = [useMe(), useKinds().stocktake_items!];
  const { data: record, error } = useRecord("stocktakes", id);
  const [shown, setShown] = useState("missing");
  const own = is("stocktake_id", id);
  const groups = useTool<Groups>("find_records", { kind: items.name, where: [own], group_by: ["result"] }).data?.groups;
  if (!record)
    return (
      <Page title="Stocktake">
        <Problem error={error} />
      </Page>
    );
  const { name, status, location_id } = record.values;
  const thisCount = { id: record.id, locationId: Number(location_id) };
  const counting = status === "open" && me.mayWrite;
  // Until the count ends, it may only be that nobody has come to its shelf.
  const inWords = (result: string) => (result === "missing" && status === "open" ? "not found yet" : result);
  return (
    <Page
      title={`${name}`}
      beside={<StateBadge state={`${status}`} />}
      actions={counting && <ActionButtons actions={[cancelling(thisCount), finishing(thisCount)]} />}
    >
      {counting ? <Scanner count={thisCount} /> : <UnsentScans count={thisCount} isOpen={false} />}
      <div className="grid grid-cols-4 gap-2">
        {RESULTS.map((result) => (
          <button
            key={result}
            className="card aria-pressed:border-accent p-2 text-xs"
            aria-pressed={shown === result}
            onClick={() => setShown(result)}
          >
            <span className="block text-xl font-semibold tabular-nums">
              {groups ? figure(groups.find((each) => each.result === result)?.count ?? 0) : "…"}
            </span>{" "}
            {inWords(result)}
          </button>
        ))}
      </div>
      <Related
        key={shown}
        title={capital(inWords(shown))}
        kind={items}
        where={[own, is("result", shown)]}
        columns={shown === "unknown" ? ["code"] : ["asset", "asset.name", ...(status === "applied" ? ["excuse"] : [])]}
        none="None."
      />
    </Page>
  );
}
