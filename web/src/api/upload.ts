/** Sends a file: in the request, or for a large one by way of a deployment's bucket. */
import { api, ApiError, data, type Schemas } from "./client";
import type { paths } from "./schema";

export type ImportOptions = NonNullable<paths["/api/imports"]["post"]["parameters"]["query"]>;

const DIRECT_BYTES = 250_000;
const POLL_MS = 1000;

export async function importFile(
  file: File,
  query: ImportOptions,
  onProgress: (stage: string) => void,
): Promise<Schemas["ImportReport"]> {
  onProgress("Uploading");
  const upload = file.size > DIRECT_BYTES && (await beginUpload(file, query));
  if (!upload) {
    const headers = { "Content-Type": "application/octet-stream" };
    return data(api.POST("/api/imports", { params: { query }, headers, body: "", bodySerializer: () => file }));
  }
  if (!(await fetch(upload.upload_url, { method: "PUT", body: file })).ok)
    throw new Error("The upload failed. Nothing was changed.");
  for (;;) {
    const job = await data(api.GET("/api/imports/{id}", { params: { path: { id: upload.id } } }));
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
