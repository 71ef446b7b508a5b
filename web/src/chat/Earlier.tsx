import { useState } from "react";
import { SearchBox } from "../ui/parts";
import { useSettled } from "../ui/useSettled";
import { ConversationList } from "./ConversationList";

const wordsInAddress = () => location.pathname === "/conversations" && new URLSearchParams(location.search).get("q");

export function Earlier() {
  const [typed, setTyped] = useState(() => wordsInAddress() || "");
  const q = useSettled(typed.trim());
  return (
    <section aria-label="Earlier conversations" className="min-h-0 grow space-y-2 overflow-y-auto p-4">
      <SearchBox label="Search prompts and answers" value={typed} onChange={setTyped} />
      <ConversationList q={q} />
    </section>
  );
}
