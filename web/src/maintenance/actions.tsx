/** Booking and changing maintenance. Each is previewed, since that is where a clash shows. */
import { type Action, filled, previewTool, runTool } from "../forms/Action";
import { type FormField, lines, type Values } from "../forms/fields";
import type { Row } from "../records/kinds";
import { oneField, unlessChanged } from "../records/meanwhile";
import { Notes } from "../ui/parts";
import { count, period } from "../ui/words";

const KINDS = ["inspection", "repair", "firmware_update", "battery_replacement", "other"];
const WORK: FormField[] = [
  { name: "kind", label: "Work", type: "choice", choices: KINDS, required: true },
  { name: "due_on", label: "Day", type: "date", required: true },
];
const ENDS: FormField = { name: "ends_at", label: "Until", type: "time", hint: "An earlier time is on the next day." };
const ASSIGNEE: FormField = { name: "assignee", type: "link", to: "people" };
const NUMBERS = ["repeat_months", "minutes_per_wave", "max_at_once"];

const starts = (hint: string): FormField => ({ name: "starts_at", label: "From", type: "time", hint });

const choosing = (ids?: number[]): FormField[] =>
  ids ? [] : [{ name: "assets", type: "assets", required: true, purpose: { link: "maintenance.asset" } }];

function input({ assets, assignee, stays_up, ...values }: Values, ids?: number[]) {
  const given = Object.entries(filled(values)).map(([name, text]) => [name, NUMBERS.includes(name) ? +text : text]);
  return {
    ...Object.fromEntries(given),
    assets: ids?.map((id) => `id:${id}`) ?? lines(assets),
    ...(assignee && { assignee: `id:${assignee}` }),
    ...(stays_up && { takes_down: false }),
  };
}

interface Booked {
  scheduled: unknown[];
  skipped: { asset: { name: string }; reason: keyof typeof REASONS }[];
}

const REASONS = {
  retired: "it is retired",
  listed_twice: "it is listed twice",
  already_scheduled: "it has this work at this very time already",
};

const skips = ({ skipped }: Booked) =>
  skipped.map(({ asset, reason }) => `${asset.name} is skipped: ${REASONS[reason]}.`);

export const booking = (ids?: number[]): Action => ({
  label: "Book maintenance",
  title: `Book maintenance${ids ? ` for ${count(ids.length, "asset")}` : ""}`,
  confirm: "Book",
  fields: [
    ...choosing(ids),
    ...WORK,
    starts("Blank for the whole day."),
    ENDS,
    ASSIGNEE,
    { name: "repeat_months", label: "Repeat after so many months", type: "number" },
    { name: "stays_up", label: "The asset stays up", type: "boolean" },
    { name: "notes", type: "prose" },
  ],
  ...previewTool<Booked>(
    "schedule_maintenance",
    (values) => input(values, ids),
    (booked) => ({
      message: booked.scheduled.length ? `Booked ${count(booked.scheduled.length, "task")}.` : "Nothing was booked.",
      detail: booked.skipped.length > 0 && <Notes notes={skips(booked)} />,
    }),
    (booked) => <Notes notes={skips(booked)} />,
  ),
});

interface Planned {
  tasks: number;
  waves: { due_on: string; starts_at?: string; ends_at?: string; assets: string[]; warning: string | null }[];
}

export const planning = (ids?: number[]): Action => ({
  label: "Plan rolling work",
  title: "Plan rolling work",
  confirm: "Book the waves",
  intro: "The assets are split into the fewest waves that never use up a service's redundancy.",
  fields: ({ starts_at }) => [
    ...choosing(ids),
    ...WORK,
    starts("Blank for one wave a day."),
    { name: "minutes_per_wave", type: "number", required: Boolean(starts_at) },
    { name: "max_at_once", label: "Most assets in a wave", type: "number" },
    ASSIGNEE,
  ],
  ...previewTool<Planned>(
    "schedule_plan",
    (values) => input(values, ids),
    ({ tasks }) => `Booked ${count(tasks, "task")}.`,
    ({ waves }) => (
      <ol aria-label="Waves" className="list-decimal space-y-1 pl-5 wrap-anywhere">
        {waves.map(({ due_on, starts_at, ends_at, assets, warning }, place) => (
          <li key={place}>
            {starts_at ? period(starts_at, ends_at!) : due_on}: {assets.join(", ")}
            <span className="text-warn block text-xs">{warning}</span>
          </li>
        ))}
      </ol>
    ),
  ),
});

export function taskActions(task: Row): (Action | false)[] {
  const given = (action: string) => (values: Values) => ({ ...filled(values), task: task.id, action });
  const ending = (action: string, message: string) => runTool("update_maintenance", given(action), () => message);
  if (task.status !== "scheduled" && task.status !== "in_progress") return [];
  const moving = previewTool("update_maintenance", given("move"), () => "Moved.");
  const day = oneField("maintenance", task, "due_on", "Day");
  return [
    {
      label: "Move",
      title: "Move this task",
      fields: [WORK[1]!, starts("Blank keeps its times."), ENDS],
      initial: { due_on: `${task.due_on}` },
      preview: moving.preview,
      run: unlessChanged(day, moving.run),
    },
    {
      label: "Cancel the task",
      title: "Cancel this task?",
      intro: task.repeat_months ? "That also ends its repeats." : undefined,
      run: ending("cancel", "Cancelled."),
    },
    task.status === "scheduled" && {
      label: "Start",
      title: "Start this task",
      ...previewTool("update_maintenance", given("start"), () => "Started."),
    },
    { label: "Finish", title: "Is this task done?", primary: true, run: ending("finish", "Finished.") },
  ];
}
