import { useQuery } from "@tanstack/react-query";
import { api, ApiError, data, type Schemas } from "../api/client";
import { queries, whileInUse } from "../api/queries";

type Story = Schemas["IncidentStory"];

const POLL_MS = 3000;
// An alert may reopen it.
const RESOLVED_POLL_MS = 30_000;
// Neither is about the incident, and the story cannot wait for itself.
const NOT_RENEWED: unknown[] = ["incident", "me", "kinds"];

export const getStory = (id: number) => data(api.GET("/api/incidents/{id}/timeline", { params: { path: { id } } }));

/** The incident that has taken in the one of which this is the error. */
export const mergedInto = (error: unknown) =>
  error instanceof ApiError ? (error.details.merged_into as number | undefined) : undefined;

/** Only the story is polled. When it has changed, the rest of the page is fetched before it is shown. */
export const useStory = (id: number) =>
  useQuery({
    queryKey: ["incident", id],
    async queryFn({ queryKey }) {
      const [shown, story] = [queries.getQueryData<Story>(queryKey), await getStory(id)];
      if (!shown) void queries.invalidateQueries({ queryKey: ["record", "incidents"] });
      else if (JSON.stringify(shown) !== JSON.stringify(story))
        await queries.invalidateQueries({ predicate: (query) => !NOT_RENEWED.includes(query.queryKey[0]) });
      return story;
    },
    refetchInterval({ state: { data: story } }) {
      const isMoving = story?.status === "open" || story?.investigations[0]?.summary === null;
      return whileInUse(isMoving ? POLL_MS : RESOLVED_POLL_MS)();
    },
  });
