/** The built-in tools, in people's words. */
import type { Kind } from "../records/kinds";
import { capital, spaced } from "../ui/words";

const TITLES = new Map(
  Object.entries({
    answer_request: "Answer a request",
    ask_holders: "Ask people what they hold",
    calculator: "Calculate",
    check_change: "Check a planned change",
    checkin_asset: "Check in an asset",
    checkout_asset: "Check out an asset",
    confirm_holding: "Confirm a holding",
    create_records: "Add records",
    create_request: "Make a request",
    describe_inventory: "See what is recorded",
    equip_person: "Equip a person",
    export_records: "Export records",
    find_common_cause: "Look for a common cause",
    find_records: "Search records",
    find_single_points_of_failure: "Find single points of failure",
    forget: "Forget a fact",
    get_asset: "Look up an asset",
    get_dependencies: "See what it needs",
    get_history: "Read the history",
    get_incident: "Look up an incident",
    get_person: "Look up a person",
    get_service: "Look up a service",
    impact_analysis: "Work out what goes down",
    investigate: "Investigate",
    list_maintenance: "Search maintenance",
    load_tools: "Get ready",
    merge_records: "Merge two records",
    offboard_person: "Offboard a person",
    plan_maintenance: "Plan rolling maintenance",
    reconcile_inventory: "Compare with the sources",
    remember: "Remember a fact",
    remove_records: "Remove records",
    report_assets: "Count and total assets",
    report_resilience: "Look for weak points",
    schedule_maintenance: "Book maintenance",
    schedule_plan: "Book rolling maintenance",
    search_assets: "Search assets",
    settle_discrepancies: "Settle discrepancies",
    summarize_fleet: "Sum up the fleet",
    sync_source: "Sync a source",
    take_stock: "Take stock",
    undo_change: "Undo a change",
    update_checkout: "Change a loan",
    update_incident: "Update an incident",
    update_maintenance: "Change a maintenance task",
    update_records: "Change records",
  }),
);

export const isBuiltIn = (tool: string) => TITLES.has(tool);

export function titleOfTool(tool: string, kind?: Kind) {
  const title = TITLES.get(tool) ?? capital(spaced(tool));
  return kind ? title.replace(/records$/, kind.plural) : title;
}

const plainly = (name: string) => name.toLowerCase().replace(/[\s_]/g, "").replace("license", "licence");

/** The kind that a call of a tool for any kind names. The server takes the singular too. */
export function kindAsked(kinds: Record<string, Kind>, tool: string, input: Record<string, unknown>) {
  if (!isBuiltIn(tool) || !tool.endsWith("_records")) return undefined;
  const asked = plainly(`${input.kind}`);
  return Object.values(kinds).find(({ name, noun }) => [name, noun].map(plainly).includes(asked));
}
