# State is only a cache: whatever exists with our owner tag has an import_id,
# and is imported if the state lacks it.

import {
  for_each = { for url, p in var.oidc_providers : url => p.import_id if p.import_id != null }
  to       = aws_iam_openid_connect_provider.this[each.key]
  id       = each.value
}

import {
  for_each = { for name, p in var.policies : name => p.import_id if p.import_id != null }
  to       = aws_iam_policy.this[each.key]
  id       = each.value
}

import {
  for_each = { for name, r in var.roles : name => r.import_id if r.import_id != null }
  to       = aws_iam_role.this[each.key]
  id       = each.value
}
