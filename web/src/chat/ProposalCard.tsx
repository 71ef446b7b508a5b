import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Schemas } from "../api/client";
import { ChangeList, Problem } from "../ui/parts";
import { count } from "../ui/words";

export function ProposalCard({ proposal, onAnswered }: { proposal: Schemas["Proposal"]; onAnswered(): void }) {
  const [reason, setReason] = useState("");
  const answer = useMutation({
    mutationFn: (approve: boolean) =>
      api.POST("/api/approvals/{id}", {
        params: { path: { id: proposal.id } },
        body: { approve, reason: reason.trim() || null },
      }),
    onSuccess: onAnswered,
  });
  return (
    <section className="border-warn/60 bg-warn-wash space-y-2 rounded-lg border p-3" aria-label="Approval needed">
      <p className="font-semibold">
        Approve {count(proposal.total_changes, "change")} to {count(proposal.assets, "asset")}?
      </p>
      <p className="text-soft">
        {proposal.why} Asked by {proposal.caller}, through {proposal.face}.
      </p>
      <ChangeList changes={proposal.changes} total={proposal.total_changes} />
      <div className="flex flex-wrap gap-2">
        <button className="button primary" disabled={answer.isPending} onClick={() => answer.mutate(true)}>
          Approve
        </button>
        <button className="button" disabled={answer.isPending} onClick={() => answer.mutate(false)}>
          Deny
        </button>
        <input
          className="field w-32 grow"
          aria-label="Reason"
          placeholder="Reason (optional)"
          maxLength={500}
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
      </div>
      <Problem error={answer.error} />
    </section>
  );
}
