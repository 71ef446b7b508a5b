/** The agent. There is one, which is shown beside any page or in the full view, and goes on while it is closed. */
import { type MouseEvent, useEffect } from "react";
import { createPortal } from "react-dom";
import { useLocation } from "wouter";
import { Problem } from "../ui/parts";
import { Conversation } from "./Conversation";
import { Earlier } from "./Earlier";
import { FileImport, useFileToImport } from "./FileImport";
import {
  coversPage,
  currentRun,
  listsEarlier,
  pageBehind,
  requestToSend,
  setOpen,
  showConversation,
  useIsOpen,
  useIsWide,
} from "./panel";
import { useConversation } from "./useConversation";

// It is drawn into this element, which moves between its two places. So an import or a prompt on its way survives.
const element = Object.assign(document.createElement("div"), { className: "contents" });

function takeIn(place: HTMLElement | null) {
  place?.append(element);
  return () => void (element.parentElement === place && element.remove());
}

export const AskPlace = () => <div ref={takeIn} className="contents" />;

function close() {
  setOpen(false);
  document.getElementById("ask")?.focus();
}

export function Ask() {
  const [isOpen, isWide, runId] = [useIsOpen(), useIsWide(), currentRun.useValue()];
  const [isShown, isListing, wanted] = [isOpen || isWide, listsEarlier.useValue(), requestToSend.useValue()];
  const talk = useConversation(runId || undefined, currentRun.set, isShown);
  const importing = useFileToImport();

  useEffect(() => {
    if (!wanted || talk.waiting) return;
    requestToSend.set(undefined);
    talk.send(wanted).catch(() => {});
  }, [wanted, talk]);

  const isTalking = isShown && !isListing && !importing.chosen;
  useEffect(() => {
    // A phone's keyboard would hide half of an answer that is there to be read.
    if (!isTalking || isWide || (coversPage() && runId)) return;
    // A slow Send may be answered while they are typing somewhere else.
    if (!document.activeElement?.closest("input, textarea, select, dialog")) element.querySelector("textarea")?.focus();
  }, [isTalking, isWide, runId]);

  function onClick({ target, defaultPrevented }: MouseEvent) {
    // The router has followed a link. Its page is shown, with Ask beside it where there is room.
    if (defaultPrevented && (target as Element).closest("a[href]")) setOpen(!coversPage());
  }

  const contents = (
    <div
      className={`flex min-h-0 grow flex-col ${importing.isOver ? "outline-accent outline-2 -outline-offset-4 outline-dashed" : ""}`}
      onClick={onClick}
      onKeyDown={({ key }) => key === "Escape" && !isWide && close()}
      {...importing.dropZone}
    >
      <Header isImporting={Boolean(importing.chosen)} />
      {importing.refusal && (
        <div className="px-4 pt-3">
          <Problem error={{ message: importing.refusal }} />
        </div>
      )}
      {importing.chosen && (
        <FileImport key={importing.chosen.serial} file={importing.chosen.file} onClose={importing.close} />
      )}
      {isShown && isListing && !importing.chosen && <Earlier />}
      {isTalking && <Conversation talk={talk} onFiles={importing.choose} />}
    </div>
  );
  return (
    <>
      {isOpen && !isWide && (
        <aside
          aria-label="Ask"
          className="bg-panel z-10 flex shrink-0 flex-col border-l max-md:absolute max-md:inset-0 md:w-[26rem]"
        >
          <AskPlace />
        </aside>
      )}
      {createPortal(contents, element)}
    </>
  );
}

function Header({ isImporting }: { isImporting: boolean }) {
  const [isWide, runId, isListing] = [useIsWide(), currentRun.useValue(), listsEarlier.useValue()];
  const [, navigate] = useLocation();
  function widen() {
    pageBehind.set(location.pathname + location.search);
    navigate(runId ? `/runs/${runId}` : "/chat");
  }
  function narrow() {
    setOpen(true);
    navigate(pageBehind.get() || "/");
  }
  return (
    <div className="small-buttons flex h-11 shrink-0 items-center gap-1.5 border-b px-4">
      <h2 className="grow font-semibold">Ask</h2>
      {!isImporting && runId && (
        <button className="button" onClick={() => showConversation("")}>
          New
        </button>
      )}
      {!isImporting && (
        <button className="button" onClick={() => listsEarlier.set(!isListing)}>
          {isListing ? "Back" : "Earlier"}
        </button>
      )}
      <button className="button" onClick={isWide ? narrow : widen}>
        {isWide ? "Narrow" : "Widen"}
      </button>
      {!isWide && (
        <button className="button" onClick={close}>
          Close
        </button>
      )}
    </div>
  );
}
