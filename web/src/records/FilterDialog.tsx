import { useState } from "react";
import { Input } from "../forms/Input";
import { FormDialog } from "../ui/Dialog";
import { Choice, Labelled, Tick } from "../ui/parts";
import { conditionOf, type Draft, LINK_OPS, newDraft, type Subject, subjectsOf, WHOSE } from "./conditions";
import { type FilterProps, OPS, said } from "./Filters";
import { type Field, type Kind, useKinds } from "./kinds";

// The server follows at most three links.
const MOST_STEPS = 3;

function opsFor({ type, to }: Field) {
  if (type === "boolean") return ["eq", "empty", "not_empty"];
  if (["number", "date", "moment", "version"].includes(type))
    return Object.keys(OPS).filter((op) => !/^(in|contains)$/.test(op));
  return ["eq", "ne", ...(type === "choice" ? [] : ["contains"]), "empty", "not_empty", ...(to ? [WHOSE] : [])];
}

export function FilterDialog({ kind, where, onChange, onClose }: FilterProps & { onClose(): void }) {
  const kinds = useKinds();
  const [draft, setDraft] = useState(() => newDraft(subjectsOf(kinds, kind)[0]!));

  function add() {
    onChange([...where, conditionOf(kinds, kind, draft)]);
    onClose();
  }
  return (
    <FormDialog title="Add a filter" action="Filter" onSubmit={add} onClose={onClose}>
      <ConditionInputs kind={kind} draft={draft} onChange={setDraft} steps={0} />
    </FormDialog>
  );
}

interface Editing {
  draft: Draft;
  onChange(draft: Draft): void;
  /** How many links lie between the list's kind and this one. */
  steps: number;
}

function ConditionInputs({ kind, onlyFields, ...editing }: Editing & { kind: Kind; onlyFields?: boolean }) {
  const [kinds, { draft, onChange, steps }] = [useKinds(), editing];
  const goesOn = steps < MOST_STEPS;
  const subjects = subjectsOf(kinds, kind).filter(({ field }) => field || (goesOn && !onlyFields));
  const named = (wanted: string) => subjects.find(({ key }) => key === wanted)!;
  const { field, linking } = named(draft.about);
  const ops = field
    ? opsFor(field)
        .filter((op) => goesOn || op !== WHOSE)
        .map((op) => [op, op === WHOSE ? "has a field that…" : said(op, field)!] as const)
    : Object.entries(LINK_OPS);

  function changeOp(op: string) {
    if (!field?.to) return onChange({ ...draft, op });
    const inner = op === WHOSE ? [newDraft(subjectsOf(kinds, kinds[field.to]!)[0]!)] : [];
    onChange({ ...draft, op, value: "", inner });
  }
  return (
    <div className="space-y-3">
      <div className="grid grid-cols-2 gap-2.5">
        <Labelled label="Field">
          <Choice
            value={draft.about}
            options={subjects.map(({ key, label }) => [key, label])}
            onChange={(key) => onChange(newDraft(named(key)))}
          />
        </Labelled>
        <Labelled label="Test">
          <Choice value={draft.op} options={ops} onChange={changeOp} />
        </Labelled>
      </div>
      {linking && <LinkedInputs linking={linking} {...editing} />}
      {field && draft.op === WHOSE && (
        <fieldset className="border-line border-l-2 pl-3">
          <legend className="sr-only">Its {field.label.toLowerCase()}</legend>
          <ConditionInputs
            kind={kinds[field.to!]!}
            draft={draft.inner![0]!}
            onChange={(next) => onChange({ ...draft, inner: [next] })}
            steps={steps + 1}
            onlyFields
          />
        </fieldset>
      )}
      {field && draft.op !== WHOSE && !draft.op.endsWith("empty") && <ValueInput {...{ kind, field }} {...editing} />}
    </div>
  );
}

function LinkedInputs({ linking, draft, onChange, steps }: Editing & { linking: NonNullable<Subject["linking"]> }) {
  const [kinds, inner] = [useKinds(), draft.inner ?? []];
  const setInner = (next: Draft[]) => onChange({ ...draft, inner: next });
  return (
    <>
      {draft.op === "min_count" && (
        <Input
          field={{ name: "how_many", type: "number", required: true }}
          value={draft.value}
          onChange={(_, value) => onChange({ ...draft, value })}
        />
      )}
      {inner.map((each, place) => (
        <fieldset key={place} className="border-line small-buttons space-y-2 border-l-2 pl-3">
          <legend className="text-soft text-xs font-medium">
            {place ? "And where" : `Count only ${linking.plural} where`}
          </legend>
          <ConditionInputs
            kind={linking}
            draft={each}
            onChange={(next) => setInner(inner.with(place, next))}
            steps={steps + 1}
          />
          <button type="button" className="button" onClick={() => setInner(inner.toSpliced(place, 1))}>
            Remove this condition
          </button>
        </fieldset>
      ))}
      <button
        type="button"
        className="button"
        onClick={() => setInner([...inner, newDraft(subjectsOf(kinds, linking)[0]!)])}
      >
        Add a condition on those {linking.plural}
      </button>
    </>
  );
}

function ValueInput({ kind, field, draft, onChange }: Editing & { kind: Kind; field: Field }) {
  const isTyped = draft.op === "contains" || field.is_amount || ["version", "prose", "conditions"].includes(field.type);
  const plainType = field.type === "boolean" ? "choice" : field.type;
  const type = draft.isRelative ? "number" : isTyped ? "text" : plainType;
  const hints = { money: "It may name a currency, as in 900 GBP.", relative: "A minus sign is for the past." };
  return (
    <>
      <Input
        key={field.name}
        field={{
          name: "value",
          label: draft.isRelative ? "Days from today" : undefined,
          type,
          to: field.to,
          required: true,
          hint: draft.isRelative ? hints.relative : field.is_amount ? hints.money : null,
          choices: field.type === "boolean" ? ["yes", "no"] : field.choices,
          suggests: type === "text" && !field.is_amount ? [kind.name, field.name] : undefined,
        }}
        value={draft.value}
        onChange={(_, value) => onChange({ ...draft, value })}
      />
      {["date", "moment"].includes(field.type) && (
        <Tick
          label="Count from today"
          on={Boolean(draft.isRelative)}
          onChange={(isRelative) => onChange({ ...draft, isRelative, value: "" })}
        />
      )}
    </>
  );
}
