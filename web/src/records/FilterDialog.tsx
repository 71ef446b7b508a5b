import { useState } from "react";
import { Input } from "../forms/Input";
import { FormDialog } from "../ui/Dialog";
import { Choice, Labelled } from "../ui/parts";
import { type FilterProps, OPS, said } from "./Filters";
import { type Field, fieldOf, is } from "./kinds";

function opsFor({ type }: Field) {
  if (type === "boolean") return ["eq", "empty", "not_empty"];
  if (["number", "date", "moment", "version"].includes(type))
    return Object.keys(OPS).filter((op) => !/^(in|contains)$/.test(op));
  return ["eq", "ne", ...(type === "choice" ? [] : ["contains"]), "empty", "not_empty"];
}

export function FilterDialog({ kind, where, onChange, onClose }: FilterProps & { onClose(): void }) {
  const [{ field, op, value }, setDraft] = useState({ field: kind.fields[0]!, op: "eq", value: "" });
  const [needsValue, byText] = [!op.endsWith("empty"), op === "contains" || field.type === "version"];
  const type = byText || field.type === "prose" ? "text" : field.type === "boolean" ? "choice" : field.type;

  function add() {
    const name = type === "link" && needsValue ? `${field.name}_id` : field.name;
    const wanted = field.type === "boolean" ? value === "yes" : value;
    onChange([...where, is(name, needsValue ? wanted : undefined, op)]);
    onClose();
  }
  return (
    <FormDialog title="Add a filter" action="Filter" onSubmit={add} onClose={onClose}>
      <div className="grid grid-cols-2 gap-2.5">
        <Labelled label="Field">
          <Choice
            value={field.name}
            options={kind.fields.map(({ name, label }) => [name, label])}
            onChange={(name) => setDraft({ field: fieldOf(kind, name), op: "eq", value: "" })}
          />
        </Labelled>
        <Labelled label="Test">
          <Choice
            value={op}
            options={opsFor(field).map((each) => [each, said(each, field)!])}
            onChange={(next) => setDraft({ field, op: next, value: field.to ? "" : value })}
          />
        </Labelled>
      </div>
      {needsValue && (
        <Input
          key={field.name}
          field={{
            name: "value",
            type,
            to: field.to,
            required: true,
            choices: field.type === "boolean" ? ["yes", "no"] : field.choices,
            suggests: type === "text" ? [kind.name, field.name] : undefined,
          }}
          value={value}
          onChange={(_, next) => setDraft({ field, op, value: next })}
        />
      )}
    </FormDialog>
  );
}
