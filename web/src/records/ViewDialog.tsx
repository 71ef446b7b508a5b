import { useState } from "react";
import type { FormField } from "../forms/fields";
import { Input } from "../forms/Input";
import { FormDialog } from "../ui/Dialog";
import type { Kind } from "./kinds";
import type { Question } from "./queries";
import { hasPast } from "./view";

const AS_OF = { name: "as_of", label: "As of", type: "date", hint: "As things stood at the end of that day." };
const CURRENCY = {
  name: "currency",
  label: "Convert amounts to",
  hint: "A currency such as EUR. It needs exchange rates.",
};
const SAMPLE = { name: "sample", label: "Random sample of", type: "number", hint: "So many of the matches." };
const SEED = { name: "seed", hint: "The same seed draws the same records." };

interface Props {
  kind: Kind;
  question: Question;
  onChange(options: Record<string, string>): void;
  onClose(): void;
}

export function ViewDialog({ kind, question, onChange, onClose }: Props) {
  const { as_of = "", currency = "", sample = "", seed = "" } = question;
  const [values, setValues] = useState<Record<string, string>>({ as_of, currency, sample: `${sample}`, seed });
  const hasAmounts = kind.fields.some(({ is_amount }) => is_amount);
  const fields: FormField[] = [
    ...(hasPast(kind) ? [AS_OF] : []),
    ...(hasAmounts ? [CURRENCY] : []),
    SAMPLE,
    ...(values.sample ? [SEED] : []),
  ];

  function show() {
    // The seed is in the address, so that a link to this list draws the same sample on any day.
    const drawn = values.seed || `${crypto.getRandomValues(new Uint16Array(1))[0]}`;
    onChange({ ...values, currency: values.currency!.trim().toUpperCase(), seed: values.sample ? drawn : "" });
    onClose();
  }
  return (
    <FormDialog title="Show the list another way" action="Show" onSubmit={show} onClose={onClose}>
      <div className="grid gap-2.5 sm:grid-cols-2">
        {fields.map((field) => (
          <Input
            key={field.name}
            field={field}
            value={values[field.name]!}
            onChange={(name, value) => setValues({ ...values, [name]: value })}
          />
        ))}
      </div>
    </FormDialog>
  );
}
