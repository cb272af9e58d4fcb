"""Runs MiniStack, with each point corrected where it differs from AWS's documentation and the tests would notice."""

import contextvars
import json
import os
import re
import zipfile

from ministack import app
from ministack.core import iam_evaluator
from ministack.services import apigateway_v1, eventbridge, iam, s3
from ministack.services.cloudformation import stacks


def wraps(owner, name):
    """Replaces a function with one that takes the original first. Fails if MiniStack no longer has it."""
    original = getattr(owner, name)
    return lambda wrapper: setattr(owner, name, lambda *args, **kwargs: wrapper(original, *args, **kwargs))


# An API's host is ID.execute-api.REGION.amazonaws.com, which is also what MiniStack's own stack outputs say.
app._EXECUTE_API_RE = re.compile(r"^(\w+)\.execute-api\.[\w-]+\.amazonaws\.com$")


@wraps(zipfile.ZipFile, "_extract_member")
def keep_file_modes(extract, archive, member, *rest):
    """Lambda keeps the modes in a zip, so a layer's programs can run."""
    path = extract(archive, member, *rest)
    os.chmod(path, archive.getinfo(getattr(member, "filename", member)).external_attr >> 16 & 0o777 or 0o755)
    return path


@wraps(apigateway_v1, "_build_lambda_event_v1")
def name_the_address(build, *args, **kwargs):
    """A proxy event has `requestContext.domainName` and the header `X-Forwarded-Proto`."""
    event = build(*args, **kwargs)
    event["requestContext"]["domainName"] = event["headers"]["host"]
    event["headers"]["X-Forwarded-Proto"] = "https"
    event["multiValueHeaders"]["X-Forwarded-Proto"] = ["https"]
    return event


@wraps(iam_evaluator, "_resolve_condition_key")
def name_the_role(resolve, key, context):
    """For a role's session, `aws:PrincipalArn` is the role's ARN."""
    value = resolve(key, context)
    session = key.lower() == "aws:principalarn" and re.search(r":assumed-role/([^/]+)/", value)
    return iam._roles.get_scoped(context.principal_account, None, session[1])["Arn"] if session else value


@wraps(stacks, "_add_event")
def announce_stack_status(add, stack_id, stack_name, logical_id, resource_type, status, *rest, **kwargs):
    """CloudFormation sends each change of a stack's status to EventBridge."""
    add(stack_id, stack_name, logical_id, resource_type, status, *rest, **kwargs)
    if logical_id == stack_name:
        entry = {
            "Source": "aws.cloudformation",
            "DetailType": "CloudFormation Stack Status Change",
            "Resources": [stack_id],
            "Detail": json.dumps({"stack-id": stack_id, "status-details": {"status": status}}),
        }
        eventbridge._put_events({"Entries": [entry]}, allow_aws_source=True)


written_version = contextvars.ContextVar("written_version", default=None)


@wraps(s3, "_fire_s3_event_async")
def note_the_version(fire, *args, **kwargs):
    """The thread that sends the event gets a copy of this context."""
    written_version.set(kwargs.get("version_id"))
    fire(*args, **kwargs)


@wraps(eventbridge, "_dispatch_event")
def name_the_version(dispatch, event, *rest):
    """In a versioned bucket, an object's event has its `version-id`."""
    if event["Source"] == "aws.s3" and written_version.get():
        detail = json.loads(event["Detail"])
        detail["object"]["version-id"] = written_version.get()
        event["Detail"] = json.dumps(detail)
    return dispatch(event, *rest)


@wraps(iam_evaluator, "enforce")
def log_denials(enforce, access_key, action, service, region, resource_arn="*", **kwargs):
    """No correction: a missing grant often shows only as a test that waits, so the log names it."""
    denial = enforce(access_key, action, service, region, resource_arn, **kwargs)
    if isinstance(denial, iam_evaluator.EvalResult):
        print(f"IAM denied {action} on {resource_arn} to {denial.principal_arn}", flush=True)
    return denial


app.main()
