import { useMutation, useQueryClient } from "@tanstack/react-query";
import { api } from "../api/client";
import { Problem } from "./parts";

export interface Done {
  message: string;
  changeId?: string | null;
}

/** Says what was just done, and offers to reverse it. */
export function Undoable({ message, changeId }: Done) {
  const queries = useQueryClient();
  const undo = useMutation({
    mutationFn: () => api.POST("/api/changes/{id}/undo", { params: { path: { id: changeId! } } }),
    onSuccess: () => queries.invalidateQueries(),
  });
  return (
    <>
      <div
        role="status"
        className="bg-good-wash text-good flex min-h-11 items-center justify-between gap-2 rounded-md px-3 py-1.5 font-medium"
      >
        {undo.isSuccess ? "Undone." : message}
        {changeId && !undo.isSuccess && (
          <button className="button text-ink" disabled={undo.isPending} onClick={() => undo.mutate()}>
            Undo
          </button>
        )}
      </div>
      <Problem error={undo.error} />
    </>
  );
}
