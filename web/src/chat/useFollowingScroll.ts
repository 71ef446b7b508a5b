import { useEffect, useRef } from "react";

/** Keeps the newest text in view, until the reader scrolls up. */
export function useFollowingScroll(runs: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const box = scroller.current!;
    let [following, top] = [runs > 0, box.scrollTop];
    const scrolled = () => {
      following = box.scrollHeight - box.scrollTop - box.clientHeight < 40 || (following && box.scrollTop >= top);
      top = box.scrollTop;
    };
    const growth = new ResizeObserver(() => runs > 0 && following && box.scrollTo({ top: box.scrollHeight }));
    growth.observe(content.current!);
    box.addEventListener("scroll", scrolled);
    return () => {
      growth.disconnect();
      box.removeEventListener("scroll", scrolled);
    };
  }, [runs]);
  return [scroller, content] as const;
}
