import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { type Schemas, useMe } from "../api/client";
import { ActionButtons } from "../forms/Action";
import { GONE } from "../records/counts";
import { adding } from "../records/editing";
import { hrefOf, is, listHref, useKinds } from "../records/kinds";
import { useRecords } from "../records/queries";
import { Blank, Notes, Page, Problem, Section } from "../ui/parts";
import { unbroken } from "../ui/unbroken";
import { useAddress } from "../ui/useAddress";
import { capital, clockTime, count, daysAfter, some, spaced } from "../ui/words";
import { booking, planning } from "./actions";
import { calendarQuery, monthIn } from "./month";

type Entry = Schemas["CalendarEntry"];

const LOOKS: Record<string, string> = {
  clash: "bg-bad-wash text-bad",
  outage: "bg-warn-wash text-warn",
  overdue: "bg-sunken text-ink",
};
const ENTRY = "block rounded px-2 py-2 wrap-anywhere md:px-1 md:py-1";
const SHOWN_A_DAY = 5;
const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Mon Tue Wed Thu Fri Sat Sun".split(" ");

const weekday = (day: string) => (new Date(day).getUTCDay() + 6) % 7;
const dayName = (day: string) =>
  `${WEEKDAYS[weekday(day)]} ${Number(day.slice(8))} ${MONTHS[Number(day.slice(5, 7)) - 1]!.slice(0, 3)}`;
const isRisky = ({ verdict }: Entry) => verdict === "clash" || verdict === "outage";

function hrefTo({ tasks, task_ids, due_days, starts_at, ends_at, kind, takes_down, foreseen }: Entry) {
  if (tasks.total === 1) return hrefOf("maintenance", tasks.items[0]!.id);
  if (task_ids) return listHref("maintenance", [is("id", task_ids, "in")]);
  const times = starts_at
    ? [is("starts_at", starts_at), is("ends_at", ends_at)]
    : [is("starts_at", undefined, "empty")];
  return listHref("maintenance", [
    is("kind", kind),
    is("status", ["scheduled", "in_progress"], "in"),
    is("takes_down", takes_down),
    ...GONE.map((status) => is("asset.status", status, "ne")),
    is("due_on", due_days, "in"),
    ...(foreseen ? [is("repeat_months", undefined, "not_empty")] : times),
  ]);
}

/** It names the other days of a window, since an entry is shown on only one. */
function hoursOf({ first, last, starts_at, ends_at }: Entry, day: string) {
  const since = first < day ? `${dayName(first)} ` : "";
  const until = last > day ? `${dayName(last)} ` : "";
  if (starts_at) return `${since}${clockTime(starts_at)} – ${until}${clockTime(ends_at!)}`;
  return first === last ? "" : `${dayName(first)} – ${dayName(last)}`;
}

export function Calendar() {
  const [me, kinds, address] = [useMe(), useKinds(), useAddress()];
  const { first, last } = monthIn(address.get("month"), me.today);
  const { data: calendar, error, isPlaceholderData } = useQuery(calendarQuery({ first, last }));
  const days = Array.from({ length: Number(last.slice(8)) }, (_, place) => daysAfter(first, place));
  const entries = calendar?.entries ?? [];
  const risky = entries.filter(isRisky);
  const unchecked = entries.filter(({ verdict }) => verdict === "unchecked").length;
  const freezing = { ...adding(kinds.freezes!, {}), label: "Add a freeze", confirm: "Add" };
  const turn = (label: string, day: string) => (
    <button className="button" onClick={() => address.set({ month: day.slice(0, 7) })}>
      {label}
    </button>
  );

  return (
    <Page
      title="Maintenance calendar"
      actions={
        <>
          <Link className="button" href={listHref("maintenance")}>
            All tasks
          </Link>
          {me.mayWrite && <ActionButtons actions={[freezing, planning(), { ...booking(), primary: true }]} />}
        </>
      }
    >
      <div data-repeats className="flex items-center gap-2">
        <h2 className="grow text-base font-semibold">
          {MONTHS[Number(first.slice(5, 7)) - 1]} {first.slice(0, 4)}
        </h2>
        {turn("Earlier", daysAfter(first, -1))}
        {turn("Today", me.today)}
        {turn("Later", daysAfter(last, 1))}
      </div>
      <Problem error={error} />
      <Notes
        notes={[
          unchecked ? `${count(unchecked, "later entry was", "later entries were")} not checked for clashes.` : null,
        ]}
      />
      {first === monthIn(null, me.today).first && <OverdueBefore day={first} />}
      {risky.length > 0 && (
        <Section title="Clashes and outages">
          <ul className="space-y-1.5 wrap-anywhere md:max-h-48 md:overflow-y-auto">
            {risky.map((entry, place) => (
              <li key={place}>
                <Link className="link" href={hrefTo(entry)}>
                  {dayName(entry.first)},{" "}
                  {some({ total: entry.tasks.total, items: entry.tasks.items.map(({ name }) => name) })}
                </Link>
                : {unbroken(entry.warning)}
              </li>
            ))}
          </ul>
        </Section>
      )}
      <ol aria-label="Days" aria-busy={isPlaceholderData} className="grid gap-1 md:grid-cols-7">
        {days.map((day) => (
          <Day
            key={day}
            day={day}
            // A window that began in an earlier month is shown on this one's first day.
            own={entries.filter((each) => each.first === day || (each.first < first && day === first))}
            passing={entries.filter((each) => each.first < day && day < each.last && day !== first)}
            freezes={calendar?.freezes.filter((each) => each.starts_on <= day && day <= each.ends_on) ?? []}
          />
        ))}
      </ol>
      {calendar && !entries.length && <Blank>No open task falls in this month.</Blank>}
      <p className="text-soft text-xs" hidden={!calendar}>
        Times are in {me.time_zone.replaceAll("_", " ")}. Dashed entries are repeats that are not yet booked. A clash
        can be seen only where dependencies are recorded. Your calendar app can subscribe to {location.origin}
        /api/calendar.ics.
      </p>
    </Page>
  );
}

/** This month may look clear while work of earlier ones is still undone. */
function OverdueBefore({ day }: { day: string }) {
  const where = [is("overdue", true), is("due_on", day, "lt")];
  const total = useRecords("maintenance", { where, per_page: 1 }).data?.meta.total;
  if (!total) return null;
  return (
    <p>
      <Link className="link" href={listHref("maintenance", where)}>
        {count(total, "task of an earlier month is", "tasks of earlier months are")} overdue
      </Link>
    </p>
  );
}

interface DayProps {
  day: string;
  own: Entry[];
  /** Longer windows that take all of this day, which must not look free. */
  passing: Entry[];
  freezes: Schemas["CalendarFreeze"][];
}

function Day({ day, own, passing, freezes }: DayProps) {
  const [isToday, [isWhole, setWhole]] = [day === useMe().today, useState(false)];
  const foremost = own.toSorted((a, b) => Number(isRisky(b)) - Number(isRisky(a))).slice(0, SHOWN_A_DAY);
  const shown = own.filter((each) => isWhole || foremost.includes(each));
  return (
    <li
      style={{ "--column": weekday(day) + 1 } as React.CSSProperties}
      className={`card min-w-0 gap-2 p-1.5 md:col-start-(--column) md:block md:min-h-24 md:text-xs ${isToday ? "border-accent" : ""} ${isToday || own.length + passing.length + freezes.length ? "flex" : "hidden"}`}
    >
      <time dateTime={day} className="text-soft block shrink-0 font-medium max-md:w-14 max-md:py-2 md:pb-1">
        {WEEKDAYS[weekday(day)]} {Number(day.slice(8))} {isToday && <span className="text-accent">today</span>}
      </time>
      <div className="min-w-0 grow space-y-1">
        {freezes.map(({ id, name }) => (
          <Link key={id} href={hrefOf("freezes", id)} className={`bg-sunken ${ENTRY}`}>
            Freeze: {name}
          </Link>
        ))}
        {passing.length > 0 && (
          <p className={`text-soft ${ENTRY}`}>
            {count(passing.length, "earlier window goes", "earlier windows go")} on
          </p>
        )}
        {shown.map((entry, place) => (
          <Booked key={place} {...{ entry, day }} />
        ))}
        {own.length > shown.length && (
          <button className={`link ${ENTRY}`} onClick={() => setWhole(true)}>
            Show {own.length - shown.length} more
          </button>
        )}
      </div>
    </li>
  );
}

function Booked({ entry, day }: { entry: Entry; day: string }) {
  const { kind, tasks, verdict, foreseen, overdue } = entry;
  const look = LOOKS[overdue ? "overdue" : (verdict ?? "")] ?? "bg-accent-wash text-accent";
  return (
    <Link href={hrefTo(entry)} className={`${ENTRY} ${look} ${foreseen ? "border border-dashed border-current" : ""}`}>
      {overdue && <strong>Overdue: </strong>}
      {isRisky(entry) && <strong>{capital(verdict!)}: </strong>}
      {capital(spaced(kind))}, {tasks.total === 1 ? unbroken(tasks.items[0]!.name) : count(tasks.total, "asset")}{" "}
      <span className="block text-xs">{hoursOf(entry, day)}</span>
    </Link>
  );
}
