import { queryOptions, useQuery } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import { setZone } from "../ui/words";
import type { components, paths } from "./schema";
import { askForSecrets } from "./secrets";
import { noteAccepted, tokenRefused } from "./signIn";
import { tokenHeader } from "./signOn";

export type Schemas = components["schemas"];

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

/** The request may or may not have arrived. */
export class NoAnswer extends Error {}

export interface Bounded<T> {
  total: number;
  items: T[];
}

export async function failure(response: Response): Promise<ApiError> {
  const body = await response.json().catch(() => ({}));
  const { code = "unavailable", message = `The server answered ${response.status}.`, details } = body.error ?? {};
  if (code === "key_required") askForSecrets("This run needs your Anthropic key.");
  else if (response.status === 401) tokenRefused(message);
  return new ApiError(response.status, code, message, details);
}

/** Reads the body too, since a connection can drop halfway through it. */
export async function fetchWhole(request: Request): Promise<Response> {
  try {
    // Back would take an answer from the browser's cache, whoever asks for it now.
    const response = await fetch(request, { cache: "no-store" });
    return new Response(await response.arrayBuffer(), response);
  } catch (error) {
    throw request.signal.aborted ? error : new NoAnswer("The server could not be reached.");
  }
}

export const api = createClient<paths>({ fetch: fetchWhole });
api.use({
  async onRequest({ request }) {
    for (const [name, value] of Object.entries(await tokenHeader())) request.headers.set(name, value);
  },
  async onResponse({ response }) {
    if (!response.ok) throw await failure(response);
  },
});

/** A failure has thrown by now, so there is a body. */
export const body = async <T>(call: Promise<{ data?: T }>) => (await call).data as T;
export const data = async <T>(call: Promise<{ data?: { data: T } }>) => (await body(call)).data;
export const once = (key?: string) => (key ? { "Idempotency-Key": key } : {});

export const getRun = (id: string) => data(api.GET("/api/agent/runs/{id}", { params: { path: { id } } }));

export async function callTool<T>(name: string, input: object, key?: string, preview?: boolean) {
  const request = { params: { path: { name }, query: { preview } }, body: input as never, headers: once(key) };
  return (await body(api.POST("/api/tools/{name}", request))) as unknown as {
    data: T & { change_id?: string; warning?: string | null; warnings?: string[] };
    changes: Schemas["Proposal"]["changes"];
    total_changes: number;
    summary?: Schemas["ChangeGroup"][];
    impact?: Schemas["Takedown"] | null;
  };
}

/** An answer that was fetched ahead of its page is not fetched again when the page is drawn. */
export const JUST_FETCHED_MS = 1000;

export const toolQuery = <T>(name: string, input: object) =>
  queryOptions({
    queryKey: [name, input],
    queryFn: async () => (await callTool<T>(name, input)).data,
    staleTime: JUST_FETCHED_MS,
  });

export const useTool = <T>(name: string, input: object) => useQuery(toolQuery<T>(name, input));

async function readMe() {
  const me = await data(api.GET("/api/me"));
  noteAccepted();
  setZone(me.time_zone);
  const [isAdmin, isEmployee] = [me.role === "admin", me.role === "employee"];
  return { ...me, mayWrite: isAdmin || me.role === "operator", isAdmin, isEmployee };
}

export type Me = Awaited<ReturnType<typeof readMe>>;
export const meQuery = { queryKey: ["me"], queryFn: readMe, staleTime: 60_000 };
/** No page is shown until the server has said who is asking. */
export const useMe = () => useQuery(meQuery).data!;
