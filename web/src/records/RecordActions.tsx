import { type Action, ActionButtons, openAction } from "../forms/Action";
import { MoreMenu } from "./MoreMenu";

const RARE = ["Swap", "Report lost", "Call off leaving", "Retire", "Sell or scrap", "Merge", "Remove", "Erase"];

/** One primary action comes last. Where several are rare, they are folded under "More". */
export function RecordActions({ actions }: { actions: Action[] }) {
  const rare = RARE.flatMap((label) => actions.filter((each) => each.label === label));
  const folded = rare.length > 1 ? rare : [];
  const primary = actions.findLast((each) => each.primary);
  const others = actions.filter((each) => each !== primary && !folded.includes(each));
  return (
    <>
      <ActionButtons actions={[...others.map((each) => ({ ...each, primary: false })), primary]} />
      {folded.length > 0 && <MoreMenu items={folded.map((action) => [action.label, () => openAction(action)])} />}
    </>
  );
}
