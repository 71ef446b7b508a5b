import { Link } from "wouter";

/** Evidence from the history ends by naming its operation and its change, which a person would rather open. */
const CHANGE = / \(\w+, change ([0-9a-f-]{36})\)$/;

export function Cited({ text }: { text: string }) {
  const change = CHANGE.exec(text);
  if (!change) return text;
  return (
    <>
      {text.slice(0, change.index)}.{" "}
      <Link className="link" href={`/changes/${change[1]}`}>
        Open the change
      </Link>
    </>
  );
}
