import { useMemo } from "react";
import type { Drawn } from "../chat/Conversation";
import { callsOf } from "../chat/transcript";
import { graphOfCalls } from "./calls";
import { GraphPanel } from "./GraphPanel";

export function RunGraph({ transcript, lit, empty }: Drawn & { empty: string }) {
  const graph = useMemo(() => graphOfCalls(transcript ? callsOf(transcript) : []), [transcript]);
  return <GraphPanel {...{ graph, lit, empty }} />;
}
