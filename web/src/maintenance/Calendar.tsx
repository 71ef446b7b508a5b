import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { type Schemas, useMe } from "../api/client";
import { ActionButtons } from "../forms/Action";
import { adding } from "../records/editing";
import { hrefOf, is, listHref, useKinds } from "../records/kinds";
import { Blank, Notes, Page, Problem, Section } from "../ui/parts";
import { unbroken } from "../ui/unbroken";
import { useAddress } from "../ui/useAddress";
import { capital, clockTime, count, daysAfter, some, spaced } from "../ui/words";
import { booking, planning } from "./actions";
import { calendarQuery, monthIn } from "./month";

type Entry = Schemas["CalendarEntry"];

const LOOKS: Record<string, string> = { clash: "bg-bad-wash text-bad", outage: "bg-warn-wash text-warn" };
const SHOWN_A_DAY = 5;
const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Mon Tue Wed Thu Fri Sat Sun".split(" ");

const weekday = (day: string) => (new Date(day).getUTCDay() + 6) % 7;
const isRisky = ({ verdict }: Entry) => verdict === "clash" || verdict === "outage";

function hrefTo({ tasks, first, kind, foreseen }: Entry) {
  if (tasks.total === 1) return hrefOf("maintenance", tasks.items[0]!.id);
  if (tasks.total === tasks.items.length)
    return listHref("maintenance", [
      is(
        "id",
        tasks.items.map(({ id }) => id),
        "in",
      ),
    ]);
  return listHref("maintenance", [
    is("kind", kind),
    foreseen ? is("repeat_months", undefined, "not_empty") : is("due_on", first),
  ]);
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
      {risky.length > 0 && (
        <Section title="Clashes and outages">
          <ul className="max-h-48 space-y-1.5 overflow-y-auto wrap-anywhere">
            {risky.map((entry, place) => (
              <li key={place}>
                <Link className="link" href={hrefTo(entry)}>
                  {entry.first}, {some({ total: entry.tasks.total, items: entry.tasks.items.map(({ name }) => name) })}
                </Link>
                : {unbroken(entry.warning)}
              </li>
            ))}
          </ul>
        </Section>
      )}
      <ol aria-label="Days" aria-busy={isPlaceholderData} className="grid gap-1 md:grid-cols-7">
        {days.map((day) => {
          const own = entries.filter((each) => each.first <= day && day <= each.last);
          const shown = own.toSorted((a, b) => Number(isRisky(b)) - Number(isRisky(a))).slice(0, SHOWN_A_DAY);
          const freezes = calendar?.freezes.filter((each) => each.starts_on <= day && day <= each.ends_on) ?? [];
          return (
            <li
              key={day}
              style={{ "--column": weekday(day) + 1 } as React.CSSProperties}
              className={`card min-w-0 space-y-1 p-1.5 text-xs md:col-start-(--column) md:min-h-24 ${day === me.today ? "border-accent" : ""} ${own.length + freezes.length ? "" : "max-md:hidden"}`}
            >
              <time dateTime={day} className="text-soft block font-medium">
                {WEEKDAYS[weekday(day)]} {Number(day.slice(8))} {day === me.today && "· today"}
              </time>
              {freezes.map(({ id, name }) => (
                <Link key={id} href={hrefOf("freezes", id)} className="bg-sunken block rounded px-1 py-1 wrap-anywhere">
                  Freeze: {name}
                </Link>
              ))}
              {own
                .filter((each) => shown.includes(each))
                .map((entry, place) => (
                  <Booked key={place} entry={entry} />
                ))}
              {own.length > shown.length && (
                <Link className="link block py-1" href={listHref("maintenance", [is("due_on", day)])}>
                  And {own.length - shown.length} more
                </Link>
              )}
            </li>
          );
        })}
      </ol>
      {calendar && !entries.length && <Blank>No open task falls in this month.</Blank>}
      <p className="text-soft text-xs" hidden={!calendar}>
        Dashed entries are repeats that are not yet booked. A clash can be seen only where dependencies are recorded.
        Your calendar app can subscribe to {location.origin}/api/calendar.ics.
      </p>
    </Page>
  );
}

function Booked({ entry }: { entry: Entry }) {
  const { starts_at, kind, tasks, verdict, foreseen } = entry;
  return (
    <Link
      href={hrefTo(entry)}
      className={`block rounded px-1 py-1 wrap-anywhere ${LOOKS[verdict ?? ""] ?? "bg-accent-wash text-accent"} ${foreseen ? "border border-dashed border-current" : ""}`}
    >
      {isRisky(entry) && <strong>{capital(verdict!)}: </strong>}
      {starts_at && `${clockTime(starts_at)} `}
      {capital(spaced(kind))}, {tasks.total === 1 ? unbroken(tasks.items[0]!.name) : count(tasks.total, "asset")}
    </Link>
  );
}
