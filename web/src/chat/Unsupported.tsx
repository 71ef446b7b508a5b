/** What an answer cites although no tool returned it. A run from an earlier release may have no such list. */
export function Unsupported({ cited }: { cited?: string[] }) {
  if (!cited?.length) return null;
  return (
    <p role="note" className="bg-warn-wash rounded-lg px-3 py-2 text-xs wrap-anywhere">
      <span className="text-warn font-medium">Not found in any tool result:</span>{" "}
      {cited.map((each) => `“${each}”`).join(", ")}. Check before you rely on {cited.length > 1 ? "them" : "it"}.
    </p>
  );
}
