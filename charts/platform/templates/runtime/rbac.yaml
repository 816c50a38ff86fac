{{- if eq .Values.stage "runtime" }}
# Neither role is bound to anyone. A claim names its own project, so an author
# can write claims for every project that the cluster serves, once it is also
# among the cluster's authors. A RoleBinding gives it Buckets in one namespace.
{{- range $role, $verbs := dict "author" (list "get" "list" "watch" "create" "update" "patch" "delete") "viewer" (list "get" "list" "watch") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bootstrap:claim-{{ $role }}
  {{- include "platform.metadata" . | nindent 2 }}
rules:
  - apiGroups: [{{ quote $.Values.apiGroup }}]
    resources: [backupstores, buckets, xenvironments]
    verbs: {{ toJson $verbs }}
{{- end }}
{{- end }}
