import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import { mayPass } from "../api/queries";
import { useWrite } from "../api/useWrite";
import { FormDialog } from "../ui/Dialog";
import { type Action, closeAction, lastDone } from "./Action";
import { blame } from "./blame";
import { ClashChoice } from "./ClashChoice";
import { Clashing, OutdatedPreview } from "./clashes";
import type { FormField, Values } from "./fields";
import { Input } from "./Input";
import { tellOfLateFailure, tellOfLateSuccess } from "./lateOutcomes";

/** An action gives something to whatever it links to, unless its field says otherwise. */
const withPurpose = (field: FormField): FormField => ({ ...field, purpose: field.purpose ?? { isGiven: true } });

export function ActionDialog({ action }: { action: Action }) {
  const [values, setValues] = useState(action.initial ?? {});
  const [clashing, setClashing] = useState<Clashing>();
  const [path, navigate] = useLocation();
  // Null once it has been closed or its page left, which a slow write outlasts.
  const dialog = useRef<HTMLDialogElement>(null);
  const lastKey = useRef("");
  const preview = useMutation({ mutationFn: (given: Values) => action.preview!(given) });
  const write = useWrite(
    (given: Values, key) => action.run(given, (lastKey.current = key)),
    (done) => {
      if (!dialog.current?.open) return tellOfLateSuccess(action, done);
      dialog.current.close();
      lastDone.set({ path, ...done });
      if (done.path) navigate(done.path);
    },
    (error, given) => {
      if (!dialog.current?.open) tellOfLateFailure(action, given, error, mayPass(error) ? lastKey.current : undefined);
      else if (error instanceof Clashing) {
        setValues(error.values);
        setClashing(error);
      } else {
        setClashing(undefined);
        if (error instanceof OutdatedPreview) preview.mutate(given);
      }
    },
  );
  const fields = typeof action.fields === "function" ? action.fields(values) : (action.fields ?? []);
  const reviewing = action.preview && !preview.isSuccess;
  const error = write.error ?? preview.error;
  const blamed = error && blame(error, fields);

  useEffect(() => {
    const first = error && dialog.current?.querySelector<HTMLElement>("[aria-invalid=true], [type=radio]");
    first?.focus();
  }, [error, clashing]);

  function change(changes: Values) {
    setValues((before) => ({ ...before, ...changes }));
    preview.reset();
    if (!write.isPending) write.reset();
  }
  return (
    <FormDialog
      ref={dialog}
      title={action.title}
      action={reviewing ? "Review" : (action.confirm ?? action.label)}
      busy={write.isPending || preview.isPending}
      error={blamed?.names.length ? { message: blamed.message } : error}
      onSubmit={() => (reviewing ? preview : write).mutate(values)}
      onClose={closeAction}
    >
      {clashing ? (
        <div key={JSON.stringify(clashing.values)} className="space-y-3">
          {clashing.clashes.map((clash) => (
            <ClashChoice key={clash.label} clash={clash} onChoose={change} />
          ))}
          {fields.length > clashing.clashes.length && (
            <p className="text-soft">The rest of what you entered is kept.</p>
          )}
        </div>
      ) : (
        <>
          {action.intro && <div className="text-soft wrap-anywhere">{action.intro}</div>}
          <div className="grid gap-2.5 empty:hidden sm:grid-cols-2">
            {fields.map((field) => (
              <Input
                key={field.name}
                field={withPurpose(field)}
                value={values[field.name] ?? ""}
                isInvalid={blamed?.names.includes(field.name)}
                onChange={(name, value) => change({ [name]: value })}
              />
            ))}
          </div>
        </>
      )}
      {preview.data}
    </FormDialog>
  );
}
