"""Bucket ownership and tags at creation, which moto ignores."""

import xmltodict
from moto.s3.models import s3_backends

ACCESS_DENIED = (
    403,
    [("Content-Type", "application/xml")],
    b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>",
)


def backend_holding(bucket):
    partition, owner = s3_backends.bucket_accounts[bucket]
    return s3_backends[owner][partition]


def is_refused(bucket, headers):
    if bucket not in s3_backends.bucket_accounts:
        return False
    backend = backend_holding(bucket)
    if headers.get("X-Amz-Expected-Bucket-Owner", backend.account_id) != backend.account_id:
        return True
    # No policy is evaluated, but one that allows nothing can't admit another account.
    may_share = b'"Allow"' in (backend.get_bucket(bucket).policy or b"")
    return headers["X-Moto-Account-Id"] != backend.account_id and not may_share


def split_tags(body):
    """Returns a CreateBucket body without its tags, and the tags."""
    if b"<Tags" not in body:
        return body, {}
    document = xmltodict.parse(body, force_list=["Tag"])
    config = document["CreateBucketConfiguration"]
    tags = {t["Key"]: t.get("Value") or "" for t in (config.pop("Tags") or {}).get("Tag", [])}
    config.pop("@xmlns", None)
    return (xmltodict.unparse(document).encode() if config else b""), tags


def call(moto, method, target, headers, body):
    bucket = target.partition("?")[0].split("/")[1]
    if headers["X-Sandbox-Action"] != "CreateBucket":
        return ACCESS_DENIED if is_refused(bucket, headers) else moto(method, target, headers, body)

    body, tags = split_tags(body)
    answer = moto(method, target, headers, body)
    if tags and answer[0] == 200:
        backend_holding(bucket).put_bucket_tagging(bucket, tags)
    return answer
