"""IAM's bulk reads, complete and paged as AWS documents them."""

from datetime import datetime
from urllib.parse import quote
from xml.sax.saxutils import escape

from moto.iam.models import AWSManagedPolicy
from moto.iam.responses import IamResponse


def xml(value):
    if isinstance(value, dict):
        return "".join(f"<{k}>{xml(v)}</{k}>" for k, v in value.items() if v is not None)
    if isinstance(value, list):
        return "".join(f"<member>{xml(v)}</member>" for v in value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%SZ")
    return escape(str(value))


def reply(action, result):
    return xml({f"{action}Response": {f"{action}Result": result}})


def page(request, items):
    """Returns the requested page of items, and the fields that lead to the next."""
    size = int(request._get_param("MaxItems") or 100)
    # AWS may return fewer items than were asked for.
    size = min(size, int(request.headers.get("X-Sandbox-Page-Size", size)))
    start = int(request._get_param("Marker") or 0)
    end = start + size
    more = end < len(items)
    return items[start:end], {"IsTruncated": more, "Marker": end if more else None}


def entity(kind, e):
    return {
        "Path": e.path,
        f"{kind}Name": e.name,
        f"{kind}Id": e.id,
        "Arn": e.arn,
        "CreateDate": e.create_date,
    }


def policy_holder(kind, e):
    return entity(kind, e) | {
        f"{kind}PolicyList": [
            {"PolicyName": name, "PolicyDocument": quote(document, safe="")}
            for name, document in e.policies.items()
        ],
        "AttachedManagedPolicies": e.attached_managed_policies,
    }


def tags(pairs):
    return [{"Key": t["Key"], "Value": t.get("Value") or ""} for t in pairs or []]


def user_detail(user):
    return policy_holder("User", user) | {"GroupList": user.group_list, "Tags": tags(user.tags)}


def group_detail(group):
    return policy_holder("Group", group)


def role_detail(role):
    return policy_holder("Role", role) | {
        "AssumeRolePolicyDocument": quote(role.assume_role_policy_document, safe=""),
        "InstanceProfileList": [entity("InstanceProfile", p) for p in role.instance_profile_list],
        "PermissionsBoundary": role.permissions_boundary,
        "Tags": tags(role.tags),
    }


def policy_detail(policy):
    roles = policy.backend.roles.values()
    return entity("Policy", policy) | {
        "DefaultVersionId": policy.default_version_id,
        "AttachmentCount": policy.attachment_count,
        "PermissionsBoundaryUsageCount": sum(r.permissions_boundary_arn == policy.arn for r in roles),
        "IsAttachable": True,
        "UpdateDate": policy.update_date,
        "PolicyVersionList": [
            {
                "Document": quote(version.document, safe=""),
                "VersionId": version.version_id,
                "IsDefaultVersion": version.version_id == policy.default_version_id,
                "CreateDate": version.create_date,
            }
            for version in reversed(policy.versions)
        ],
    }


def get_account_authorization_details(self):
    iam = self.backend
    local = [p for p in iam.managed_policies.values() if not isinstance(p, AWSManagedPolicy)]
    aws = [p for p in iam.managed_policies.values() if isinstance(p, AWSManagedPolicy)]
    kinds = {
        "User": ("UserDetailList", user_detail, iam.users.values()),
        "Group": ("GroupDetailList", group_detail, iam.groups.values()),
        "Role": ("RoleDetailList", role_detail, iam.roles.values()),
        "LocalManagedPolicy": ("Policies", policy_detail, local),
        "AWSManagedPolicy": ("Policies", policy_detail, aws),
    }
    wanted = self._get_param("Filter") or kinds
    items, result = page(self, [
        (field, describe, e)
        for kind, (field, describe, entities) in kinds.items() if kind in wanted
        for e in entities
    ])
    result |= {field: [] for field, _, _ in kinds.values()}
    for field, describe, e in items:
        result[field].append(describe(e))
    return reply("GetAccountAuthorizationDetails", result)


def list_roles(self):
    prefix = self._get_param("PathPrefix") or "/"
    matching = [r for r in self.backend.roles.values() if r.path.startswith(prefix)]
    roles, result = page(self, sorted(matching, key=lambda r: r.name))
    result["Roles"] = [
        entity("Role", role) | {
            "AssumeRolePolicyDocument": quote(role.assume_role_policy_document, safe=""),
            "Description": role.description or None,
            "MaxSessionDuration": role.max_session_duration or 3600,
        }
        for role in roles
    ]
    return reply("ListRoles", result)


def install():
    IamResponse.get_account_authorization_details = get_account_authorization_details
    IamResponse.list_roles = list_roles
