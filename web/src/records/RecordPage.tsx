import { Link } from "wouter";
import { useMe } from "../api/client";
import { useSubject } from "../chat/subject";
import { ActionButton } from "../forms/Action";
import { RecordHistory } from "../history/History";
import { onDemand } from "../ui/code";
import { Later } from "../ui/Later";
import { Page, Problem, Section, StateBadge } from "../ui/parts";
import { capital } from "../ui/words";
import { Attachments } from "./Attachments";
import { Count } from "./Count";
import { COUNTED, IN_FLEET } from "./counts";
import { isOnLoan } from "./custody";
import { Dependencies } from "./Dependencies";
import { DownloadAttachment } from "./DownloadAttachment";
import { adding, editable, editing, merging, removing } from "./editing";
import { type Field, fieldOf, is, type Kind, listHref, mayAdd, mayChange, titleOf, useKinds } from "./kinds";
import { ownActions } from "./ownActions";
import { useRecord, type Whole } from "./queries";
import { RecordActions } from "./RecordActions";
import { Related } from "./Related";
import { isSettling } from "./settling";
import { Value } from "./Value";

const IncidentStory = onDemand("incident story", async () => (await import("../incidents/Incident")).IncidentStory);

const SHOWN_ELSEWHERE = ["timeline", "finding", "dependencies", "dependents", "download"];
/** These are worth a line only when they are true, or above zero. */
const ONLY_IF_ANY = ["overdue", "days_overdue", "services", "seats_held", "held"];

export function RecordPage({ kind, reference }: { kind: Kind; reference: string }) {
  const { data: record, error } = useRecord(kind.name, reference);
  if (record && !(error && "status" in error && error.status === 404))
    return (
      <Later>
        <Shown {...{ kind, record, error }} />
      </Later>
    );
  return (
    <Page title={capital(kind.noun)}>
      <Problem error={error} />
      {error && (
        <Link className="link" href={listHref(kind.name)}>
          All {kind.plural}
        </Link>
      )}
    </Page>
  );
}

function Shown({ kind, record, error }: { kind: Kind; record: Whole; error: Error | null }) {
  const [me, { id, values }] = [useMe(), record];
  const title = titleOf(kind, values);
  useSubject({ kind: kind.name, id, noun: kind.noun, title });
  const failing = `${kind.noun}:${values.tag ?? values.name}`;
  const general = [
    editable(kind).length > 0 && editing(kind, record),
    merging(kind, record),
    mayAdd(me, kind) && !(kind.name === "assets" && isOnLoan(record)) && removing(kind, record),
  ];
  return (
    <Page
      title={title}
      beside={values.status && <StateBadge state={`${values.status}`} />}
      actions={
        <>
          {kind.can_fail && (
            <Link className="button" href={`/what-if?${new URLSearchParams({ fail: failing })}`}>
              What if it fails?
            </Link>
          )}
          {kind.name === "services" && (
            <Link className="button" href={`/what-if?${new URLSearchParams({ weak: failing })}`}>
              Weak points
            </Link>
          )}
          {kind.name === "attachments" && <DownloadAttachment id={id} name={`${values.name}`} />}
          {kind.name === "stocktakes" && (
            <Link className="button" href={`/stocktake/${id}`}>
              Open the count
            </Link>
          )}
          {kind.name === "confirmation_rounds" && (
            <Link className="button" href={`/confirmations/${id}`}>
              Open the results
            </Link>
          )}
          {mayChange(me, kind) && (
            <RecordActions actions={[...general, ...ownActions(kind, record, me)].filter((each) => !!each)} />
          )}
        </>
      }
    >
      <Problem error={error} />
      {kind.name === "incidents" && <IncidentStory id={id} />}
      <div className="grid items-start gap-4 @5xl:grid-cols-[2fr_3fr]">
        <div className="min-w-0 space-y-4">
          <Details {...{ kind, record }} />
          {kind.takes_files && <Attachments {...{ kind, record }} />}
        </div>
        <div className="flex min-w-0 flex-col gap-4">
          {kind.is_node && <Dependencies noun={kind.noun} record={record} />}
          <Relations to={kind} record={record} />
          {kind.name !== "changes" && <RecordHistory kind={kind.name} id={id} />}
        </div>
      </div>
    </Page>
  );
}

/** A search by such a location also finds what is in the others, which `linked` does not count. */
const hasLocationsWithin = ({ linked }: Whole) => Boolean(linked["locations.parent"]);

function Details({ kind, record }: { kind: Kind; record: Whole }) {
  const { id, values } = record;
  const facts = kind.fields.filter(({ name, origin }) => {
    if (origin === "computed" && ONLY_IF_ANY.includes(name)) return values[name];
    return values[name] !== null && values[name] !== undefined && !SHOWN_ELSEWHERE.includes(name);
  });
  return (
    <Section title="Details">
      <dl className="grid grid-cols-[6.5rem_1fr] gap-x-3 gap-y-1.5 sm:grid-cols-[8.5rem_1fr]">
        {facts.map((field) => {
          const list = COUNTED[`${kind.name}.${field.name}`]?.(id);
          return (
            <div key={field.name} className="contents">
              <dt className="text-soft wrap-anywhere">{field.label}</dt>
              <dd className="min-w-0 wrap-anywhere whitespace-pre-wrap">
                {list ? (
                  <Count
                    value={Number(values[field.name])}
                    list={list}
                    around={hasLocationsWithin(record) ? id : undefined}
                  />
                ) : (
                  <Value field={field} row={values} />
                )}
              </dd>
            </div>
          );
        })}
      </dl>
    </Section>
  );
}

/** A discrepancy is about an asset or a person, so on the page of one, the other column is blank. */
const isImplied = (kind: Kind, link: Field, name: string) =>
  name === link.name || name === "notes" || (isSettling(kind) && Boolean(fieldOf(kind, name).to));

function relatedColumns(kind: Kind, link: Field) {
  const telling = (names: string[]) => names.filter((name) => !isImplied(kind, link, name));
  return kind.related_columns.length ? telling(kind.related_columns) : telling(kind.listed).slice(0, 4);
}

function Relations({ to, record }: { to: Kind; record: Whole }) {
  const [me, { id, linked }] = [useMe(), record];
  const links = Object.values(useKinds()).flatMap((kind) =>
    kind.fields.filter((field) => field.to === to.name).map((field) => ({ kind, field })),
  );
  const ranked = links.toSorted((a, b) => a.kind.rank - b.kind.rank);
  return ranked.map(({ kind, field }) => {
    const addable = kind.is_added_from_links && mayAdd(me, kind);
    // The list agrees with the record's own count, which says what it leaves out.
    const counting = kind.name === "assets" && `${to.name}.assets` in COUNTED ? IN_FLEET : [];
    return (
      <Related
        key={`${kind.name}.${field.name}`}
        title={field.reverse_title ?? capital(kind.plural)}
        kind={kind}
        where={[is(`${field.name}_id`, id), ...counting]}
        columns={relatedColumns(kind, field)}
        sort={kind.title ? undefined : "-id"}
        isEmpty={linked[`${kind.name}.${field.name}`] === 0 && !hasLocationsWithin(record)}
        actions={addable && <ActionButton action={adding(kind, { [field.edit_name!]: `${id}` })} />}
      />
    );
  });
}
