"""The bucket that large files are uploaded to. An object is named after its job."""

from uuid import UUID

from pydantic_settings import BaseSettings

from assetpilot.aws.clients import client, reaching

URL_SECONDS = 900


class UploadBucket(BaseSettings):
    upload_bucket: str

    def url_for(self, job_id: UUID, size: int) -> str:
        """The size is signed, so the URL takes no larger file."""
        target = {"Bucket": self.upload_bucket, "Key": str(job_id), "ContentLength": size}
        return str(client("s3").generate_presigned_url("put_object", Params=target, ExpiresIn=URL_SECONDS))

    def take(self, job_id: UUID) -> bytes:
        """Read the file, and remove it."""
        target = {"Bucket": self.upload_bucket, "Key": str(job_id)}
        with reaching("S3"):
            data: bytes = client("s3").get_object(**target)["Body"].read()
            client("s3").delete_object(**target)
        return data
