{{- if and (eq .Values.stage "apis") (has "backupstore" .Values.apis) }}
---
{{ include "platform.composition" (dict "root" . "name" "backupstore-aws" "kind" "BackupStore" "folder" "backupstore") }}
{{- end }}
{{- if and (eq .Values.stage "apis") (has "environment" .Values.apis) }}
{{- $catalog := .Files.Get "catalog.yaml" | fromYaml | toJson | quote | printf "{{- $catalog := fromJson %s }}" }}
---
{{ include "platform.composition" (dict "root" . "name" "environment" "kind" "XEnvironment" "folder" "environment" "preamble" $catalog) }}
{{- end }}
{{- if and (eq .Values.stage "apis") (has "bucket" .Values.apis) }}
{{- range .Values.bucket.clouds }}
---
{{ include "platform.composition" (dict "root" $ "name" (printf "bucket-%s" .) "kind" "XBucket" "version" "v1alpha1" "folder" (printf "bucket,bucket-%s" .) "provider" .) }}
{{- end }}
{{- end }}
