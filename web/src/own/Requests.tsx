import type { ReactNode } from "react";
import { useMe } from "../api/client";
import { type Action, ActionButtons } from "../forms/Action";
import type { Row } from "../records/kinds";
import { Badge, Page, type Tone } from "../ui/parts";
import { moment } from "../ui/words";
import { answering, wishing } from "./actions";
import { AddFile, Files, useFiles } from "./Files";
import { Card, Cards } from "./parts";
import { REQUEST_FIELDS, useOwn, useToApprove } from "./queries";

const REPORTED: Record<string, string> = { repair: "Fault of", lost: "Loss of", return: "Return of" };
const TONES: Record<string, Tone> = { fulfilled: "good", denied: "bad", approved: "accent", open: "accent" };

const whatOf = (request: Row) => `${request.item ?? `${REPORTED[`${request.type}`]} ${request.asset}`}`;

export function Requests() {
  const [toApprove, mine] = [useToApprove(), useOwn("requests", "person_id", REQUEST_FIELDS, [], "-id")];
  const filesOf = useFiles("requests", [...(toApprove.rows ?? []), ...(mine.rows ?? [])]);
  return (
    <Page title="Requests" actions={<ActionButtons actions={[wishing("equipment"), wishing("licence")]} />}>
      <Cards title="Waiting for your answer" list={toApprove}>
        {(request) => {
          const what = `${whatOf(request)} for ${request.person}`;
          const actions = [answering("approve", request, what), answering("deny", request, what)];
          return (
            <Request {...{ request, what, actions }}>
              <Files files={filesOf(request)} />
            </Request>
          );
        }}
      </Cards>
      <Cards title="Yours" list={mine} none="You have made none. Report a fault, a loss or a return under My things.">
        {(request) => {
          const what = whatOf(request);
          const actions = request.waits_for ? [answering("withdraw", request, what)] : [];
          return (
            <Request {...{ request, what, actions }}>
              <Files files={filesOf(request)} />
              {request.waits_for && <AddFile request={request} />}
            </Request>
          );
        }}
      </Cards>
    </Page>
  );
}

interface Props {
  request: Row;
  what: string;
  actions: Action[];
  children: ReactNode;
}

function Request({ request, what, actions, children }: Props) {
  const { status, waits_for, reason, answer, outcome } = request;
  const approver = Number(request.approver_id) === useMe().person!.id ? "you" : request.approver;
  const waiting = waits_for && `Waits for ${waits_for === "manager" ? approver : "IT"}`;
  const said = [reason, answer && `Answer: ${answer}`, outcome].filter(Boolean);
  return (
    <Card
      title={what}
      badge={<Badge tone={TONES[`${status}`]}>{status}</Badge>}
      facts={[`Request ${request.id}`, moment(`${request.requested_at}`), waiting]}
      actions={actions}
    >
      {said.map((text, place) => (
        <p key={place} className="text-sm whitespace-pre-wrap">
          {text}
        </p>
      ))}
      {children}
    </Card>
  );
}
