import { CloseButton, Dialog } from "../ui/Dialog";
import { Tick } from "../ui/parts";
import type { Kind } from "./kinds";

interface Columns {
  kind: Kind;
  columns: string[];
  onChange(columns?: string[]): void;
  onClose(): void;
}

export function ColumnsDialog({ kind, columns, onChange, onClose }: Columns) {
  return (
    <Dialog title="Columns" onClose={onClose}>
      <div className="grid grid-cols-2 gap-x-3">
        {kind.fields.map(({ name, label }) => (
          <Tick
            key={name}
            label={label}
            on={columns.includes(name)}
            onChange={(on) => onChange(on ? [...columns, name] : columns.filter((each) => each !== name))}
          />
        ))}
      </div>
      <div className="flex justify-end gap-2">
        <button className="button" onClick={() => onChange()}>
          The usual ones
        </button>
        <CloseButton />
      </div>
    </Dialog>
  );
}
