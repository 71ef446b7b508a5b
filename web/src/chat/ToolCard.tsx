import { useMutation } from "@tanstack/react-query";
import { Link } from "wouter";
import { download } from "../api/download";
import { DownloadAttachment } from "../records/DownloadAttachment";
import { useKinds } from "../records/kinds";
import { Badge, Problem } from "../ui/parts";
import { count } from "../ui/words";
import { listFoundBy } from "./foundLists";
import { describeInput, describeResult } from "./summaries";
import { kindAsked, titleOfTool } from "./tools";
import type { Call } from "./transcript";

const FILES_OFFERED = 5;

interface Props {
  call: Call;
  waiting: boolean;
  offersTable: boolean;
  onLight(lit: boolean): void;
}

export function ToolCard({ call, waiting, offersTable, onLight }: Props) {
  const [{ name, input, output, durationMs }, kinds] = [call, useKinds()];
  const failed = output?.ok === false;
  const link = name === "export_records" && output?.ok ? String(output.data?.url) : "";
  const kind = kindAsked(kinds, name, input);
  const list = offersTable && listFoundBy(kinds, call);
  const total = Number(output?.data?.total);
  return (
    <>
      <div className={`card ${failed ? "border-bad/50" : ""}`}>
        <details
          onMouseEnter={() => onLight(true)}
          onMouseLeave={() => onLight(false)}
          onFocus={() => onLight(true)}
          onBlur={() => onLight(false)}
        >
          <summary className="hover:bg-sunken block rounded-lg px-3 py-2">
            <span className="flex items-center gap-2">
              <span className="grow truncate font-medium">{titleOfTool(name, kind)}</span>
              {failed && <Badge tone="bad">failed</Badge>}
              {!output && <Badge>{waiting ? "waiting" : "running"}</Badge>}
            </span>
            <span className="text-soft line-clamp-2 text-xs wrap-anywhere">{describeInput(input, kind)}</span>
            {output && (
              <span className={`line-clamp-3 wrap-anywhere ${failed ? "text-bad" : ""}`}>{describeResult(output)}</span>
            )}
          </summary>
          <pre className="bg-sunken max-h-72 overflow-auto border-t p-3 text-xs" tabIndex={0}>
            {JSON.stringify({ tool: name, input, output, duration_ms: durationMs }, null, 2)}
          </pre>
        </details>
        {list && total > 0 && (
          <p className="border-t px-3 py-1.5 text-xs">
            {list.href ? (
              <Link className="link inline-block py-0.5" href={list.href}>
                Open {count(total, list.kind.noun, list.kind.plural)} as a table
              </Link>
            ) : (
              <span className="text-soft">This search cannot be opened as a table.</span>
            )}
          </p>
        )}
      </div>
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
