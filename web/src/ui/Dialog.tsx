import { type ReactNode, useEffect, useId, useRef } from "react";

interface Props {
  title: string;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser keeps the focus in it, and closes it on Escape. */
export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={heading}
      onClose={onClose}
      className="card text-ink mx-auto mt-[6dvh] max-h-[88dvh] w-xl max-w-[calc(100%-1.5rem)] space-y-3 p-4 font-normal shadow-xl backdrop:bg-black/50"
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

interface FormProps extends Props {
  action: string;
  busy?: boolean;
  onSubmit(values: Record<string, string>): void;
}

export function FormDialog({ action, busy, onSubmit, children, ...dialog }: FormProps) {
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
        <div className="bg-panel sticky -bottom-4 -mb-4 flex justify-end gap-2 pt-2 pb-4">
          <CloseButton>Cancel</CloseButton>
          <button className="button primary" aria-disabled={busy}>
            {action}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
