import { useEffect, useRef } from "react";

export type MenuItem = [label: string, choose: () => void];

/** What is needed now and then, behind one button. */
export function MoreMenu({ items }: { items: MenuItem[] }) {
  const [menu, opener] = [useRef<HTMLDetailsElement>(null), useRef<HTMLElement>(null)];
  function close() {
    menu.current!.open = false;
    opener.current!.focus();
  }
  useEffect(() => {
    function closeIfOutside({ target }: Event) {
      if (!menu.current!.contains(target as Node)) menu.current!.open = false;
    }
    const listening = new AbortController();
    for (const type of ["pointerdown", "focusin"]) addEventListener(type, closeIfOutside, listening);
    return () => listening.abort();
  }, [menu]);
  return (
    <details ref={menu} className="relative ml-auto" onKeyDown={({ key }) => key === "Escape" && close()}>
      <summary ref={opener} className="button h-full gap-1">
        More <span aria-hidden>▾</span>
      </summary>
      <div className="card absolute right-0 z-20 mt-1 w-max p-1 shadow-lg">
        {items.map(([label, choose]) => (
          <button
            key={label}
            className="hover:bg-sunken block min-h-9 w-full rounded px-3 text-left"
            onClick={() => {
              close();
              choose();
            }}
          >
            {label}
          </button>
        ))}
      </div>
    </details>
  );
}
