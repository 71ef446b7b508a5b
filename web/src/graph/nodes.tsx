import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { api, data, JUST_FETCHED_MS, type Schemas } from "../api/client";
import { hrefOf } from "../records/kinds";
import { Problem } from "../ui/parts";

export type Node = Schemas["GraphNode"];

const FEW = 12;
const FEW_PLACES = 4;
const MOST = 99;

export const pageOf = (node: { type: string; id: number }) => hrefOf(`${node.type}s`, node.id);

export const NodeLink = ({ node }: { node: Schemas["NodeRef"] }) => (
  <Link className="link" href={pageOf(node)}>
    {node.name}
  </Link>
);

export async function findNodes(q: string, most: number) {
  const nodes = await data(api.GET("/api/nodes", { params: { query: { q, per_page: most + 1 } } }));
  return { nodes: nodes.slice(0, most), more: nodes.length > most };
}

export const matchesQuery = (q: string, most = FEW) =>
  queryOptions({
    queryKey: ["nodes", q, most],
    queryFn: () => findNodes(q, most),
    placeholderData: keepPreviousData,
    staleTime: JUST_FETCHED_MS,
  });

const placesQuery = (q: string, most: number) =>
  queryOptions({
    queryKey: ["places", q, most],
    queryFn: () => data(api.GET("/api/places", { params: { query: { q, per_page: most + 1 } } })),
    placeholderData: keepPreviousData,
  });

interface Props {
  q: string;
  children(nodes: Node[]): ReactNode;
  /** Locations are searched only where they can be used. */
  place?(place: Schemas["Place"]): ReactNode;
}

export function Matches({ q, children, place }: Props) {
  const [widened, setWidened] = useState<string>();
  const [most, mostPlaces] = widened === q ? [MOST, MOST] : [FEW, FEW_PLACES];
  const { data: found, error } = useQuery(matchesQuery(q, most));
  const wantsPlaces = Boolean(place && q);
  const located = useQuery({ ...placesQuery(q, mostPlaces), enabled: wantsPlaces });
  const places = (wantsPlaces && located.data) || [];
  return (
    <>
      <Problem error={error ?? located.error} />
      <ul>
        {places.slice(0, mostPlaces).map((each) => place!(each))}
        {children(found?.nodes ?? [])}
      </ul>
      {found?.nodes.length === 0 && places.length === 0 && !located.isFetching && (
        <p className="text-soft">{q ? "Nothing matches." : "No service is recorded. Search for an asset."}</p>
      )}
      {(found?.more || places.length > mostPlaces) &&
        (most === FEW ? (
          <button type="button" className="link min-h-7" onClick={() => setWidened(q)}>
            Show more matches
          </button>
        ) : (
          <p className="text-soft text-xs">There are more than these {MOST}. Type more of the name.</p>
        ))}
    </>
  );
}
