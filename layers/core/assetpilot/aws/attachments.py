"""The bucket that has the files of attachments. It keeps versions, so destroying a file means each of them."""

from functools import cached_property
from uuid import UUID

from assetpilot.aws.clients import client, destroy_versions, reaching
from assetpilot.aws.exports import signed_download
from assetpilot.aws.uploads import signed_upload
from assetpilot.domain.attached_files import MEDIA_TYPE, STAGED, STORED
from assetpilot.domain.errors import AssetPilotError
from assetpilot.settings import FromEnvironment


class _Environment(FromEnvironment):
    attachment_bucket: str


class AttachmentBucket:
    @cached_property
    def _name(self) -> str:
        """Read at first use, since only the functions that may reach the bucket are told of it."""
        return _Environment.from_environment().attachment_bucket

    def prepare(self) -> None:
        """Every function sees the same bucket."""

    def save(self, key: UUID, content: bytes) -> None:
        with reaching("S3"):
            client("s3").put_object(Bucket=self._name, Key=f"{STORED}{key}", Body=content, ContentType=MEDIA_TYPE)

    def read(self, key: UUID) -> bytes:
        if (content := self._read(f"{STORED}{key}")) is None:
            raise _missing(key)
        return content

    def destroy(self, key: UUID) -> None:
        self.destroy_upload(key)
        with reaching("S3"):
            destroy_versions(self._name, f"{STORED}{key}")

    def download_url(self, key: UUID, disposition: str) -> str:
        with reaching("S3"):
            found = client("s3").list_objects_v2(Bucket=self._name, Prefix=f"{STORED}{key}", MaxKeys=1)
        if not found.get("Contents"):  # A browser would be sent to a page of S3's XML.
            raise _missing(key)
        return signed_download(self._name, f"{STORED}{key}", disposition, MEDIA_TYPE)

    def upload_url(self, key: UUID, size: int) -> str:
        return signed_upload(self._name, f"{STAGED}{key}", size)

    def read_upload(self, key: UUID) -> bytes | None:
        return self._read(f"{STAGED}{key}")

    def destroy_upload(self, key: UUID) -> None:
        with reaching("S3"):
            destroy_versions(self._name, f"{STAGED}{key}")

    def _read(self, name: str) -> bytes | None:
        s3 = client("s3")
        with reaching("S3"):
            try:
                return bytes(s3.get_object(Bucket=self._name, Key=name)["Body"].read())
            except s3.exceptions.NoSuchKey:
                return None


def _missing(key: UUID) -> AssetPilotError:
    return AssetPilotError("file_missing", f"The attachments' bucket has no {STORED}{key}. It may have an old version.")
