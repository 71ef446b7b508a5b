import { useMutation, useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { attach } from "../api/attachments";
import { api, data, once, useMe } from "../api/client";
import { mayPass } from "../api/queries";
import { useWrite } from "../api/useWrite";
import { lastDone, openAction } from "../forms/Action";
import { Pager } from "../ui/Pager";
import { Badge, Problem, Section } from "../ui/parts";
import { messageOf } from "../ui/sentences";
import { fileSize, moment } from "../ui/words";
import { DownloadAttachment } from "./DownloadAttachment";
import { removing } from "./editing";
import { EmptySection } from "./EmptySection";
import { hrefOf, is, type Kind, mayChange, type Row, useKinds } from "./kinds";
import { getRecord, recordsQuery, type Whole } from "./queries";

const PER_PAGE = 10;
const FIELDS = ["name", "size", "shared", "added_by", "added_at"];

/** The files of a record, on its page. */
export function Attachments({ kind, record }: { kind: Kind; record: Whole }) {
  const [mayAttach, [page, setPage]] = [mayChange(useMe(), kind), useState(1)];
  const where = [is("kind", kind.name), is("record_id", record.id)];
  const isEmpty = record.linked["attachments.record"] === 0;
  const question = { where, fields: FIELDS, sort: "-id", page, per_page: PER_PAGE };
  const { data: found, error } = useQuery({ ...recordsQuery("attachments", question), enabled: !isEmpty });
  const total = isEmpty ? 0 : found?.meta.total;
  const [picker, [path]] = [useRef<HTMLInputElement>(null), useLocation()];
  const sending = useWrite(async (files: File[]) => {
    const refusals = [];
    for (const file of files) {
      try {
        const { name, change_id } = await attach(file, kind.name, record.id);
        lastDone.set({ message: `${name} ${change_id ? "was" : "is already"} attached.`, changeId: change_id, path });
      } catch (error) {
        if (mayPass(error)) throw error;
        // One bad file must not leave out the others in silence.
        const why = messageOf(error as Error);
        refusals.push(why.startsWith(file.name) ? why : `${file.name} was not attached. ${why}`);
      }
    }
    if (refusals.length) throw new Error(refusals.join("\n"));
  });
  if (!total && !mayAttach && !error) return null;

  const picking = (
    <>
      <button className="button" disabled={sending.isPending} onClick={() => picker.current!.click()}>
        {sending.isPending ? "Attaching…" : "Attach files"}
      </button>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          sending.mutate([...target.files!]);
          target.value = "";
        }}
      />
    </>
  );
  if (total === 0 && !sending.error)
    return (
      <EmptySection title="Attachments" none="None. A file can have up to 25 MB.">
        {picking}
      </EmptySection>
    );
  return (
    <Section title="Attachments" actions={mayAttach && picking}>
      <Problem error={sending.error ?? error} />
      {Boolean(total) && (
        <ul className="divide-y">
          {found!.data.map((row) => (
            <Attached key={`${row.id}`} row={row} of={kind} mayChange={mayAttach} />
          ))}
        </ul>
      )}
      <Pager of="Attachments" size={PER_PAGE} {...{ page, total }} onPage={setPage} />
    </Section>
  );
}

function Attached({ row, of, mayChange }: { row: Row; of: Kind; mayChange: boolean }) {
  const [kind, id, name] = [useKinds().attachments!, Number(row.id), `${row.name}`];
  const remove = useMutation({
    mutationFn: async () => openAction(removing(kind, await getRecord(kind.name, `${id}`), false)),
  });
  return (
    <li className="flex flex-wrap items-center gap-2 py-2">
      <div className="min-w-40 grow basis-0 wrap-anywhere">
        <Link className="link font-medium" href={hrefOf(kind.name, id)}>
          {name}
        </Link>{" "}
        {row.shared && <Badge>shared</Badge>}
        <p className="text-soft text-xs">
          {fileSize(Number(row.size))} · {row.added_by} · {moment(`${row.added_at}`)}
        </p>
        <Problem error={remove.error} />
      </div>
      <div className="small-buttons flex flex-wrap items-start gap-1.5">
        <DownloadAttachment {...{ id, name }} />
        {mayChange && of.is_seen_by_employees && (
          <button className="button" onClick={() => openAction(sharing(id, name, !row.shared, of))}>
            {row.shared ? "Stop sharing" : "Share"}
          </button>
        )}
        {mayChange && (
          <button className="button" onClick={() => remove.mutate()}>
            Remove
          </button>
        )}
      </div>
    </li>
  );
}

const sharing = (id: number, name: string, shared: boolean, { noun }: Kind) => ({
  label: shared ? "Share" : "Stop sharing",
  title: `${shared ? "Share" : "Stop sharing"} ${name}?`,
  intro: shared
    ? `Every employee who sees this ${noun} as theirs, now or later, can then download the file. Mind prices and names.`
    : "No employee can then download it.",
  async run(_: unknown, key: string) {
    const request = { params: { path: { id } }, body: { shared, version: "*" }, headers: once(key) };
    const { change_id } = await data(api.PATCH("/api/attachments/{id}", request));
    return { message: `${name} is ${shared ? "now" : "no longer"} shared.`, changeId: change_id };
  },
});
