"""Text and Markdown as Slack's blocks. Nothing that passes through here can mention anyone or hide a link."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

# Slack allows a section 3,000 characters, and refuses a message whose blocks pass about 13,000.
SECTION_LENGTH, SECTIONS_IN_MESSAGE = 2900, 3
# So that a line fits a section even if every character of it is escaped.
LINE_LENGTH = 550
ROW_LENGTH = 400
WIDEST_TABLE = 80
_FENCE = "```"
_MARKS = {"strong": "*", "em": "_", "s": "~"}

Block = dict[str, Any]


class Message(NamedTuple):
    text: str
    """What a notification shows."""
    blocks: list[Block]


def escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def button(label: str, action: str, value: object, style: str | None = None) -> Block:
    text = {"type": "plain_text", "text": label}
    return {"type": "button", "text": text, "action_id": action, "value": str(value)} | (
        {"style": style} if style else {}
    )


def text_box(label: str, name: str, length: int) -> Block:
    """What is typed in it comes with the press of any of the message's buttons."""
    element = {"type": "plain_text_input", "action_id": name, "max_length": length}
    title = {"type": "plain_text", "text": label}
    return {"type": "input", "block_id": name, "optional": True, "label": title, "element": element}


def fits(heading: str, lines: Iterable[str]) -> bool:
    """Whether `from_lines` would leave no line out."""
    return len(_line_sections(heading, lines)) <= SECTIONS_IN_MESSAGE


def shows_whole(heading: str, lines: Sequence[str]) -> bool:
    """Whether `from_lines` would shorten no line either."""
    return fits(heading, lines) and all(len(line) < ROW_LENGTH for line in lines)


def _line_sections(heading: str, lines: Iterable[str]) -> list[Block]:
    rows = [" ".join(each.split()) for each in lines]
    rows = [
        f"*{heading}*" if rows else heading,
        *(row if len(row) < ROW_LENGTH else f"{row[:ROW_LENGTH]}…" for row in rows),
    ]
    return _sections([("\n".join(rows), False)])


def from_lines(heading: str, lines: Iterable[str] = (), buttons: Sequence[Block] = ()) -> Message:
    """One message, which leaves out the lines that do not fit."""
    sections = _line_sections(heading, lines)
    if len(sections) > SECTIONS_IN_MESSAGE:
        sections = [*sections[:SECTIONS_IN_MESSAGE], _section("The rest does not fit a message.")]
    return Message(escaped(heading[:150]), sections + _actions(buttons))


def from_markdown(markdown: str, buttons: Sequence[Block] = ()) -> list[Message]:
    tree = SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).parse(markdown))
    pieces = [piece for node in tree.children for piece in _pieces(node, "")] or [("(No answer.)", False)]
    sections = _sections(pieces)
    messages = [
        Message(escaped(pieces[0][0][:150]), sections[start : start + SECTIONS_IN_MESSAGE])
        for start in range(0, len(sections), SECTIONS_IN_MESSAGE)
    ]
    messages[-1].blocks.extend(_actions(buttons))
    return messages


def _actions(buttons: Sequence[Block]) -> list[Block]:
    return [{"type": "actions", "elements": list(buttons)}] if buttons else []


def _section(text: str) -> Block:
    # Without `verbatim`, Slack would turn a bare @channel into a mention.
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}


def _sections(pieces: Iterable[tuple[str, bool]]) -> list[Block]:
    """Each piece is text, and whether it is code."""
    texts = [""]
    for text, is_code in pieces:
        for part in _parts(text.replace(_FENCE, "'''")):
            part = f"{_FENCE}\n{part}\n{_FENCE}" if is_code else part
            if len(texts[-1]) + len(part) > SECTION_LENGTH:
                texts.append("")
            texts[-1] += f"\n\n{part}"
    return [_section(text.strip("\n")) for text in texts if text.strip()]


def _parts(text: str) -> Iterator[str]:
    part = ""
    for line in text.split("\n"):
        for start in range(0, len(line) + 1, LINE_LENGTH):
            more = escaped(line[start : start + LINE_LENGTH])
            if len(part) + len(more) > SECTION_LENGTH - 20:
                yield part.rstrip("\n")
                part = ""
            part += more
        part += "\n"
    yield part.rstrip("\n")


def _pieces(node: SyntaxTreeNode, indent: str) -> Iterator[tuple[str, bool]]:
    match node.type:
        case "heading":
            yield f"*{_inline(node, marked=False)}*", False
        case "fence" | "code_block":
            yield node.content.rstrip("\n"), True
        case "table":
            yield _table(
                [[_inline(cell, marked=False) for cell in row.children] for row in node.walk() if row.type == "tr"]
            )
        case "bullet_list" | "ordered_list":
            lines = []
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                body = "\n".join(text for child in item.children for text, _ in _pieces(child, indent + "    "))
                lines.append(f"{indent}{'•' if node.type == 'bullet_list' else f'{number}.'} {body}")
            yield "\n".join(lines), False
        case "blockquote":
            yield from (piece for child in node.children for piece in _pieces(child, indent))
        case "paragraph":
            yield _inline(node), False


def _inline(node: SyntaxTreeNode, marked: bool = True) -> str:
    inner = "".join(_inline(child, marked) for child in node.children)
    match node.type:
        case "text":
            return node.content
        case "code_inline":
            return f"`{node.content}`" if marked else node.content
        case "softbreak" | "hardbreak":
            return "\n"
        case "link":
            return inner if str(node.attrs["href"]).endswith(inner) else f"{inner} ({node.attrs['href']})"
    mark = _MARKS.get(node.type, "") * marked
    return f"{mark}{inner}{mark}"


def _table(rows: list[list[str]]) -> tuple[str, bool]:
    """In columns if those fit a window. A wider table would wrap, so each of its rows becomes a line."""
    head, *body = rows
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    if sum(widths) + 2 * len(widths) <= WIDEST_TABLE:
        ruled = (head, ["-" * width for width in widths], *body)
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in ruled), True
    lines = (
        " · ".join([f"• *{first}*", *(f"{name}: {cell}" for name, cell in zip(head[1:], rest, strict=True) if cell)])
        for first, *rest in body
    )
    return "\n".join(lines), False
