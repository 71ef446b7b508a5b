import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ApiError, callTool, data, type Schemas, useMe } from "../api/client";
import { FormDialog, Labelled, Problem, STATUSES } from "../ui/parts";
import type { Done } from "../ui/Undoable";
import { useSettled } from "../ui/useSettled";
import { spaced } from "../ui/words";
import { useLocations } from "./queries";

interface Props {
  asset: Schemas["AssetRecord"];
  onDone(done: Done): void;
  onClose(): void;
}

const DAY_MS = 86_400_000;

export function CheckOutDialog({ asset, onDone, onClose }: Props) {
  const [typed, setTyped] = useState("");
  const [q, today] = [useSettled(typed), useMe()!.today];
  const people = useQuery({
    queryKey: ["people", q],
    queryFn: () => data(api.GET("/api/people", { params: { query: { q, per_page: 10 } } })),
    placeholderData: keepPreviousData,
  }).data;
  const lend = useMutation({
    mutationFn: (values: object) =>
      callTool<{ checkout: Schemas["Checkout"] }>("checkout_asset", { asset: asset.tag, ...values }),
    onSuccess: ({ data, changeId }) => onDone({ message: `Checked out to ${data.checkout.person.name}.`, changeId }),
  });
  const inDays = (days: number) => new Date(Date.parse(today) + days * DAY_MS).toISOString().slice(0, 10);
  return (
    <FormDialog
      title={`Check out ${asset.tag}`}
      action="Check out"
      busy={lend.isPending}
      onSubmit={lend.mutate}
      onClose={onClose}
    >
      <Labelled label="Person">
        <input
          className="field"
          name="person"
          list="people"
          required
          autoComplete="off"
          placeholder="Name, email or username"
          onChange={(event) => setTyped(event.target.value)}
        />
      </Labelled>
      <datalist id="people">
        {people?.map((person) => (
          <option key={person.id} value={person.email ?? person.username ?? person.name}>
            {person.name}
          </option>
        ))}
      </datalist>
      <Labelled label="Due back">
        <input
          className="field"
          name="due_on"
          type="date"
          required
          min={inDays(1)}
          max={inDays(180)}
          defaultValue={inDays(14)}
        />
      </Labelled>
      <Problem error={lend.error} />
    </FormDialog>
  );
}

const INPUTS = {
  tag: "text",
  name: "text",
  category: "text",
  serial: "text",
  manufacturer: "text",
  model: "text",
  purchased_on: "date",
  purchase_cost: "number",
  warranty_until: "date",
} as const;

export function EditDialog({ asset, onDone, onClose }: Props) {
  // The record as it was when the form was filled. What the page fetches meanwhile must not pass for what was read.
  const [read, setRead] = useState(asset);
  const locations = useLocations();
  const before: Record<string, unknown> = { ...read, location_id: read.location?.id };
  const save = useMutation({
    mutationFn(values: Record<string, string>) {
      const changed = Object.entries(values).filter(([name, value]) => value !== String(before[name] ?? ""));
      const body = {
        ...Object.fromEntries(changed.map(([name, value]) => [name, value || null])),
        version: read.version,
      };
      return data(api.PATCH("/api/assets/{id}", { params: { path: { id: asset.id } }, body }));
    },
    onSuccess: (saved) =>
      onDone({ message: saved.change_id ? "Saved." : "Nothing had changed.", changeId: saved.change_id }),
  });
  const current = save.error instanceof ApiError && (save.error.details.current as Schemas["AssetRecord"] | undefined);

  return (
    <FormDialog
      title={`Edit ${asset.tag}`}
      action="Save"
      busy={save.isPending}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <div key={read.version} className="grid grid-cols-2 gap-2.5">
        {Object.entries(INPUTS).map(([name, type]) => (
          <Labelled key={name} label={spaced(name).replace(/^./, (first) => first.toUpperCase())}>
            <input
              className="field"
              name={name}
              type={type}
              step={type === "number" ? 0.01 : undefined}
              required={name === "tag" || name === "name"}
              defaultValue={String(before[name] ?? "")}
            />
          </Labelled>
        ))}
        <Labelled label="Status">
          <select className="field" name="status" defaultValue={read.status}>
            {Object.keys(STATUSES).map((status) => (
              <option key={status} value={status}>
                {spaced(status)}
              </option>
            ))}
          </select>
        </Labelled>
        <div className="col-span-2 space-y-2.5">
          <Labelled label="Location">
            <select className="field" name="location_id" defaultValue={read.location?.id ?? ""}>
              <option value="">None</option>
              {read.location && <option value={read.location.id}>{read.location.name}</option>}
              {locations
                ?.filter(({ id }) => id !== read.location?.id)
                .map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
            </select>
          </Labelled>
          <Labelled label="Notes">
            <textarea className="field" name="notes" rows={2} defaultValue={read.notes ?? ""} />
          </Labelled>
        </div>
      </div>
      <Problem error={save.error} />
      {current && (
        <button type="button" className="button" onClick={() => [setRead(current), save.reset()]}>
          Load it as it is now
        </button>
      )}
    </FormDialog>
  );
}
