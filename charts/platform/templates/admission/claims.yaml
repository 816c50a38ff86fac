{{- if eq .Values.stage "admission" }}
{{- $apis := dict
      "backupstore" (dict "plural" "backupstores" "composition" "backupstore-aws" "checked" (list "writers"))
      "environment" (dict "plural" "xenvironments" "composition" "environment" "checked" (list "tier" "quota" "domains" "residency" "services")) }}
{{- range $name := .Values.apis }}
{{- $api := get $apis $name }}
---
# What a claim may ask for.
{{- if eq $.Values.policyEngine "kyverno" }}
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
{{- else }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{- end }}
metadata:
  name: bootstrap-{{ $api.plural }}-envelope
  {{- include "platform.metadata" $ | nindent 2 }}
spec:
  {{- if eq $.Values.policyEngine "kyverno" }}
  validationActions: [Deny]
  {{- end }}
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    resourceRules:
      - {apiGroups: [{{ quote $.Values.apiGroup }}], apiVersions: [v1beta1], resources: [{{ $api.plural }}], operations: [CREATE, UPDATE], scope: "*"}
  matchConditions:
    # An envelope that was tightened later must not block a suspension or a deletion.
    # Kyverno's oldObject is never null, so this asks for the operation.
    - name: changed
      expression: request.operation == "CREATE" || {{ toJson $api.checked }}.exists(field, dyn(object.spec)[?field] != dyn(oldObject.spec)[?field])
  {{- include (printf "platform.rules.%s" $name) $ | trim | nindent 2 }}
{{- if ne $.Values.policyEngine "kyverno" }}
---
{{ include "platform.binding" (printf "bootstrap-%s-envelope" $api.plural) }}
{{- end }}
---
# Who may ask. It is always native, since only the API server can tell an admin.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bootstrap-{{ $api.plural }}
  {{- include "platform.metadata" $ | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    resourceRules:
      - apiGroups: [{{ quote $.Values.apiGroup }}]
        apiVersions: ["*"]
        resources: [{{ $api.plural }}, {{ $api.plural }}/status]
        operations: [CREATE, UPDATE, DELETE]
        scope: "*"
  variables:
    - name: controller
      expression: |-
        {{- include "platform.isController" $ | nindent 8 }}
    - name: platform
      expression: variables.controller || {{ include "platform.isAdmin" $ }}
    - name: steeredBefore
      expression: "oldObject == null ? {} : oldObject.spec.?crossplane.orValue({})"
    - name: steering
      expression: "object == null ? variables.steeredBefore : object.spec.?crossplane.orValue({})"
  validations:
    # A claim names its own project, so whoever writes claims speaks for all.
    - expression: |-
        request.userInfo.username in {{ append $.Values.authors.users "system:serviceaccount:argocd:argocd-application-controller" | toJson }} ||
        request.userInfo.?groups.orValue([]).exists(group, group in {{ toJson $.Values.authors.groups }}) ||
        variables.platform
      reason: Forbidden
      message: only the platform writes claims; open a pull request, or have this user added to the cluster's authors in platform.yaml
    # Admins aren't exempt: a GitOps controller applies tenants' claims as one.
    - expression: |-
        variables.controller || variables.steering == variables.steeredBefore || (
          !has(variables.steering.compositionSelector) &&
          variables.steering.?compositionRef.?name.orValue({{ toJson $api.composition }}) == {{ toJson $api.composition }} &&
          variables.steering.?compositionUpdatePolicy.orValue("Automatic") == "Automatic" &&
          (!has(variables.steering.compositionRevisionSelector) ||
            variables.steering.compositionRevisionSelector.matchLabels == {{ dict (printf "%s/channel" $.Values.apiGroup) "stable" | toJson }}))
      reason: Forbidden
      message: the platform chooses the Composition and its revision; remove spec.crossplane
    # The Composition trusts these, and the key's id in the status.
    - expression: |-
        (request.?subResource.orValue("") == "" && ["compositionRevisionRef", "resourceRefs"].all(field,
          variables.steering[?field] == variables.steeredBefore[?field])) || variables.platform
      reason: Forbidden
      message: only Crossplane sets a claim's revision, resources and status; leave spec.crossplane as it is
---
{{ include "platform.binding" (printf "bootstrap-%s" $api.plural) }}
{{- end }}
{{- end }}
