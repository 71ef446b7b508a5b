import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { download } from "../api/download";
import { CloseButton, Dialog } from "../ui/Dialog";
import { Problem, Tick } from "../ui/parts";
import { count } from "../ui/words";
import type { Kind } from "./kinds";
import { exportLink, type Question } from "./queries";

interface Export {
  kind: Kind;
  total: number;
  question: Question;
  columns?: string[];
  onClose(): void;
}

export function ExportDialog({ kind, total, question, columns, onClose }: Export) {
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
      const asked = { ...question, fields: format === "labels" ? undefined : fields };
      return download(exportLink(kind.name, asked, { format, provenance: withProvenance ? "true" : "" }));
    },
    onSuccess: onClose,
  });
  return (
    <Dialog title={`Export ${count(total, kind.noun, kind.plural)}`} onClose={onClose}>
      <p className="text-soft">
        The file has all that match, with {columns ? "the columns that you chose" : "all of their fields"}.
      </p>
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
