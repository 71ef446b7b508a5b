import { useState } from "react";
import { Link } from "wouter";
import { callTool, useMe, useTool } from "../api/client";
import { refreshAll } from "../api/queries";
import { newKey } from "../api/useWrite";
import { type Action, ActionButton, ActionButtons, previewTool, runTool } from "../forms/Action";
import { is, useKinds } from "../records/kinds";
import { type Groups, listRecords, useRecord } from "../records/queries";
import { Related } from "../records/Related";
import { PagedList } from "../ui/PagedList";
import { Notes, Page, Problem, StateBadge } from "../ui/parts";
import { messageOf } from "../ui/sentences";
import { capital, count, figure } from "../ui/words";
import { Camera } from "./Camera";

interface Counted {
  notes: string[];
  would_be_lost: number;
  unknown_addresses?: string[];
  scan: { what: string; result: string };
}

interface Scan {
  key: string;
  code: string;
  answer?: Counted["scan"];
  error?: Error;
}

const RESULTS = ["found", "missing", "misplaced", "unknown"];
const SCANS_SHOWN = 3;

const starting: Action = {
  label: "Start a stocktake",
  title: "Start a stocktake",
  confirm: "Start",
  primary: true,
  fields: [{ name: "location", type: "link", to: "locations", required: true }],
  async run({ location }, key) {
    const { notes } = (await callTool<Counted>("take_stock", { location: `id:${location}`, action: "start" }, key))
      .data;
    const open = await listRecords("stocktakes", { where: [is("location_id", location)], sort: "-id", per_page: 1 });
    return { message: "Scan or type each tag that you find.", warnings: notes, path: `/stocktake/${open.data[0]!.id}` };
  },
};

/** The review says how many would be lost, and the server refuses if that has changed since. */
function finishing(location: string): Action {
  let reviewed: number | undefined;
  const { preview, run } = previewTool<Counted>(
    "take_stock",
    ({ lost }) => ({ location, action: "apply", mark_lost: Boolean(lost), expect_lost: reviewed }),
    ({ notes }) => ({ message: notes[0]!, warnings: notes.slice(1) }),
  );
  return {
    label: "Finish",
    title: "Finish the stocktake",
    intro: "What is misplaced is recorded as being here, and what is missing as missed in this count.",
    fields: [{ name: "lost", label: "Mark what is missing as lost", type: "boolean" }],
    async preview(values) {
      const { data } = await callTool<Counted>("take_stock", { location, action: "report" }, undefined, true);
      reviewed = data.would_be_lost;
      return (
        <>
          <p className="font-semibold">{values.lost ? count(reviewed, "asset") : "Nothing"} will be marked as lost.</p>
          <Notes notes={data.notes} />
          {await preview!(values)}
        </>
      );
    },
    run,
  };
}

const claiming = (location: string, address: string, onDone: () => void): Action => ({
  label: `Count labels for ${address}`,
  title: `Did this installation print the labels that lead to ${address}?`,
  confirm: "Yes, count them",
  intro: "They hold only a number. Another installation's label would be counted as a wrong asset.",
  async run(_, key) {
    const made = await callTool("create_records", { kind: "label_addresses", records: [{ address }] }, key);
    await callTool("take_stock", { location, action: "report" }, newKey());
    onDone();
    return { message: "Those labels count from now on.", changeId: made.data.change_id };
  },
});

export function Stocktakes() {
  return (
    <Page title="Stocktakes" actions={useMe().mayWrite && <ActionButton action={starting} />}>
      <PagedList
        of="stocktakes"
        none="None has been made yet. A stocktake compares what is in a place with what is recorded there."
        load={(page) => listRecords("stocktakes", { ...page, sort: "-id", fields: ["name", "status"] })}
      >
        {(rows) =>
          rows.map(({ id, name, status }) => (
            <Link
              key={`${id}`}
              href={`/stocktake/${id}`}
              className="card hover:border-accent flex items-center justify-between gap-2 p-3 wrap-anywhere"
            >
              {name} <StateBadge state={`${status}`} />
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
  const [location, counting] = [`id:${location_id}`, status === "open" && me.mayWrite];
  const ending: Action[] = [
    {
      label: "Cancel it",
      title: "Cancel this stocktake?",
      intro: "No asset is changed.",
      run: runTool(
        "take_stock",
        () => ({ location, action: "cancel" }),
        () => "It is cancelled.",
      ),
    },
    finishing(location),
  ];
  return (
    <Page
      title={`${name}`}
      beside={<StateBadge state={`${status}`} />}
      actions={counting && <ActionButtons actions={ending} />}
    >
      {counting && <Scanner location={location} />}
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
            {result}
          </button>
        ))}
      </div>
      <Related
        key={shown}
        title={capital(shown)}
        kind={items}
        where={[own, is("result", shown)]}
        columns={shown === "unknown" ? ["code"] : ["asset", "asset.name", ...(status === "applied" ? ["excuse"] : [])]}
        none="None."
      />
    </Page>
  );
}

/** The next code can be entered at once. One that did not arrive stays in view until it is sent again. */
function Scanner({ location }: { location: string }) {
  const [scans, setScans] = useState<Scan[]>([]);
  const [typed, setTyped] = useState("");
  const [camera, setCamera] = useState(false);
  const [addresses, setAddresses] = useState<string[]>([]);

  async function send(code: string, key = newKey()) {
    setScans((all) => [{ key, code }, ...all.filter((each) => each.key !== key)]);
    const outcome = await callTool<Counted>("take_stock", { location, action: "scan", scanned: [code] }, key).then(
      ({ data }) => {
        setAddresses(data.unknown_addresses ?? []);
        return { answer: data.scan };
      },
      (error) => ({ error }),
    );
    setScans((all) => all.map((each) => (each.key === key ? { ...each, ...outcome } : each)));
    refreshAll();
  }
  return (
    <div className="space-y-2">
      <form
        className="flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          if (typed.trim()) void send(typed.trim());
          setTyped("");
        }}
      >
        <input
          className="field min-h-11"
          aria-label="Tag or serial"
          placeholder="Tag or serial"
          autoComplete="off"
          autoCapitalize="off"
          autoCorrect="off"
          enterKeyHint="send"
          autoFocus
          maxLength={500}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <button className="button primary">Count</button>
        {/* A browser offers the camera only over HTTPS. */}
        {navigator.mediaDevices && (
          <button type="button" className="button" aria-pressed={camera} onClick={() => setCamera(!camera)}>
            Camera
          </button>
        )}
      </form>
      {camera && <Camera onCode={send} />}
      <ActionButtons actions={addresses.map((address) => claiming(location, address, () => setAddresses([])))} />
      <ul aria-label="Latest scans" aria-live="polite" className="small-buttons min-h-21 wrap-anywhere">
        {scans
          .filter((each, place) => place < SCANS_SHOWN || !each.answer)
          .map(({ key, code, answer, error }) => (
            <li key={key} className="flex min-h-7 items-center justify-between gap-2">
              {answer?.what ?? code}
              {error && <span className="text-bad ml-auto text-xs">{messageOf(error)}</span>}
              {error ? (
                <button className="button" onClick={() => send(code, key)}>
                  Send again
                </button>
              ) : (
                <StateBadge state={answer?.result ?? "sending"} />
              )}
            </li>
          ))}
      </ul>
    </div>
  );
}
