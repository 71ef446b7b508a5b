import { type ReactNode, type Ref, useEffect, useId, useImperativeHandle, useRef } from "react";
import { Problem } from "./parts";
import type { Failure } from "./sentences";

interface Props {
  title: string;
  onClose(): void;
  children: ReactNode;
  ref?: Ref<HTMLDialogElement>;
}

/** Scrolls to each error that appears in the dialog, until the function that it returns is called. */
function keepErrorsInView(dialog: HTMLElement) {
  const seen = new WeakSet<Element>();
  const observer = new MutationObserver(() => {
    for (const alert of dialog.querySelectorAll("[role=alert]")) {
      if (!seen.has(alert) && !alert.closest("[data-stays-in-view]")) alert.scrollIntoView({ block: "nearest" });
      seen.add(alert);
    }
  });
  observer.observe(dialog, { childList: true, subtree: true });
  return () => observer.disconnect();
}

/** Open for as long as it is rendered. The browser keeps the focus in it, and closes it on Escape. */
export function Dialog({ title, onClose, children, ref }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => dialog.current?.showModal(), []);
  useEffect(() => keepErrorsInView(dialog.current!), []);
  useImperativeHandle(ref, () => dialog.current!, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={heading}
      onClose={onClose}
      className="card text-ink mx-auto mt-[6dvh] max-h-[88dvh] w-xl max-w-[calc(100%-1.5rem)] scroll-pb-40 space-y-3 p-4 font-normal shadow-xl backdrop:bg-black/50"
    >
      <h2 id={heading} className="text-base font-semibold wrap-anywhere">
        {title}
      </h2>
      {children}
    </dialog>
  );
}

/** The browser gives the focus back to whatever opened the dialog. */
export const CloseButton = ({ children = "Close" }) => (
  <button type="button" className="button" onClick={(event) => event.currentTarget.closest("dialog")!.close()}>
    {children}
  </button>
);

/** The id of a form's error, by which the fields that it is about refer to it. */
export const DIALOG_ERROR = "dialog-error";

interface FormProps extends Props {
  action: string;
  busy?: boolean;
  /** It is shown with the buttons, which stay in view. */
  error?: Failure | null;
  onSubmit(values: Record<string, string>): void;
}

export function FormDialog({ action, busy, error, onSubmit, children, ...dialog }: FormProps) {
  return (
    <Dialog {...dialog}>
      <form
        className="space-y-3"
        autoComplete="off"
        onSubmit={(event) => {
          event.preventDefault();
          if (!busy) onSubmit(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
        }}
      >
        {children}
        <div data-stays-in-view className="bg-panel sticky -bottom-4 -mb-4 flex flex-wrap justify-end gap-2 pt-2 pb-4">
          <div
            id={DIALOG_ERROR}
            className="max-h-[30dvh] w-full overflow-y-auto empty:hidden"
            tabIndex={error ? 0 : undefined}
          >
            <Problem error={error} />
          </div>
          <CloseButton>Cancel</CloseButton>
          <button className="button primary" aria-disabled={busy}>
            {action}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
