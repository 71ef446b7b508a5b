import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { api, callTool, data, type Schemas, useMe, useTool } from "../api/client";
import { Badge, Page, Problem, Section, StatusBadge } from "../ui/parts";
import { type Done, Undoable } from "../ui/Undoable";
import { count, moment, spaced } from "../ui/words";
import { CheckOutDialog, EditDialog } from "./AssetDialogs";
import type { Bounded } from "./queries";

export function Asset({ id }: { id: number }) {
  const { data: asset, error } = useQuery({
    queryKey: ["asset", id],
    queryFn: () => data(api.GET("/api/assets/{id}", { params: { path: { id } } })),
  });
  const [dialog, setDialog] = useState<"out" | "edit">();
  const [done, setDone] = useState<Done>();
  const [me, queries] = [useMe(), useQueryClient()];

  function finish(what: Done) {
    setDialog(undefined);
    setDone(what);
    void queries.invalidateQueries();
  }
  const checkIn = useMutation({
    mutationFn: () => callTool("checkin_asset", { asset: asset!.tag }),
    onSuccess: ({ changeId }) => finish({ message: "Checked in.", changeId }),
  });
  if (!asset)
    return (
      <Page title="Asset">
        <Problem error={error} />
      </Page>
    );

  const facts = {
    Tag: asset.tag,
    Category: asset.category,
    Model: [asset.manufacturer, asset.model].filter(Boolean).join(" "),
    Serial: asset.serial,
    Location: asset.location?.name,
    Custodian: asset.custodian?.name,
    "Due back":
      asset.due_on && asset.due_on + (asset.days_overdue ? ` (${count(asset.days_overdue, "day")} late)` : ""),
    Purchased: asset.purchased_on,
    Cost: asset.purchase_cost?.toLocaleString("en", { minimumFractionDigits: 2 }),
    "Warranty until": asset.warranty_until,
    Notes: asset.notes,
  };
  const dialogProps = { asset, onDone: finish, onClose: () => setDialog(undefined) };
  return (
    <Page
      title={
        <>
          {asset.name} <StatusBadge status={asset.status} />
        </>
      }
      actions={
        <>
          <Link className="button" href={`/what-if?${new URLSearchParams({ fail: `asset:${asset.tag}` })}`}>
            What if it fails?
          </Link>
          {me?.mayWrite && (
            <button className="button" onClick={() => setDialog("edit")}>
              Edit
            </button>
          )}
          {me?.mayWrite && asset.status === "available" && (
            <button className="button primary" onClick={() => setDialog("out")}>
              Check out
            </button>
          )}
          {me?.mayWrite && asset.open_checkout && (
            <button className="button primary" disabled={checkIn.isPending} onClick={() => checkIn.mutate()}>
              Check in
            </button>
          )}
        </>
      }
    >
      {done && <Undoable key={done.changeId} {...done} />}
      <Problem error={checkIn.error} />
      <div className="grid items-start gap-4 md:grid-cols-2">
        <div className="min-w-0 space-y-4">
          <Section title="Details">
            <dl className="grid grid-cols-[8rem_1fr] gap-x-3 gap-y-1.5">
              {[...Object.entries(facts), ...Object.entries(asset.extra)]
                .filter(([, value]) => value)
                .map(([name, value], place) => (
                  <div key={place} className="contents">
                    <dt className="text-soft break-words">{name}</dt>
                    <dd className="min-w-0 break-words whitespace-pre-wrap">{String(value)}</dd>
                  </div>
                ))}
            </dl>
          </Section>
          <Listed title="Maintenance" list={asset.maintenance} none="No tasks.">
            {(task) => (
              <>
                {spaced(task.kind)}, due {task.due_on} <Badge>{spaced(task.status)}</Badge>
              </>
            )}
          </Listed>
        </div>
        <div className="min-w-0 space-y-4">
          <Listed title="It needs" list={asset.dependencies} none="Nothing that is recorded.">
            {neighbour}
          </Listed>
          <Listed title="Needed by" list={asset.dependents} none="Nothing that is recorded.">
            {neighbour}
          </Listed>
          <History tag={asset.tag} />
        </div>
      </div>
      {dialog === "out" && <CheckOutDialog {...dialogProps} />}
      {dialog === "edit" && <EditDialog {...dialogProps} />}
    </Page>
  );
}

function neighbour(node: Schemas["Neighbour"]) {
  const href =
    node.type === "asset"
      ? `/inventory/${node.id}`
      : `/what-if?${new URLSearchParams({ weak: `service:${node.name}` })}`;
  return (
    <>
      <Link className="link" href={href}>
        {node.name}
      </Link>{" "}
      <span className="text-soft text-xs">{node.tag ?? "service"}</span>{" "}
      {node.group && <Badge>group: {node.group}</Badge>}
    </>
  );
}

function Listed<T>({
  title,
  list,
  none,
  children,
}: {
  title: string;
  list: Bounded<T>;
  none: string;
  children(item: T): React.ReactNode;
}) {
  return (
    <Section title={title}>
      <ul className="max-h-96 space-y-1.5 overflow-y-auto break-words" tabIndex={list.items.length > 6 ? 0 : undefined}>
        {list.items.map((item, place) => (
          <li key={place}>{children(item)}</li>
        ))}
      </ul>
      {list.total === 0 && <p className="text-soft">{none}</p>}
      {list.total > list.items.length && (
        <p className="text-soft">And {(list.total - list.items.length).toLocaleString("en")} more.</p>
      )}
    </Section>
  );
}

interface Past {
  checkouts: Bounded<Schemas["Checkout"]>;
  changes: Bounded<{ at: string; actor: string; face: string; summary: string }>;
}

function History({ tag }: { tag: string }) {
  const { data: past, error } = useTool<Past>("get_history", { node: `asset:${tag}` });
  if (!past) return <Problem error={error} />;
  return (
    <>
      <Listed title="Checkouts" list={past.checkouts} none="It has never been checked out.">
        {({ person, out_at, in_at }) => (
          <>
            {person.name}{" "}
            <span className="text-soft text-xs">
              {moment(out_at)} to {in_at ? moment(in_at) : "now"}
            </span>
          </>
        )}
      </Listed>
      <Listed title="History" list={past.changes} none="No changes since it was loaded.">
        {({ at, actor, face, summary }) => (
          <>
            {summary}
            <span className="text-soft block text-xs">
              {moment(at)} · {actor}, through {face}
            </span>
          </>
        )}
      </Listed>
    </>
  );
}
