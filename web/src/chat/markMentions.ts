/** A rehype plugin, which wraps each mention of a record in a `data` element that holds the record's address. */
import type { Mentions } from "./mentions";

interface Node {
  type: string;
  tagName?: string;
  value?: string;
  properties?: Record<string, unknown>;
  children?: Node[];
}

const escaped = (words: string) => words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

// "AP-1" is not mentioned by "AP-10", "AP-1-B" or "ap@AP-1.example".
const STARTS_WORD = String.raw`(?<![\p{L}\p{N}_][-.@/]?)`;
const ENDS_WORD = String.raw`(?![-.@/]?[\p{L}\p{N}_])`;

const patterns = new WeakMap<Mentions, RegExp>();

/** The longest first, and those in doubt too, so that "Alex Kim" is never read as a known "Alex". */
function patternOf(mentions: Mentions) {
  if (!patterns.has(mentions)) {
    const choices = [...mentions.keys()].toSorted((one, other) => other.length - one.length).map(escaped);
    patterns.set(mentions, new RegExp(`${STARTS_WORD}(${choices.join("|")})${ENDS_WORD}`, "u"));
  }
  return patterns.get(mentions)!;
}

function marked(node: Node, mentions: Mentions): Node[] {
  if (node.type === "text")
    return node.value!.split(patternOf(mentions)).map((value, place) => {
      const [text, address] = [{ type: "text", value }, place % 2 ? mentions.get(value) : null];
      return address ? { type: "element", tagName: "data", properties: { value: address }, children: [text] } : text;
    });
  // Markdown makes a link of every email. Any other link is the model's own, and no part of it may look like ours.
  const isEmail = node.properties?.href === `mailto:${node.children?.[0]?.value}`;
  if (node.tagName === "a" && isEmail) return node.children!.flatMap((child) => marked(child, mentions));
  if (node.tagName === "a" || node.tagName === "pre" || !node.children) return [node];
  return [{ ...node, children: node.children.flatMap((child) => marked(child, mentions)) }];
}

export const markMentions = (mentions: Mentions) => (tree: Node) => (mentions.size ? marked(tree, mentions)[0]! : tree);
