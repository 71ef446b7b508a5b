import { useEffect } from "react";
import { Link, useLocation } from "wouter";
import { type Schemas, useMe } from "../api/client";
import { lastDone, opened } from "../forms/Action";
import { whatIfHref } from "../graph/model";
import { hrefOf } from "../records/kinds";
import { Badge, Notes, Problem, Section, StateBadge } from "../ui/parts";
import { count, moment, some } from "../ui/words";
import { Alerts } from "./Alerts";
import { Chart } from "./Chart";
import { Cited } from "./Cited";
import { useInvestigation } from "./Investigation";
import { ReviewButton } from "./Review";
import { mergedInto, useStory } from "./story";

const NAMED = 5;

export function IncidentStory({ id }: { id: number }) {
  const { data: story, error } = useStory(id);
  useFollowing(id, mergedInto(error));
  const finding = story?.investigations[0];
  const conclusion = story?.conclusion;
  const report = useInvestigation(useMe().visitor ? undefined : conclusion?.investigation_id).data?.report;
  if (!story) return <Problem error={error} />;
  const { timeline, not_investigated: late } = story;
  const suspect = report?.causes[0]?.node;
  return (
    <div className="grid items-start gap-4 @2xl:grid-cols-2">
      <div className="min-w-0 space-y-4">
        <Section title="Response" actions={<ReviewButton id={id} />}>
          <p className="wrap-anywhere">
            {story.severity ? <StateBadge state={story.severity} /> : <Badge>no severity</Badge>} Incident {id} is
            assigned to {story.assignee?.name ?? "nobody"}.{" "}
            {story.acknowledged_at
              ? `Acknowledged by ${story.acknowledged_by ?? "somebody"}, ${moment(story.acknowledged_at)}.`
              : "Not acknowledged."}
          </p>
          {story.cause && <p className="font-medium wrap-anywhere">{causeInWords(story, "The")}</p>}
        </Section>
        <Section
          title="Finding"
          actions={
            finding && (
              <Link className="button" href={`/investigate/${finding.id}`}>
                The whole report
              </Link>
            )
          }
        >
          {finding && finding.id !== conclusion?.investigation_id && (
            <p className="font-medium wrap-anywhere">{finding.summary ?? "Investigating…"}</p>
          )}
          {!finding && <p className="font-medium">It has not been investigated.</p>}
          {conclusion && <Conclusion conclusion={conclusion} />}
          {conclusion?.impact && suspect && (
            <Link className="link block min-h-6" href={whatIfHref(`${suspect.type}:id:${suspect.id}`)}>
              All that {suspect.name} takes down, and whom to call
            </Link>
          )}
          <Notes
            notes={[
              late.length
                ? `${some({ total: late.length, items: late.slice(0, NAMED) })} began to alert later. Investigate again.`
                : null,
              conclusion?.outdated,
            ]}
          />
          {report?.charts?.slice(0, 4).map((chart) => (
            <Chart key={chart.id} chart={chart} />
          ))}
        </Section>
        {story.similar.length > 0 && (
          <Section title="Like earlier incidents">
            {story.similar.map((each) => (
              <p key={each.id} className="wrap-anywhere">
                <Link className="link" href={hrefOf("incidents", each.id)}>
                  {each.title}
                </Link>
                , {moment(each.opened_at)}. {each.cause ? causeInWords(each, "Its") : "Nobody confirmed its cause."}
              </p>
            ))}
          </Section>
        )}
      </div>
      <div className="min-w-0 space-y-4">
        <Section title="Timeline">
          <ol className="max-h-80 space-y-1.5 overflow-y-auto wrap-anywhere" tabIndex={0}>
            {timeline.items.map(({ at, text }, place) => (
              <li key={place}>
                <span className="text-soft block text-xs">{moment(at)}</span> {text}
              </li>
            ))}
          </ol>
          {timeline.total > timeline.items.length && (
            <p className="text-soft text-xs">
              {count(timeline.total - timeline.items.length, "more event")} of single alerts are below.
            </p>
          )}
        </Section>
        <Alerts key={id} story={story} />
      </div>
    </div>
  );
}

/** An incident that is merged into another while its page is open gives way to that one. */
function useFollowing(id: number, other?: number) {
  const [, navigate] = useLocation();
  // Leaving the page would close the dialog, and lose what was typed.
  const isInDialog = opened.useValue() !== null;
  useEffect(() => {
    if (!other || isInDialog) return;
    const path = hrefOf("incidents", other);
    lastDone.set({ path, message: `Incident ${id} was merged into this one.` });
    navigate(path, { replace: true });
  }, [id, other, isInDialog, navigate]);
}

function Conclusion({ conclusion }: { conclusion: Schemas["Conclusion"] }) {
  const { verdict, summary, reasons, impact, to_call, next_checks } = conclusion;
  return (
    <div className="space-y-2 wrap-anywhere">
      <p className="font-medium">
        {verdict === "clear" ? (
          <Badge tone="accent">likely</Badge>
        ) : (
          <Badge tone="warn">{verdict === "nothing_found" ? "nothing found" : "a guess"}</Badge>
        )}{" "}
        {summary}
      </p>
      {reasons.map((line) => (
        <p key={line} className="text-soft">
          <Cited text={line} />
        </p>
      ))}
      {impact && (
        <p>
          {impact} {to_call}
        </p>
      )}
      {next_checks.length > 0 && (
        <>
          <h3 className="font-medium">What would settle it</h3>
          <ul className="list-disc space-y-1 pl-5">
            {next_checks.map((check) => (
              <li key={check}>{check}</li>
            ))}
          </ul>
        </>
      )}
    </div>
  );
}

function causeInWords(incident: { cause: string | null; cause_is_confirmed: boolean }, whose: string) {
  return incident.cause_is_confirmed
    ? `${whose} confirmed cause: ${incident.cause}`
    : `${whose} cause as a model recorded it, which nobody has confirmed: ${incident.cause}`;
}
