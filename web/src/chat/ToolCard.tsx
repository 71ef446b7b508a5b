import { useMutation } from "@tanstack/react-query";
import { download } from "../api/download";
import { DownloadAttachment } from "../records/DownloadAttachment";
import { Badge, Problem } from "../ui/parts";
import { describeInput, describeResult } from "./summaries";
import type { Call } from "./transcript";

const FILES_OFFERED = 5;

interface Props {
  call: Call;
  waiting: boolean;
  onLight(lit: boolean): void;
}

export function ToolCard({ call: { name, input, output, durationMs }, waiting, onLight }: Props) {
  const failed = output?.ok === false;
  const link = name === "export_records" && output?.ok ? String(output.data?.url) : "";
  const card = (
    <details
      className={`card hover:border-accent ${failed ? "border-bad/50" : ""}`}
      onMouseEnter={() => onLight(true)}
      onMouseLeave={() => onLight(false)}
      onFocus={() => onLight(true)}
      onBlur={() => onLight(false)}
    >
      <summary className="block rounded-lg px-3 py-2">
        <span className="flex items-center gap-2">
          <span className="grow truncate font-mono text-xs font-semibold">{name}</span>
          {output && <span className="text-soft text-xs tabular-nums">{durationMs} ms</span>}
          {output ? (
            <Badge tone={failed ? "bad" : "good"}>{failed ? "failed" : "ok"}</Badge>
          ) : (
            <Badge>{waiting ? "waiting" : "running"}</Badge>
          )}
        </span>
        <span className="text-soft block truncate text-xs">{describeInput(input)}</span>
        {output && (
          <span className={`mt-0.5 block truncate ${failed ? "text-bad" : ""}`}>{describeResult(output)}</span>
        )}
      </summary>
      <pre className="bg-sunken max-h-72 overflow-auto rounded-b-lg border-t p-3 text-xs" tabIndex={0}>
        {JSON.stringify({ input, output }, null, 2)}
      </pre>
    </details>
  );
  return (
    <>
      {card}
      {link.startsWith("/api/exports/") && <Download link={link} />}
      {attachmentsIn(name, input, output).map(({ id, name }) => (
        <DownloadAttachment key={id} {...{ id, name }} label={`Download ${name}`} />
      ))}
    </>
  );
}

/** An answer's own links are never followed, so the files that a search found are offered here. */
function attachmentsIn(tool: string, input: Call["input"], output: Call["output"]) {
  if (tool !== "find_records" || !/^attachments?$/i.test(`${input.kind}`) || input.as_of) return [];
  const found = (output?.data?.records ?? []) as { id: number; name?: string }[];
  return found.slice(0, FILES_OFFERED).map(({ id, name }) => ({ id, name: name ?? `attachment ${id}` }));
}

function Download({ link }: { link: string }) {
  const saving = useMutation({ mutationFn: () => download(link) });
  return (
    <div>
      <button className="button" disabled={saving.isPending} onClick={() => saving.mutate()}>
        Download the file
      </button>
      <Problem error={saving.error} />
    </div>
  );
}
