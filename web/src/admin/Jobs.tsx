import { api, body, data } from "../api/client";
import { downloadFileOf } from "../api/download";
import type { Job } from "../api/jobs";
import { type Action, ActionButtons } from "../forms/Action";
import { PagedList } from "../ui/PagedList";
import { Choice, Section, StateBadge } from "../ui/parts";
import { messageOf } from "../ui/sentences";
import { useAddress } from "../ui/useAddress";
import { capital, count, moment } from "../ui/words";
import { eventInWords } from "./events";

const POLL_MS = 700;
const STATUSES = ["waiting", "running", "succeeded", "failed", "cancelled"] as const;
const NEVER_RETRIED = ["import", "undo", "export", "erasure"];

/** A delivery's title begins with its event's name. */
const titleOf = ({ type, title }: Job) => (type === "delivery" ? title.replace(/^\S+/, eventInWords) : title);

/** Waits for the job's first attempt, and gives its result. */
export async function finished(job: Job) {
  while (!job.finished_at && !job.error) {
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    job = await data(api.GET("/api/jobs/{id}", { params: { path: { id: job.id } } }));
  }
  if (job.status === "succeeded") return job.result;
  throw new Error(
    (job.error ? messageOf(job.error) : "It was cancelled.") + (job.finished_at ? "" : " It will be tried again."),
  );
}

function downloading(job: Job): Action {
  return {
    label: "Download",
    title: "Download this export?",
    intro: "Its file waits for an hour.",
    run: () => downloadFileOf(job).then(() => ({ message: "The download has begun." })),
  };
}

function actionOn(job: Job): Action | null {
  const { id, type, status, finished_at } = job;
  if (status === "succeeded") return type === "export" ? downloading(job) : null;
  if (finished_at && NEVER_RETRIED.includes(type)) return null;
  const [verb, message] = finished_at
    ? (["retry", "It will be tried again."] as const)
    : (["cancel", "Cancelled."] as const);
  return {
    label: capital(verb),
    title: `${capital(verb)} this job?`,
    confirm: `${capital(verb)} the job`,
    intro: titleOf(job),
    run: () => api.POST(`/api/jobs/{id}/${verb}`, { params: { path: { id } } }).then(() => ({ message })),
  };
}

export function Jobs() {
  const address = useAddress();
  const status = STATUSES.find((each) => each === address.get("status"));
  const options = [["", "Any status"] as const, ...STATUSES.map((each) => [each, capital(each)] as const)];
  return (
    <Section
      title="Jobs"
      actions={
        <Choice
          label="Status"
          value={status ?? ""}
          options={options}
          onChange={(next) => address.set({ status: next })}
        />
      }
    >
      <PagedList
        of="jobs"
        about={status}
        live
        none="There are none."
        load={(page) => body(api.GET("/api/jobs", { params: { query: { ...page, status } } }))}
      >
        {(jobs) => (
          <ul className="divide-line/60 divide-y">
            {jobs.map((job) => (
              <li key={job.id} className="small-buttons flex items-start justify-between gap-2 py-2">
                <p className="min-w-0 wrap-anywhere">
                  <StateBadge state={job.status} /> {titleOf(job)}
                  <span className="text-soft block text-xs">
                    {moment(job.created_at)}
                    {job.attempts > 1 && ` · ${count(job.attempts, "attempt")}`}
                    {job.status === "waiting" && job.due_at && ` · next on ${moment(job.due_at)}`}
                    {job.status === "running" && job.progress && ` · ${job.progress}`}
                  </span>
                  {job.error && <span className="text-bad block text-xs">{messageOf(job.error)}</span>}
                </p>
                <ActionButtons actions={[actionOn(job)]} />
              </li>
            ))}
          </ul>
        )}
      </PagedList>
    </Section>
  );
}
