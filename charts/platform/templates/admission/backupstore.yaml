{{- if and (eq .Values.stage "admission") (has "backupstore" .Values.apis) }}
{{- $namespaces := dict }}
{{- range .Values.projects }}{{ $_ := set $namespaces .name (prepend .namespaces .name) }}{{ end }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bootstrap-backupstores
  {{- include "platform.metadata" . | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    resourceRules:
      - apiGroups: [{{ quote .Values.apiGroup }}]
        apiVersions: ["*"]
        resources: [backupstores, backupstores/status]
        operations: [CREATE, UPDATE]
        scope: "*"
  variables:
    - name: namespaces
      expression: {{ toJson $namespaces | quote }}
    - name: controller
      expression: |-
        {{- include "platform.isController" . | nindent 8 }}
    - name: platform
      expression: variables.controller || {{ include "platform.isAdmin" . }}
    # A rule that was tightened later must not block a deletion.
    - name: settled
      expression: oldObject != null && object.spec.writers == oldObject.spec.writers
    - name: steering
      expression: object.spec.?crossplane.orValue({})
    - name: steeredBefore
      expression: "oldObject == null ? {} : oldObject.spec.?crossplane.orValue({})"
  validations:
    - expression: variables.settled || object.spec.project in variables.namespaces
      messageExpression: '"this cluster does not serve project " + object.spec.project + "; add it to the cluster in platform.yaml"'
    - expression: |-
        variables.settled || !(object.spec.project in variables.namespaces) ||
        object.spec.writers.all(name,
          object.spec.writers[name].serviceAccount.namespace in variables.namespaces[object.spec.project] ||
          object.spec.writers[name].serviceAccount.namespace.startsWith(object.spec.project + "-"))
      messageExpression: |-
        "a writer's namespace must be " + object.spec.project + ", start with " + object.spec.project + "- or be among the project's namespaces in platform.yaml"
    # Admins aren't exempt: a GitOps controller applies tenants' claims as one.
    - expression: |-
        variables.controller || variables.steering == variables.steeredBefore || (
          !has(variables.steering.compositionSelector) &&
          variables.steering.?compositionRef.?name.orValue("backupstore-aws") == "backupstore-aws" &&
          variables.steering.?compositionUpdatePolicy.orValue("Automatic") == "Automatic" &&
          (!has(variables.steering.compositionRevisionSelector) ||
            variables.steering.compositionRevisionSelector.matchLabels == {{ dict (printf "%s/channel" .Values.apiGroup) "stable" | toJson }}))
      reason: Forbidden
      message: the platform chooses the Composition and its revision; remove spec.crossplane
    # The Composition trusts these, and the key's id in the status.
    - expression: |-
        (request.?subResource.orValue("") == "" && ["compositionRevisionRef", "resourceRefs"].all(field,
          variables.steering[?field] == variables.steeredBefore[?field])) || variables.platform
      reason: Forbidden
      message: only Crossplane sets a claim's revision, resources and status; leave spec.crossplane as it is
---
{{ include "platform.binding" "bootstrap-backupstores" }}
{{- end }}
