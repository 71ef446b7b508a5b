import { save, saveFrom } from "../ui/save";
import { api, data, failure, fetchWhole } from "./client";
import { type Job, orAsJob, resultOf } from "./jobs";
import { tokenHeader } from "./signOn";

/** A plain link could not carry the token. */
export async function fetchFile(address: string, headers = {}) {
  const response = await fetchWhole(new Request(address, { headers: { ...headers, ...(await tokenHeader()) } }));
  if (!response.ok) throw await failure(response);
  return response;
}

export const fetchExport = (link: string, headers = {}) =>
  fetchFile(`${link}&base_url=${encodeURIComponent(location.origin)}`, headers);

export async function download(link: string) {
  const response = await fetchExport(link, orAsJob());
  if (response.status !== 202) return saveAnswer(response);
  const job: Job = (await response.json()).data;
  await resultOf(job);
  return downloadFileOf(job);
}

export async function downloadFileOf({ id }: Job) {
  const { url } = await data(api.GET("/api/jobs/{id}/link", { params: { path: { id } } }));
  // As a link, a bucket's file goes straight to the disk, and needs neither CORS nor a place in the page's policy.
  return url ? saveFrom(url) : saveAnswer(await fetchFile(`/api/jobs/${id}/file`));
}

async function saveAnswer(response: Response) {
  const name = /filename="(.+)"/.exec(response.headers.get("Content-Disposition") ?? "")?.[1];
  save(await response.blob(), name ?? "export");
}
