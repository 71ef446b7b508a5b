/** A file that is given to Ask goes through the import page's own steps. No model sees it. */
import { type DragEvent, useRef, useState } from "react";
import { type Schemas, useMe } from "../api/client";
import { lastDone } from "../forms/Action";
import { onDemand } from "../ui/code";
import { carriesFiles } from "./strayFiles";

const ImportFlow = onDemand("import flow", async () => (await import("../importing/ImportFlow")).ImportFlow);

export function useFileToImport() {
  const { mayWrite } = useMe();
  const [chosen, setChosen] = useState<{ file: File; serial: number }>();
  const [refusal, setRefusal] = useState("");
  const [isOver, setOver] = useState(false);

  function choose([file, ...others]: File[]) {
    if (!mayWrite) return setRefusal("Only an operator can import a file.");
    if (others.length) return setRefusal("Drop one file at a time.");
    setRefusal("");
    if (file) setChosen({ file, serial: performance.now() });
  }
  const dropZone = {
    onDragOver(event: DragEvent) {
      if (!carriesFiles(event)) return;
      event.preventDefault();
      setOver(mayWrite);
    },
    onDragLeave: () => setOver(false),
    onDrop(event: DragEvent) {
      setOver(false);
      // A part of the import's steps may have taken it.
      if (!carriesFiles(event) || event.defaultPrevented) return;
      event.preventDefault();
      choose([...event.dataTransfer.files]);
    },
    onInput: () => setRefusal(""),
  };
  return { chosen, refusal, isOver, dropZone, choose, close: () => setChosen(undefined) };
}

export function FileButton({ onFiles }: { onFiles(files: File[]): void }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button className="link py-1 text-xs" onClick={() => input.current!.click()}>
        Import a file
      </button>
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ target }) => {
          onFiles([...target.files!]);
          target.value = "";
        }}
      />
    </>
  );
}

function announce({ change_id }: Schemas["ImportReport"]) {
  const message = change_id ? "Imported." : "Nothing had changed.";
  lastDone.set({ path: location.pathname, message, changeId: change_id });
}

export function FileImport({ file, onClose }: { file: File; onClose(): void }) {
  return (
    <section aria-label="Import" className="min-h-0 grow space-y-4 overflow-y-auto p-4" tabIndex={0}>
      <div>
        <button className="link py-1 text-xs" onClick={onClose}>
          Back to the conversation
        </button>
        <h3 className="text-base font-semibold wrap-anywhere">Import {file.name}</h3>
      </div>
      <ImportFlow file={file} onDone={announce} />
    </section>
  );
}
