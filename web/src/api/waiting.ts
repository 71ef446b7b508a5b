/** What may wait for an operator. Several screens count it. */
import { useQuery } from "@tanstack/react-query";
import { is } from "../records/kinds";
import { recordsQuery } from "../records/queries";
import { api, body, data, useMe } from "./client";
import { whileInUse } from "./queries";

const POLL_MS = 5000;
const REQUESTS_POLL_MS = 30_000;

export const usePending = () =>
  useQuery({
    queryKey: ["pending approvals"],
    queryFn: () => body(api.GET("/api/approvals")),
    enabled: useMe().mayWrite,
    refetchInterval: whileInUse(POLL_MS),
  });

export const useRequestsForIt = () =>
  useQuery({
    ...recordsQuery("requests", { where: [is("waits_for", "IT")], per_page: 1 }),
    enabled: useMe().mayWrite,
    refetchInterval: whileInUse(REQUESTS_POLL_MS),
  });

export const useFailedJobs = () =>
  useQuery({
    queryKey: ["failed jobs"],
    queryFn: () => body(api.GET("/api/jobs", { params: { query: { status: "failed", per_page: 1 } } })),
    enabled: useMe().mayWrite,
  });

export const useSources = (enabled = true) =>
  useQuery({ queryKey: ["sources"], queryFn: () => data(api.GET("/api/sources")), enabled });
