"""A server whose large files go by a signed URL to a bucket on another origin, as a deployment's do."""

import secrets
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch
from uuid import UUID

from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.routing import Route

from assetpilot.agent.service import Agent
from assetpilot.api import web
from assetpilot.api.app import create_app
from assetpilot.domain.caller import local_caller
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.jobs.runner import Runner
from assetpilot.jobs.uploads import UPLOAD
from assetpilot.settings import Settings
from assetpilot.store.jobs import import_jobs
from testkit.serving import serving


class Bucket:
    def __init__(self, db, settings):
        self.url, self._signed, self._files = None, {}, {}
        self._db, self._clock = db, settings.clock
        self._runner = Runner(db, settings.clock, {import_jobs.TYPE: replace(UPLOAD, run=self._load)}, 30)

    def url_for(self, job_id, size):
        self._signed[job_id] = (secrets.token_hex(), size)
        return f"{self.url}/{job_id}?signature={self._signed[job_id][0]}"

    async def put(self, request):
        job_id, body = UUID(request.path_params["key"]), await request.body()
        # S3 also refuses a request that has both a signature and a token.
        if self._signed[job_id] != (request.query_params["signature"], len(body)) or "authorization" in request.headers:
            return Response(status_code=403)
        self._files[job_id] = body
        return Response(background=BackgroundTask(self._runner.run, job_id))

    def _load(self, attempt):
        file, options = self._files.pop(attempt.job.id), ImportOptions.from_json(attempt.job.payload)
        return import_data(self._db, file, options, local_caller("http"), self._clock).model_dump(mode="json")


@contextmanager
def server_with_bucket(db):
    """Yields the addresses of both."""
    bucket = Bucket(db, Settings())
    app = CORSMiddleware(Starlette(routes=[Route("/{key}", bucket.put, methods=["PUT"])]), ["*"], ["PUT"], ["*"])
    with serving(app) as storage, Agent(db, Settings()) as agent:
        bucket.url = str(storage.base_url).rstrip("/")
        policy = web.content_security_policy(bucket.url)
        with patch.object(web, "content_security_policy", lambda: policy), serving(create_app(agent, bucket)) as client:
            yield str(client.base_url).rstrip("/"), bucket.url
