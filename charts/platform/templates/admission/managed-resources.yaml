{{- if eq .Values.stage "admission" }}
# One provider token opens every deployer role, so whoever writes a managed
# resource or a ProviderConfig acts as any project.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bootstrap-managed-resources
  {{- include "platform.metadata" . | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    resourceRules:
      # Groups take no wildcard, and a provider installed later brings new ones.
      - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"], operations: [CREATE, UPDATE, DELETE], scope: "*"}
  matchConditions:
    - name: our-providers
      expression: request.resource.group.matches(r"(^|\.)({{ keys .Values.packages.providers | concat (list "aws") | uniq | sortAlpha | join "|" }})\.(m\.)?upbound\.io$")
  validations:
    - expression: |-
        {{- include "platform.isController" . | nindent 8 }} ||
        {{ include "platform.isAdmin" . }}
      reason: Forbidden
      message: only the platform writes managed resources and ProviderConfigs; ask for what you need with a claim
---
{{ include "platform.binding" "bootstrap-managed-resources" }}
{{- end }}
