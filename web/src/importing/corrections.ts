/** What was corrected for one file is kept for the same file once it is mended, and for its rejected rows. */
import type { Schemas } from "../api/client";
import { outlineFile } from "../api/upload";
import { type Choices, NO_CHOICES } from "./Options";

interface Corrected {
  name: string;
  choices: Choices;
  outline?: Schemas["Outline"];
  isImported: boolean;
}

export interface Kept {
  from: string;
  choices: Choices;
  /** The earlier file was all that its source knew, and this one may be only a part of it. */
  dropsMirror: boolean;
}

const SAMPLE_BYTES = 1_000_000;

let latest: Corrected | undefined;

export const rememberCorrections = (corrected: Corrected) => void (latest = corrected);

export const hasCorrections = ({ columns, labels, sheet = [], ...options }: Choices) =>
  [columns, labels, sheet, options].flatMap(Object.values).some(Boolean);

export async function correctionsFor(file: File): Promise<Kept | null> {
  if (!latest || !hasCorrections(latest.choices)) return null;
  const { name, choices, outline, isImported } = latest;
  const encoding = (await showsItsEncoding(file)) ? undefined : choices.encoding;
  // Without an outline, the dry run says what is wrong with the file.
  const sheets = (await outlineFile(file, encoding).catch(() => undefined))?.sheets;
  const titles = new Set(sheets?.flatMap(({ columns }) => columns.map(({ title }) => title)));
  const shares = (outline?.sheets ?? []).map(
    ({ columns }) => columns.filter(({ title }) => titles.has(title)).length / columns.length,
  );
  const isMended = file.name === name && !isImported && (!sheets || !shares.length || shares.some((it) => it >= 0.5));
  if (!isMended && !shares.includes(1)) return null;

  const kept: Choices = {
    ...(isMended ? choices : { ...NO_CHOICES, ...readingOf(choices) }),
    encoding,
    columns: Object.fromEntries(Object.entries(choices.columns).filter(([title]) => !sheets || titles.has(title))),
    sheet: choices.sheet?.filter((each) => !sheets || sheets.some((sheet) => sheet.name === each)),
  };
  const dropsMirror = Boolean(choices.mirror && !kept.mirror);
  return hasCorrections(kept) || dropsMirror ? { from: name, choices: kept, dropsMirror } : null;
}

/** How the cells are read. What may be left out, removed or overwritten is decided anew for other rows. */
function readingOf({ kind, date_order, source, create_missing, labels }: Choices) {
  return { kind, date_order, source, create_missing, labels };
}

/** The rejected rows are saved as UTF-8, and an editor may save a mended file so too. */
async function showsItsEncoding(file: File) {
  const bytes = new Uint8Array(await file.slice(0, SAMPLE_BYTES).arrayBuffer());
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true });
    return bytes.some((byte) => byte > 127);
  } catch {
    return false;
  }
}
