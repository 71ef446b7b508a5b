import { useQuery } from "@tanstack/react-query";
import { api, data } from "../api/client";
import { ProposalCard } from "../chat/ProposalCard";
import { Page, Problem } from "../ui/parts";

export function Approvals() {
  const {
    data: pending,
    error,
    refetch,
  } = useQuery({
    queryKey: ["approvals"],
    queryFn: () => data(api.GET("/api/approvals", { params: { query: { per_page: 100 } } })),
    staleTime: 0,
  });
  return (
    <Page
      title="Approvals"
      actions={
        <button className="button" onClick={() => refetch()}>
          Refresh
        </button>
      }
    >
      <Problem error={error} />
      {pending?.length === 0 && (
        <p className="card text-soft p-8 text-center">
          Nothing is waiting. Changes that a run or an MCP client must ask for appear here.
        </p>
      )}
      {pending?.map((proposal) => (
        <ProposalCard key={proposal.id} proposal={proposal} onAnswered={refetch} />
      ))}
    </Page>
  );
}
