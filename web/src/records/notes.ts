/** What the server says of a search, with fields under their labels and conditions as their chips read. */
import { type Failure, type Part, worded } from "../ui/sentences";
import { said } from "./Filters";
import { fieldOf, type Kind } from "./kinds";

// Only what directly follows a field's name is matched, so a value that was typed is never reworded.
const OP = /^ (empty or gt|eq|ne|lt|le|gt|ge|in|empty|not_empty)\b/;

function inWords(kind: Kind, text: string, parts: Part[] = []) {
  const labelled = parts.map((part, place) => {
    const before = parts[place - 1];
    if (part.code === "field" && kind.fields.some(({ name }) => name === part.name))
      return { text: `“${fieldOf(kind, part.name!).label}”` };
    if (part.code === "field" && part.name === "as_of") return { text: "“As of”" };
    if (part.code || before?.code !== "field") return part;
    const field = fieldOf(kind, before.name ?? "");
    const reworded = (_: string, ops: string) =>
      ` ${ops
        .split(" or ")
        .map((op) => said(op, field))
        .join(" or ")}`;
    return { text: part.text.replace(OP, reworded) };
  });
  return worded(text, labelled);
}

export const notesOn = (kind: Kind, { notes = [], note_parts }: { notes?: string[]; note_parts?: Part[][] }) =>
  notes.map((text, place) => inWords(kind, text, note_parts?.[place]));

export function withWords(kind: Kind, error?: Failure | null) {
  if (!error) return null;
  const [first] = (error.details?.problems ?? []) as { field: string; problem: string }[];
  // Why a day cannot be shown is its first sentence. The rest tells a program what to ask instead.
  if (first?.field === "as_of") return { message: first.problem.split(/(?<=\.) /)[0]! };
  return { message: inWords(kind, error.message, error.details?.parts as Part[] | undefined) };
}
