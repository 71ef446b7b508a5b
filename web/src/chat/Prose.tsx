import { useQuery } from "@tanstack/react-query";
import { codeQuery } from "../ui/code";

export function Prose({ text }: { text: string }) {
  const { data: Answer, error } = useQuery(codeQuery("answer", async () => (await import("./Answer")).Answer));
  if (error) return <p className="break-words whitespace-pre-wrap">{text}</p>;
  return Answer && <Answer text={text} />;
}
