"""The bucket in which the files of large exports wait. Its lifecycle rule removes the old ones."""

from typing import IO

from assetpilot.aws.clients import client, empty_bucket, reaching
from assetpilot.settings import FromEnvironment

# S3 looks at the time only when a download begins.
URL_SECONDS = 60


def signed_download(bucket: str, key: str, disposition: str, media_type: str) -> str:
    target = {
        "Bucket": bucket,
        "Key": key,
        "ResponseContentDisposition": disposition,
        "ResponseContentType": media_type,
        "ResponseCacheControl": "no-store",
    }
    return str(client("s3").generate_presigned_url("get_object", Params=target, ExpiresIn=URL_SECONDS))


class ExportBucket(FromEnvironment):
    export_bucket: str

    def save(self, name: str, file: IO[bytes]) -> None:
        with reaching("S3"):
            client("s3").put_object(Bucket=self.export_bucket, Key=name, Body=file)

    def signed_url(self, name: str, disposition: str, media_type: str) -> str:
        return signed_download(self.export_bucket, name, disposition, media_type)

    def remove(self, name: str) -> None:
        with reaching("S3"):
            client("s3").delete_object(Bucket=self.export_bucket, Key=name)

    def remove_all(self) -> None:
        with reaching("S3"):
            empty_bucket(self.export_bucket)
