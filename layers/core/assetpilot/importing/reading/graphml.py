"""GraphML, in which an edge's source needs its target. A node is whichever asset or service has its name."""

from collections import Counter
from xml.etree import ElementTree

from assetpilot.importing.reading.listing import Listing, Node
from assetpilot.importing.report import quote, refusal

MAX_CHARACTERS = 30_000_000


def read_graphml(text: str) -> Listing:
    if len(text) > MAX_CHARACTERS or "<!ENTITY" in text:
        raise refusal(f"GraphML may have up to {MAX_CHARACTERS:,} characters, and no entities.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise refusal(f"The GraphML is not valid XML: {error}.") from None
    keys = {each.get("id"): (each.get("attr.name") or each.get("id") or "").lower() for each in root.iterfind("{*}key")}

    def data(element: ElementTree.Element) -> dict[str, str]:
        given = {
            keys.get(each.get("key"), each.get("key", "")): each.text or "" for each in element.iterfind("{*}data")
        }
        return {key: value.strip() for key, value in given.items()}

    listing, names = Listing("graphml"), {}
    for element in root.iterfind(".//{*}node"):
        fields = data(element)
        drawn = element.findtext("{*}data//{*}NodeLabel", "").strip()
        name = names[element.get("id")] = fields.get("name") or fields.get("label") or drawn or element.get("id", "")
        listing.service(name, criticality=fields.get("criticality"), owner=fields.get("owner"))
    for name in (name for name, nodes in Counter(names.values()).items() if nodes > 1):
        listing.notes.append(f"Several nodes are called {quote(name)}, and are read as one.")
    for graph in root.iterfind(".//{*}graph"):
        for edge in graph.iterfind("{*}edge"):
            if edge.get("directed", str(graph.get("edgedefault") != "undirected")).lower() not in ("true", "1"):
                raise refusal("The graph has edges with no direction, so it does not say which end needs the other.")
            if unknown := [end for end in (edge.get("source"), edge.get("target")) if end not in names]:
                raise refusal(f"An edge leads to {quote(unknown[0] or '')}, which is not a node of the graph.")
            source, target = (Node(None, names[edge.get(end)]) for end in ("source", "target"))
            fields = data(edge)
            kind = "runs_on" if fields.get("kind", "").lower().replace(" ", "_") == "runs_on" else None
            listing.needs(source, target, kind, fields.get("group") or None, min_up=fields.get("min_up"))
    if not names:
        raise refusal("The graph has no nodes.")
    listing.notes.append("Each arrow is read as going from what needs to what is needed.")
    return listing
