import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, data, type Schemas, useMe } from "../api/client";
import { queries, whileInUse } from "../api/queries";
import { useWrite } from "../api/useWrite";
import { Notes, Problem } from "../ui/parts";
import { eachWorded, worded } from "../ui/sentences";
import { capital, count, moment, wayIn } from "../ui/words";
import { ProposedChanges } from "./ProposedChanges";

type Proposal = Schemas["ProposalInContext"];

const POLL_MS = 3000;
// A card can appear under the pointer, just as it clicks on what was there before.
const ARMING_MS = 600;

interface Props {
  given: Proposal;
  /** Within its own conversation, where the prompt and the asker are already in view. */
  onAnswered?(): void;
}

export function ProposalCard({ given, onAnswered }: Props) {
  const [me, params] = [useMe(), { path: { id: given.id } }];
  const [reason, setReason] = useState("");
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, []);
  const { data: proposal } = useQuery({
    queryKey: ["proposal", given.id],
    queryFn: () => data(api.GET("/api/approvals/{id}", { params })),
    initialData: given,
    // An event that an earlier release stored has no summary.
    staleTime: given.summary ? POLL_MS : 0,
    enabled: me.mayWrite && (!onAnswered || !given.summary),
    refetchInterval: ({ state: { data } }) =>
      Boolean(data?.status === "pending" || data?.outcome?.waiting) && whileInUse(POLL_MS)(),
  });
  const answer = useWrite(
    (approve: boolean) =>
      data(api.POST("/api/approvals/{id}", { params, body: { approve, reason: reason.trim() || null } })),
    (now) => [queries.setQueryData(["proposal", given.id], now), onAnswered?.()],
  );
  const { status, total_changes, assets, caller, outcome } = proposal;
  const isPending = status === "pending";
  const failing = outcome
    ? eachWorded(outcome.failed, outcome.failed_parts)
    : proposal.calls.flatMap(({ error, error_parts }) => (error ? worded(error, error_parts) : []));
  return (
    <section
      className={`space-y-2 rounded-lg border p-3 ${isPending ? "border-warn/60 bg-warn-wash" : "bg-panel"}`}
      aria-label={isPending ? "Approval needed" : "Answered"}
    >
      <p className="font-semibold">
        Approve {count(total_changes, "change")}
        {assets > 0 && ` to ${count(assets, "asset")}`}?
      </p>
      {!onAnswered && proposal.prompt && (
        <p className="line-clamp-6 wrap-anywhere whitespace-pre-wrap">“{proposal.prompt}”</p>
      )}
      <p className="text-soft">
        {proposal.why} {caller} asked on {moment(proposal.created_at)}, through {wayIn(proposal.face)}. It expires on{" "}
        {moment(proposal.expires_at)}.
        {!onAnswered &&
          proposal.on_askers_key &&
          ` It runs on ${caller}'s own key, so it goes on only when they open it.`}
      </p>
      {proposal.summary && <ProposedChanges proposal={proposal} />}
      <Notes notes={failing.map((why) => `${outcome ? "Not made" : "This part would fail"}: ${why}`)} />
      {isPending && proposal.summary && <Harms proposal={proposal} />}
      <div className="flex min-h-8 flex-wrap items-center gap-2" aria-live="polite">
        {!isPending ? (
          <p className="font-medium wrap-anywhere">{ending(proposal)}</p>
        ) : me.mayWrite ? (
          <>
            {[true, false].map((approve) => (
              <button
                key={`${approve}`}
                className={`button ${approve ? "primary" : ""}`}
                disabled={!armed || !proposal.summary || answer.isPending}
                onClick={() => answer.mutate(approve)}
              >
                {approve ? "Approve" : "Deny"}
              </button>
            ))}
            <input
              className="field w-32 grow"
              aria-label="Reason"
              placeholder="Reason (optional)"
              maxLength={500}
              value={reason}
              onChange={(event) => setReason(event.target.value)}
            />
          </>
        ) : (
          <p>An operator must answer this.</p>
        )}
      </div>
      <Problem error={answer.error} />
    </section>
  );
}

/** Beside the buttons, since on a small screen the summary can be out of view when they are not. */
function Harms({ proposal: { summary, impact } }: { proposal: Proposal }) {
  const harms = summary.filter(({ harm }) => harm).map(({ heading }) => heading.toLowerCase());
  if (impact?.services) harms.push(`take down ${count(impact.services, "service")}`);
  if (impact?.assets) harms.push(`take down ${count(impact.assets, "asset")}`);
  if (!harms.length) return null;
  return <p className="text-bad font-semibold">Approving will {new Intl.ListFormat("en-GB").format(harms)}.</p>;
}

function ending({ status, decided_by, reason, outcome, on_askers_key, caller }: Proposal) {
  if (status === "superseded") return "A newer request has replaced this one.";
  const decision = `${capital(status)}${decided_by ? ` by ${decided_by}` : ""}${reason ? `: “${reason}”` : ""}.`;
  if (!outcome) return `${decision} Nothing was changed.`;
  const { made, waiting, failed } = outcome;
  if (waiting)
    return `${decision} ${on_askers_key ? `Nothing more changes until ${caller} opens the conversation.` : "Working…"}`;
  return `${decision} ${failed.length ? `Only ${made} of its ${made + failed.length} steps could be made.` : "All of it was made."}`;
}
