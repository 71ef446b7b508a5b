/** What several pages read. */
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, body, data, type Schemas, useTool } from "../api/client";
import type { Status } from "../ui/parts";

export interface Bounded<T> {
  total: number;
  items: T[];
}

interface Summary {
  total: number;
  purchase_cost: number;
  by_status: Record<Status, number>;
  by_category: Bounded<{ name: string | null; assets: number }>;
  by_location: Bounded<{ name: string | null; assets: number }>;
  warranty: { expired: number; expiring_within_90_days: number };
  checkouts: { open: number; overdue: number };
  maintenance: { open: number; overdue: number };
  services: { total: number; by_criticality: { critical: number } };
}

const MOST_LOCATION_PAGES = 20;

export const useSummary = () => useTool<Summary>("summarize_fleet", {});

export const useNodes = (q: string) =>
  useQuery({
    queryKey: ["nodes", q],
    queryFn: ({ signal }) => data(api.GET("/api/nodes", { params: { query: { q, per_page: 12 } }, signal })),
    placeholderData: keepPreviousData,
  });

export function useLocations() {
  async function all() {
    const locations: Schemas["Location"][] = [];
    for (let page = 1, total = 1; locations.length < total && page <= MOST_LOCATION_PAGES; page++) {
      const listing = await body(api.GET("/api/locations", { params: { query: { page, per_page: 100 } } }));
      locations.push(...listing.data);
      total = listing.meta.total;
    }
    return locations;
  }
  return useQuery({ queryKey: ["locations"], queryFn: all }).data;
}
