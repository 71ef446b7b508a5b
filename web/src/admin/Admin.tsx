import { Redirect } from "wouter";
import { useMe } from "../api/client";
import { ActionButton } from "../forms/Action";
import { adding } from "../records/editing";
import { useKinds } from "../records/kinds";
import { Related } from "../records/Related";
import { Blank, Page } from "../ui/parts";
import { capital } from "../ui/words";
import { Channels } from "./Channels";
import { Erasure } from "./Erasure";
import { Jobs } from "./Jobs";
import { Sources } from "./Sources";
import { Tokens } from "./Tokens";

const SECTIONS = new Map(
  Object.entries({
    sources: Sources,
    channels: Channels,
    schedules: Schedules,
    jobs: Jobs,
    tokens: Tokens,
    erasure: Erasure,
  }),
);
const FOR_ADMINS = ["channels", "tokens", "erasure"];

export function Admin({ section = "" }: { section?: string }) {
  const me = useMe();
  const found = [...SECTIONS].find(([name]) => name === section);
  if (!found) return <Redirect to="/admin/sources" replace />;
  const [, Shown] = found;
  return (
    <Page title={capital(section)}>
      {FOR_ADMINS.includes(section) && !me.isAdmin ? <Blank>Only an admin can see these.</Blank> : <Shown />}
    </Page>
  );
}

function Schedules() {
  const [me, kind] = [useMe(), useKinds().schedules!];
  const intro =
    "The agent answers the prompt at these times, without changing anything. For 8:00 each Monday, write 0 8 * * 1.";
  return (
    <Related
      title="Scheduled prompts"
      kind={kind}
      where={[]}
      columns={kind.listed}
      none="There are none. A scheduled prompt sends its answer to a channel."
      actions={me.mayWrite && <ActionButton action={{ ...adding(kind, {}), intro }} />}
    />
  );
}
