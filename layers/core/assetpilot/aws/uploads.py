"""The bucket that large files are uploaded to. An object is named after its job."""

from uuid import UUID

from assetpilot.aws.clients import client, reaching
from assetpilot.settings import FromEnvironment

URL_SECONDS = 900


def signed_upload(bucket: str, key: str, size: int) -> str:
    """The size is signed, so the URL takes no larger file."""
    target = {"Bucket": bucket, "Key": key, "ContentLength": size}
    return str(client("s3").generate_presigned_url("put_object", Params=target, ExpiresIn=URL_SECONDS))


class UploadBucket(FromEnvironment):
    upload_bucket: str

    def url_for(self, job_id: UUID, size: int) -> str:
        return signed_upload(self.upload_bucket, str(job_id), size)

    def read(self, job_id: UUID) -> bytes:
        with reaching("S3"):
            return bytes(client("s3").get_object(Bucket=self.upload_bucket, Key=str(job_id))["Body"].read())

    def remove(self, job_id: UUID) -> None:
        with reaching("S3"):
            client("s3").delete_object(Bucket=self.upload_bucket, Key=str(job_id))
