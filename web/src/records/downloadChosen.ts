import { api } from "../api/client";
import { downloadFileOf } from "../api/download";
import { type Job, orAsJob, resultOf } from "../api/jobs";
import { save } from "../ui/save";

/** Exports records by their ids. They go in the body, since no address holds 10,000 of them. */
export async function downloadChosen(kind: string, ids: number[], options: Record<string, unknown>) {
  const query = Object.fromEntries(
    Object.entries({ ...options, base_url: location.origin }).filter(([, each]) => each),
  );
  const { data: file, response } = await api.POST("/api/exports/{kind}", {
    params: { path: { kind: kind as never }, query },
    body: { ids },
    headers: orAsJob(),
    parseAs: "blob",
  });
  if (response.status !== 202) return save(file!, `${kind}.${options.format === "labels" ? "html" : options.format}`);
  const job: Job = JSON.parse(await file!.text()).data;
  await resultOf(job);
  return downloadFileOf(job);
}
