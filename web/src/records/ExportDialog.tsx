import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { download } from "../api/download";
import { CloseButton, Dialog } from "../ui/Dialog";
import { Problem, Tick } from "../ui/parts";
import { count, figure } from "../ui/words";
import { downloadChosen } from "./downloadChosen";
import type { Kind } from "./kinds";
import { asQuery, exportLink, type Question } from "./queries";

interface Export {
  kind: Kind;
  total: number;
  question: Question;
  columns?: string[];
  /** The rows that are ticked. */
  ids?: number[];
  onClose(): void;
}

export function ExportDialog({ kind, total, question, columns, ids = [], onClose }: Export) {
  const [wantsAll, setWantsAll] = useState(false);
  const ticked = ids.length > 0 && !wantsAll;
  const [withProvenance, setWithProvenance] = useState(false);
  const formats = {
    csv: "CSV",
    xlsx: "Excel",
    json: "JSON",
    ...(kind.name === "assets" && !withProvenance && { labels: "QR labels" }),
  };
  // With a currency, the server would otherwise give only the usual columns.
  const fields = columns ?? (question.currency ? ["*"] : undefined);
  const save = useMutation({
    mutationFn(format: string) {
      const { sort, as_of, currency } = question;
      const asked = {
        ...(ticked ? { sort, as_of, currency } : question),
        fields: format === "labels" ? undefined : fields,
      };
      const options = { format, provenance: withProvenance ? "true" : "" };
      if (ticked) return downloadChosen(kind.name, ids, { ...asQuery(asked), ...options });
      return download(exportLink(kind.name, asked, options));
    },
    onSuccess: onClose,
  });
  return (
    <Dialog title={`Export ${count(ticked ? ids.length : total, kind.noun, kind.plural)}`} onClose={onClose}>
      <p className="text-soft">
        The file has {ticked ? "only the rows that you ticked" : "all that match"}, with{" "}
        {columns ? "the columns that you chose" : "all of their fields"}.
      </p>
      {ids.length > 0 && ids.length < total && (
        <Tick label={`Export all ${figure(total)} that match instead`} on={wantsAll} onChange={setWantsAll} />
      )}
      <Tick label="Say what was asked, when and by whom" on={withProvenance} onChange={setWithProvenance} />
      <Problem error={save.error} />
      <div className="flex flex-wrap justify-end gap-2">
        {Object.entries(formats).map(([format, name]) => (
          <button key={format} className="button" disabled={save.isPending} onClick={() => save.mutate(format)}>
            {name}
          </button>
        ))}
        <CloseButton />
      </div>
    </Dialog>
  );
}
