"""A request whose body is a file."""

from fastapi import Request

from assetpilot.domain.errors import AssetPilotError

RAW = "application/octet-stream"
RAW_CONTENT = {RAW: {"schema": {"type": "string"}}}
RAW_BODY = {"requestBody": {"required": True, "content": RAW_CONTENT}}
"""Describes it in the OpenAPI document."""


async def raw_body(request: Request) -> bytes:
    # API Gateway would recode any other type as UTF-8 text.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != RAW:
        raise AssetPilotError("unsupported_media_type", f"Send the file as it is, with Content-Type: {RAW}.")
    return await request.body()
