/** Sends and fetches the files of attachments: through the server, or by way of a deployment's bucket. */
import { save, saveFrom } from "../ui/save";
import { api, data, fetchWhole, type Schemas } from "./client";
import { fetchFile } from "./download";
import { copyOf } from "./files";
import { raw } from "./upload";

export const MAX_ATTACHMENT_BYTES = 25_000_000;
const DIRECT_BYTES = 3_000_000;

/** Sending the same file again attaches nothing more. */
export async function attach(chosen: File, kind: string, id: number, shared = false): Promise<Schemas["Attached"]> {
  const file = await copyOf(chosen, MAX_ATTACHMENT_BYTES);
  const query = { kind, record: `id:${id}`, name: file.name, shared };
  if (file.size <= DIRECT_BYTES || !(await data(api.GET("/api/me"))).has_uploads)
    return data(api.POST("/api/attachments", { params: { query }, ...raw(file) }));
  const upload = await data(api.POST("/api/attachments/uploads", { params: { query: { ...query, size: file.size } } }));
  const sent = await fetchWhole(new Request(upload.upload_url, { method: "PUT", body: file }));
  if (!sent.ok) throw new Error(`The upload of ${file.name} failed, so it was not attached.`);
  return data(api.POST("/api/attachments/uploads/{id}", { params: { path: { id: upload.id }, query } }));
}

export async function downloadAttachment({ id, name }: { id: number; name: string }) {
  const { url } = await data(api.GET("/api/attachments/{id}/link", { params: { path: { id } } }));
  return url ? saveFrom(url) : save(await (await fetchFile(`/api/attachments/${id}/file`)).blob(), name);
}
