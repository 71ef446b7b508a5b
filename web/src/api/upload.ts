/** Sends a file: in the request, or for a large one by way of a deployment's bucket. */
import { api, ApiError, data, fetchWhole, once, type Schemas } from "./client";
import type { paths } from "./schema";

export type ImportOptions = NonNullable<paths["/api/imports"]["post"]["parameters"]["query"]>;

export const MAX_IMPORT_BYTES = 200_000_000;
const DIRECT_BYTES = 250_000;
const OUTLINED_BYTES = 3_500_000;
const POLL_MS = 1000;

// A second try of the same import follows the upload that the first began.
const begun = new Map<string, Schemas["Upload"]>();

export const raw = (file: Blob, key?: string) => ({
  headers: { "Content-Type": "application/octet-stream", ...once(key) },
  body: "",
  bodySerializer: () => file,
});

/** Of a large text file, only its first lines are sent. */
export async function outlineFile(file: File, encoding?: string | null) {
  const start = new Uint8Array(await file.slice(0, OUTLINED_BYTES).arrayBuffer());
  const isCut = file.size > OUTLINED_BYTES && /\.(csv|tsv|txt)$/i.test(file.name);
  const end = start.lastIndexOf(10) + 1;
  // In UTF-16 a line ends in two bytes.
  const part = isCut ? file.slice(0, end + Number(start[end] === 0)) : file;
  return data(api.POST("/api/imports/outline", { params: { query: { encoding } }, ...raw(part) }));
}

export async function importFile(
  file: File,
  query: ImportOptions,
  onProgress: (stage: string) => void,
  key?: string,
): Promise<Schemas["ImportReport"]> {
  onProgress("Uploading");
  const upload = (key && begun.get(key)) || (file.size > DIRECT_BYTES && (await beginUpload(file, query)));
  if (!upload) return data(api.POST("/api/imports", { params: { query }, ...raw(file, key) }));
  if (key) begun.set(key, upload);
  const read = () => data(api.GET("/api/imports/{id}", { params: { path: { id: upload.id } } }));
  if ((await read()).status === "awaiting_upload") {
    const sent = await fetchWhole(new Request(upload.upload_url, { method: "PUT", body: file }));
    if (!sent.ok) throw new Error("The upload failed. Nothing was changed.");
  }
  for (;;) {
    const job = await read();
    if (job.error) throw new ApiError(422, job.error.code, job.error.message, job.error.details);
    if (job.report) return job.report;
    onProgress(job.progress ?? "Waiting for the importer");
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
}

async function beginUpload(file: File, query: ImportOptions) {
  if (!(await data(api.GET("/api/me"))).has_uploads) return null;
  return data(api.POST("/api/uploads", { params: { query: { ...query, size: file.size } } }));
}
