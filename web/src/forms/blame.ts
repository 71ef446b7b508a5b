/** Which of a form's fields an error is about. */
import { type Failure, messageOf, type Part, worded } from "../ui/sentences";
import { type FormField, labelOf } from "./fields";

/** As in `assets.0` or `values.custodian_id`, which are a form's `assets` and `custodian`. */
const stem = (name: string) => name.replace(/^values\.|\.\d+$/g, "").replace(/_id$/, "");

function namesIn({ details = {}, code }: Failure & { code?: string }, parts: Part[]): string[] {
  if (code === "invalid_due_date") return ["due_on"];
  const problems = details.problems as { field: string }[] | undefined;
  return problems?.map(({ field }) => field) ?? parts.filter(({ code }) => code === "field").map(({ name }) => name!);
}

/** Its message calls each field what the form does. */
export function blame(error: Failure, fields: FormField[]): { message: string; names: string[] } {
  const parts = (error.details?.parts ?? []) as Part[];
  const named = namesIn(error, parts).map(stem);
  const isTaken = (name: string) => `${error.details?.constraint}`.endsWith(`_${name}_key`);
  const names = fields.map(({ name }) => name).filter((name) => named.includes(stem(name)) || isTaken(name));
  const labelled = parts.map((part) => {
    const field = part.code === "field" && fields.find(({ name }) => stem(name) === stem(part.name!));
    return field ? { text: labelOf(field) } : part;
  });
  return { names, message: parts.length ? worded(error.message, labelled) : messageOf(error) };
}
