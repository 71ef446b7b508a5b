"""A page of labels to print. Each has a QR code that opens its asset's page."""

from collections.abc import Iterable, Iterator
from html import escape

import segno

from assetpilot.domain.asset_labels import label_address
from assetpilot.domain.plain_text import plain
from assetpilot.store.transaction import Row

_START = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Asset labels</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
@page { margin: 10mm }
body { margin: 0; font: 9pt/1.25 system-ui, sans-serif; color: #000; background: #fff }
.label { display: inline-flex; align-items: center; box-sizing: border-box; width: 63mm; height: 30mm; padding: 1mm;
         vertical-align: top; overflow: hidden; break-inside: avoid; outline: 0.1mm dotted #bbb }
svg { flex: none; width: 27mm; height: 27mm }
p { overflow-wrap: anywhere; margin: 0; max-height: 27mm; overflow: hidden }
b { display: block; font-size: 11pt }
</style>
"""


def label_page(assets: Iterable[Row], base_url: str, mark: str) -> Iterator[str]:
    yield _START
    for asset in assets:
        address = label_address(base_url, asset["id"], mark)
        code = segno.make_qr(address, error="m").svg_inline(omitsize=True, title=address)
        tag, name = escape(plain(asset["tag"])), escape(plain(asset["name"]))
        yield f'<div class="label">{code}<p><b>{tag}</b>{name}</p></div>'
    yield "</html>\n"
