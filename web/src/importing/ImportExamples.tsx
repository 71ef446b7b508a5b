import type { Schemas } from "../api/client";
import { Badge, Section } from "../ui/parts";
import { figure, spaced } from "../ui/words";

type Example = Schemas["Example"];

// Updates come first, since they overwrite something.
const FATES = [
  { fate: "updated", label: "update", tone: "warn" },
  { fate: "created", label: "create", tone: "good" },
  { fate: "unchanged", label: "unchanged", tone: "plain" },
] as const;

/** The first rows of each fate in a dry run, field by field. */
export function ImportExamples({ report }: { report: Schemas["ImportReport"] }) {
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
                  <span className="text-soft text-xs tabular-nums">row {example.row}</span>
                </p>
                <Changes changes={example.changes} fresh={fate === "created"} />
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

function Changes({ changes, fresh }: { changes: Example["changes"]; fresh: boolean }) {
  if (!changes.length) return null;
  return (
    <p className={`flex gap-x-4 gap-y-0.5 wrap-anywhere ${fresh ? "flex-wrap" : "flex-col"}`}>
      {changes.map(({ field, before, after }, place) => (
        <span key={place}>
          <span className="text-soft text-xs">
            {field.startsWith("extra.") ? field.slice("extra.".length) : spaced(field)}
          </span>{" "}
          {!fresh && <>{before === null ? <Blank /> : <del className="text-soft">{before}</del>} → </>}
          {after ?? <Blank />}
        </span>
      ))}
    </p>
  );
}

const Blank = () => <i className="text-soft">blank</i>;
