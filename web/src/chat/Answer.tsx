/** A model's Markdown. It may repeat text that was planted in the inventory, so nothing in it can load or run. */
import { memo } from "react";
import Markdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";
import { Link } from "wouter";
import { unbroken } from "../ui/unbroken";
import { markMentions } from "./markMentions";
import type { Mentions } from "./mentions";

const components: Components = {
  img: ({ alt }) => <span className="text-soft">[image: {alt || "not shown"}]</span>,
  a: ({ href = "", children }) => (
    <span>
      {children}
      {/* The address is shown rather than linked: following it could carry data away. */}
      {!href.endsWith(String(children)) && <span className="text-soft"> ({href})</span>}
    </span>
  ),
  // Markdown has no way to write this element, so its address is always one that `markMentions` put there.
  data: ({ value, children }) => (
    <Link className="link" href={`${value}`}>
      {unbroken(children)}
    </Link>
  ),
  p: ({ children }) => <p>{unbroken(children)}</p>,
  li: ({ children }) => <li>{unbroken(children)}</li>,
  td: ({ children, style }) => <td style={style}>{unbroken(children)}</td>,
  table: ({ children }) => (
    <div className="card overflow-x-auto" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

export const Answer = memo(function Answer({ text, mentions }: { text: string; mentions?: Mentions }) {
  return (
    <div className="answer">
      <Markdown remarkPlugins={[gfm]} rehypePlugins={mentions && [[markMentions, mentions]]} components={components}>
        {text}
      </Markdown>
    </div>
  );
});
