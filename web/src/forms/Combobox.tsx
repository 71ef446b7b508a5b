import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useCombobox } from "downshift";
import { useEffect, useRef, useState } from "react";
import { DIALOG_ERROR } from "../ui/Dialog";
import { useSettled } from "../ui/useSettled";

export interface Option {
  value: string;
  label: string;
  detail?: string;
  /** Why it cannot be chosen. */
  refusal?: string;
}

interface Props {
  label: string;
  /** What is searched, as a key for the results. */
  among: string;
  /** The label of what is chosen. */
  chosen: string;
  required?: boolean;
  isInvalid?: boolean;
  search(q: string): Promise<{ options: Option[]; more: boolean }>;
  onPick(option: Option | null): void;
}

/** Only a pick counts. Text that was typed and not picked keeps the form from being sent. */
export function Combobox({ label, among, chosen, required, isInvalid, search, onPick }: Props) {
  const [typed, setTyped] = useState<string | null>(null);
  const [open, setOpen] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  const q = useSettled(typed?.trim() ?? "", 150);
  const found = useQuery({
    queryKey: ["options", among, q],
    queryFn: () => search(q),
    enabled: open,
    placeholderData: keepPreviousData,
  });
  const isCurrent = found.isSuccess && !found.isPlaceholderData && q === (typed?.trim() ?? "");
  const options = found.data?.options ?? [];
  const complaint = (isCurrent && options.length === 1 && options[0]!.refusal) || "Choose one from the list.";
  useEffect(() => input.current?.setCustomValidity(typed ? complaint : ""), [typed, complaint]);
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => void (open && list.current?.scrollIntoView({ block: "nearest" })), [open, found.data]);

  function pick(option: Option) {
    if (option.refusal) return;
    setTyped(null);
    setOpen(false);
    onPick(option);
  }
  const box = useCombobox({
    items: options,
    isOpen: open,
    selectedItem: null,
    inputValue: typed ?? chosen,
    itemToString: (option) => option?.label ?? "",
    // The arrow keys reach a refused one, so that its reason is read out. Choosing it leaves the list open.
    stateReducer: (state, { changes }) => (changes.selectedItem?.refusal ? state : changes),
    onIsOpenChange: ({ isOpen }) => setOpen(isOpen),
    onSelectedItemChange: ({ selectedItem }) => selectedItem && pick(selectedItem),
  });
  // eslint-disable-next-line react-hooks/refs -- Downshift only passes the ref on.
  const inputProps = box.getInputProps({
    ref: input,
    required,
    "aria-invalid": isInvalid || undefined,
    "aria-describedby": isInvalid ? DIALOG_ERROR : undefined,
    onChange({ currentTarget: { value } }: React.ChangeEvent<HTMLInputElement>) {
      setTyped(value || null);
      if (!value) onPick(null);
    },
    onKeyDown(event: React.KeyboardEvent) {
      if (event.key !== "Enter" || !open || box.highlightedIndex >= 0) return;
      event.preventDefault();
      if (isCurrent && options.length === 1) pick(options[0]!);
    },
  });
  return (
    <div className="space-y-0.5">
      <label className="text-soft block text-xs font-medium" {...box.getLabelProps()}>
        {label}
      </label>
      <input className="field" placeholder="Type to search" maxLength={200} {...inputProps} />
      <div className="relative">
        <div ref={list} className={open ? "card absolute z-10 w-full overflow-hidden shadow-lg" : "hidden"}>
          <ul aria-busy={!isCurrent} {...box.getMenuProps()}>
            {options.map((item, index) => (
              <li
                key={item.value}
                className={`${item.refusal ? "text-soft cursor-not-allowed" : "cursor-pointer"} px-2 py-1.5 wrap-anywhere ${box.highlightedIndex === index ? "bg-accent-wash" : ""}`}
                {...box.getItemProps({ item, index })}
                aria-disabled={Boolean(item.refusal)}
              >
                {item.label}{" "}
                <span className={item.refusal ? "text-warn block text-xs" : "text-soft text-xs"}>
                  {item.refusal ?? item.detail}
                </span>
              </li>
            ))}
          </ul>
          <p className="text-soft px-2 py-1.5 text-xs empty:hidden">
            {found.error?.message ??
              (found.data?.more ? "There are more. Type to narrow them." : isCurrent && !options.length && "No match.")}
          </p>
        </div>
      </div>
    </div>
  );
}
