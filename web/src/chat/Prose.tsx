import { useQuery } from "@tanstack/react-query";
import { codeQuery } from "../ui/code";
import type { Mentions } from "./mentions";

export function Prose({ text, mentions }: { text: string; mentions?: Mentions }) {
  const { data: Answer, error } = useQuery(codeQuery("answer", async () => (await import("./Answer")).Answer));
  if (error) return <p className="break-words whitespace-pre-wrap">{text}</p>;
  return Answer && <Answer text={text} mentions={mentions} />;
}
