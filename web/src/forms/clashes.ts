/** What a form would overwrite, of what somebody else has changed since the form was opened. */
import type { Values } from "./fields";

export interface Side {
  /** As the form has it. */
  values: Values;
  shown: string;
}

export interface Clash {
  label: string;
  mine: Side;
  theirs: Side;
  /** Who changed it and when, if that is known. */
  by?: string;
}

/** An action throws it in place of writing. The dialog then asks which value to keep. */
export class Clashing extends Error {
  constructor(
    readonly clashes: Clash[],
    /** The form's values from now on. They say what has been seen, so that it does not clash again. */
    readonly values: Values,
  ) {
    super(`Nothing was saved: ${clashes.map(({ label }) => label).join(", ")} changed while this was open.`);
  }
}

/** An action throws it in place of writing. The dialog then shows the preview anew. */
export class OutdatedPreview extends Error {
  message = "Nothing was done: something has changed since you reviewed this. Look again at what it would do.";
}
