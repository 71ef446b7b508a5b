import { useState } from "react";
import { type Schemas, useMe } from "../api/client";
import { lastDone } from "../forms/Action";
import { ChangeSets } from "../history/History";
import { Blank, Page, Section } from "../ui/parts";
import { ImportFlow } from "./ImportFlow";

const FORMATS =
  "A spreadsheet, an export of another system, traces, or a Compose, Kubernetes, Terraform or GraphML file.";

const announce = ({ change_id }: Schemas["ImportReport"]) =>
  lastDone.set({ path: "/import", message: change_id ? "Imported." : "Nothing had changed.", changeId: change_id });

export function Import() {
  const [chosen, setChosen] = useState<File>();
  const choose = (file?: File) => file && setChosen(file);
  if (!useMe().mayWrite)
    return (
      <Page title="Import">
        <Blank>Only an operator can import.</Blank>
      </Page>
    );
  return (
    <Page title="Import">
      <label
        className="card hover:border-accent has-focus-visible:outline-accent relative block cursor-pointer border-2 border-dashed p-6 text-center has-focus-visible:outline-2"
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => [event.preventDefault(), choose(event.dataTransfer.files[0])]}
      >
        <input
          className="sr-only"
          type="file"
          onChange={(event) => [choose(event.target.files?.[0]), (event.target.value = "")]}
        />
        <span className="block text-base font-semibold wrap-anywhere">
          {chosen?.name ?? "Drop a file here, or choose one"}
        </span>
        <span className="text-soft">
          {chosen
            ? "Drop or choose another file, or this one again once you have mended it."
            : `${FORMATS} Nothing changes until you confirm.`}
        </span>
      </label>
      {chosen && <ImportFlow file={chosen} onDone={announce} />}
      <Section title="Earlier imports">
        <ChangeSets operation="import" size={5} none="There are none yet." />
      </Section>
    </Page>
  );
}
