import { useEffect } from "react";
import { useLocation } from "wouter";
import { onDemand } from "../ui/code";
import { closeAction, opened } from "./Action";
import { currentPath, LateFailures } from "./lateOutcomes";

const ActionDialog = onDemand("action dialog", async () => (await import("./ActionDialog")).ActionDialog);

/** The dialog of the action that is open, if one is. */
export function OpenAction() {
  const [now, [path]] = [opened.useValue(), useLocation()];
  // A link in the dialog, or Back, leaves it behind.
  useEffect(() => {
    closeAction();
    currentPath.set(path);
  }, [path]);
  return (
    <>
      {now && <ActionDialog key={now.serial} action={now.action} />}
      <LateFailures />
    </>
  );
}
