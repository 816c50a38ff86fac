{{- if and (eq .Values.stage "admission") (has "bucket" .Values.apis) }}
# An XBucket's claimRef decides its project, and its compositionRef its cloud.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bootstrap-xbuckets
  {{- include "platform.metadata" . | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    resourceRules:
      - {apiGroups: [{{ quote .Values.apiGroup }}], apiVersions: ["*"], resources: [xbuckets, xbuckets/status], operations: [CREATE, UPDATE, DELETE], scope: "*"}
  validations:
    - expression: |-
        {{- include "platform.isController" . | nindent 8 }} ||
        (object == null || oldObject != null && ["claimRef", "compositionRef", "compositionSelector", "compositionUpdatePolicy"].all(field,
          dyn(object.spec)[?field] == dyn(oldObject.spec)[?field])) && {{ include "platform.isAdmin" . }}
      reason: Forbidden
      message: only Crossplane writes an XBucket; write a Bucket in your namespace
---
{{ include "platform.binding" "bootstrap-xbuckets" }}
{{- end }}
