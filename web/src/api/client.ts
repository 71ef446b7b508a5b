import { useQuery } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import type { components, paths } from "./schema";
import { askForSecrets, tokenHeader } from "./secrets";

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

export async function failure(response: Response): Promise<ApiError> {
  const body = await response.json().catch(() => ({}));
  const { code = "unavailable", message = `The server answered ${response.status}.`, details } = body.error ?? {};
  if (response.status === 401)
    askForSecrets(
      code === "key_required" ? "This run needs your Anthropic key." : "This server needs a valid access token.",
    );
  return new ApiError(response.status, code, message, details);
}

export const api = createClient<paths>();
api.use({
  onRequest({ request }) {
    for (const [name, value] of Object.entries(tokenHeader())) request.headers.set(name, value);
  },
  async onResponse({ response }) {
    if (!response.ok) throw await failure(response);
  },
});

/** A failure has thrown by now, so there is a body. */
export const body = async <T>(call: Promise<{ data?: T }>) => (await call).data as T;
export const data = async <T>(call: Promise<{ data?: { data: T } }>) => (await body(call)).data;

export const getRun = (id: string) => data(api.GET("/api/agent/runs/{id}", { params: { path: { id } } }));

export async function callTool<T>(name: string, input: object) {
  const envelope = await body(api.POST("/api/tools/{name}", { params: { path: { name } }, body: input as never }));
  return { data: envelope.data as T, changeId: envelope.data?.change_id as string | undefined };
}

export function useTool<T>(name: string, input: object, enabled = true) {
  return useQuery({ queryKey: [name, input], queryFn: async () => (await callTool<T>(name, input)).data, enabled });
}

export function useMe() {
  const me = useQuery({ queryKey: ["me"], queryFn: () => data(api.GET("/api/me")), staleTime: 60_000 }).data;
  return me && { ...me, mayWrite: me.role !== "viewer" };
}
