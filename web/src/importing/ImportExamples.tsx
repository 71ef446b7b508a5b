import type { Schemas } from "../api/client";
import { fieldOf, type Kind, useKinds } from "../records/kinds";
import { Badge, Section } from "../ui/parts";
import { figure, spaced } from "../ui/words";

type Example = Schemas["Example"];

// Updates come first, since they overwrite something.
const FATES = [
  { fate: "updated", label: "update", tone: "warn" },
  { fate: "created", label: "create", tone: "good" },
  { fate: "unchanged", label: "unchanged", tone: "plain" },
] as const;

/** Its rows sum up the spans, so they have no numbers in the file. */
export const isOfTraces = ({ source, kind }: Schemas["ImportReport"]) => source === "traces" && kind === "dependencies";

/** The first rows of each fate in a dry run, field by field. */
export function ImportExamples({ report }: { report: Schemas["ImportReport"] }) {
  const kind = useKinds()[report.kind]!;
  const groups = FATES.map((each) => ({ ...each, examples: report.examples?.[each.fate] ?? [] }));
  if (!groups.some(({ examples }) => examples.length)) return null;
  return (
    <Section title="What would change">
      {groups
        .filter(({ examples }) => examples.length)
        .map(({ fate, label, tone, examples }) => (
          <ul key={fate} aria-label={`Rows ${fate}`} className="divide-line/60 divide-y border-t">
            {examples.map((example) => (
              <li key={example.row} className="grid gap-x-8 gap-y-1 py-1.5 @2xl:grid-cols-[20rem_1fr]">
                <p className="grid grid-cols-[5rem_1fr_auto] items-baseline gap-2">
                  <span>
                    <Badge tone={tone}>{label}</Badge>
                  </span>
                  <span className="font-medium wrap-anywhere">{example.record}</span>
                  {!isOfTraces(report) && <span className="text-soft text-xs tabular-nums">row {example.row}</span>}
                </p>
                <Changes kind={kind} changes={example.changes} fresh={fate === "created"} />
              </li>
            ))}
            {report[fate] > examples.length && (
              <li className="text-soft py-1.5">And {figure(report[fate] - examples.length)} more.</li>
            )}
          </ul>
        ))}
    </Section>
  );
}

function Changes({ kind, changes, fresh }: { kind: Kind; changes: Example["changes"]; fresh: boolean }) {
  // "A needs B" has said that already.
  const telling = changes.filter(({ field, after }) => !(fresh && field === "kind" && after === "depends_on"));
  if (!telling.length) return null;
  return (
    <p className={`flex gap-x-4 gap-y-0.5 wrap-anywhere ${fresh ? "flex-wrap" : "flex-col"}`}>
      {telling.map(({ field, before, after }, place) => {
        const isCustom = field.startsWith("extra.");
        const shown = (text: string) => (!isCustom && fieldOf(kind, field).type === "choice" ? spaced(text) : text);
        return (
          <span key={place}>
            <span className="text-soft text-xs">{isCustom ? field.slice("extra.".length) : spaced(field)}</span>{" "}
            {!fresh && <>{before === null ? <Blank /> : <del className="text-soft">{shown(before)}</del>} → </>}
            {after === null ? <Blank /> : shown(after)}
          </span>
        );
      })}
    </p>
  );
}

const Blank = () => <i className="text-soft">blank</i>;
