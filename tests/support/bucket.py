"""A server whose large files come and go by signed URLs, through a bucket on another origin, as a deployment's do."""

import secrets
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch
from urllib.parse import urlencode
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
from assetpilot.operations.installation import Installation
from assetpilot.operations.long_requests.job_types import runner_for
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


class Finisher:
    """It is its own bucket of exports too."""

    def __init__(self, db, settings, bucket):
        self.files, self._bucket, self._saved, self._signed = self, bucket, {}, {}
        self.start = runner_for(db, settings, self).start

    def request_seconds(self, type):
        return 27

    def save(self, name, file):
        self._saved[name] = file.read()

    def signed_url(self, name, disposition, media_type):
        signature = secrets.token_hex()
        self._signed[signature] = Response(self._saved[name], 200, {"Content-Disposition": disposition}, media_type)
        return f"{self._bucket.url}/{name}?signature={signature}"

    async def get(self, request):
        return (
            Response(status_code=403)
            if "authorization" in request.headers
            else self._signed[request.query_params["signature"]]
        )


class Attachments:
    def __init__(self, bucket):
        self._bucket, self._staged, self._stored = bucket, {}, {}
        self.save, self.read, self.read_upload = self._stored.__setitem__, self._stored.__getitem__, self._staged.get

    def prepare(self):
        pass

    def destroy(self, key):
        self._stored.pop(key, None)

    def destroy_upload(self, key):
        self._staged.pop(key, None)

    def upload_url(self, key, size):
        return f"{self._bucket.url}/attachments/{key}"

    def download_url(self, key, disposition):
        return f"{self._bucket.url}/attachments/{key}?{urlencode({'disposition': disposition})}"

    async def serve(self, request):
        key = UUID(request.path_params["key"])
        if "authorization" in request.headers:
            return Response(status_code=403)
        if request.method == "PUT":
            self._staged[key] = await request.body()
            return Response()
        return Response(self._stored[key], headers={"Content-Disposition": request.query_params["disposition"]})


@contextmanager
def server_with_bucket(db):
    """Yields the addresses of both."""
    bucket = Bucket(db, Settings())
    finisher = Finisher(db, Settings(), bucket)
    routes = [Route("/{key}", bucket.put, methods=["PUT"]), Route("/{key}", finisher.get)]
    attachments = Attachments(bucket)
    routes.append(Route("/attachments/{key}", attachments.serve, methods=["GET", "PUT"]))
    app = CORSMiddleware(Starlette(routes=routes), ["*"], ["PUT"], ["*"])
    with serving(app) as storage, Agent(db, Settings()) as agent:
        bucket.url = str(storage.base_url).rstrip("/")
        parts = replace(Installation.around(agent), finisher=finisher, own_files=attachments)
        policy = web.content_security_policy(bucket.url)
        with patch.object(web, "content_security_policy", lambda: policy), serving(create_app(parts, bucket)) as client:
            yield str(client.base_url).rstrip("/"), bucket.url
