resource "aws_iam_openid_connect_provider" "this" {
  for_each = var.oidc_providers

  url            = each.key
  client_id_list = each.value.audiences
  # Null leaves the thumbprint to AWS; an empty list would drift for ever.
  thumbprint_list = each.value.thumbprints
  tags            = each.value.tags
}

resource "aws_iam_policy" "this" {
  for_each = var.policies

  name   = each.key
  path   = each.value.path
  policy = each.value.document
  tags   = each.value.tags

  lifecycle {
    # Another description would replace the policy.
    ignore_changes = [description]
  }
}

resource "aws_iam_role" "this" {
  for_each = var.roles

  name                 = each.key
  path                 = each.value.path
  assume_role_policy   = each.value.trust
  max_session_duration = each.value.session_seconds
  tags                 = each.value.tags

  depends_on = [aws_iam_openid_connect_provider.this]

  lifecycle {
    ignore_changes = [description]
  }
}

# The two exclusive resources also remove whatever was added by hand.
resource "aws_iam_role_policy_attachments_exclusive" "this" {
  for_each = var.roles

  role_name   = aws_iam_role.this[each.key].name
  policy_arns = each.value.policy_arns

  depends_on = [aws_iam_policy.this]
}

resource "aws_iam_role_policies_exclusive" "this" {
  for_each = var.roles

  role_name    = aws_iam_role.this[each.key].name
  policy_names = []
}
