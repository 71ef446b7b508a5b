import { useMutation } from "@tanstack/react-query";
import { downloadAttachment } from "../api/attachments";
import { Problem } from "../ui/parts";

export function DownloadAttachment({ id, name, label = "Download" }: { id: number; name: string; label?: string }) {
  const saving = useMutation({ mutationFn: () => downloadAttachment({ id, name }) });
  return (
    <div className="min-w-0">
      <button
        className="button max-w-full"
        aria-label={`Download ${name}`}
        disabled={saving.isPending}
        onClick={() => saving.mutate()}
      >
        <span className="truncate">{label}</span>
      </button>
      <Problem error={saving.error} />
    </div>
  );
}
