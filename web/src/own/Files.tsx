import { useRef } from "react";
import { attach } from "../api/attachments";
import { useMe } from "../api/client";
import { useWrite } from "../api/useWrite";
import { DownloadAttachment } from "../records/DownloadAttachment";
import { is, type Row } from "../records/kinds";
import { useRecords } from "../records/queries";
import { Problem } from "../ui/parts";

/** The shared files of these records, from one request for them all. */
export function useFiles(kind: string, records: Row[] = []) {
  const ids = [0, ...records.map((each) => each.id)];
  const where = [is("kind", kind), is("shared", true), is("record_id", ids, "in")];
  const files = useRecords("attachments", { where, fields: ["name", "record_id"], per_page: 100 }).data?.data ?? [];
  return (record: Row) => files.filter((file) => file.record_id === record.id);
}

export function Files({ files }: { files: Row[] }) {
  return (
    <div className="flex flex-wrap gap-2 text-sm empty:hidden">
      {files.map(({ id, name }) => (
        <DownloadAttachment key={`${id}`} id={Number(id)} name={`${name}`} label={`${name}`} />
      ))}
    </div>
  );
}

export function AddFile({ request }: { request: Row }) {
  const picker = useRef<HTMLInputElement>(null);
  const sending = useWrite((file: File) => attach(file, "requests", Number(request.id), true));
  return (
    <div className="space-y-2 text-sm">
      <button className="button" disabled={sending.isPending} onClick={() => picker.current!.click()}>
        {sending.isPending ? "Adding…" : "Add a file"}
      </button>
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ target }) => {
          if (target.files![0]) sending.mutate(target.files![0]);
          target.value = "";
        }}
      />
      <Problem error={sending.error} />
    </div>
  );
}

/** Those that IT has shared on the person's own record, such as a signed form. */
export function FilesAboutMe() {
  const me = { id: useMe().person!.id };
  const files = useFiles("people", [me])(me);
  if (!files.length) return null;
  return (
    <section aria-label="Files" className="space-y-2">
      <h2 className="caption">Files</h2>
      <Files files={files} />
    </section>
  );
}
