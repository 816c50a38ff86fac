{{- if and (eq .Values.stage "runtime") (hasKey .Values.packages.providers "gcp") }}
# How each project's token becomes its service account's. It holds no secret,
# and unlike a Secret it is something that drift may read.
apiVersion: v1
kind: ConfigMap
metadata:
  name: bootstrap-gcp
  namespace: {{ quote .Release.Namespace }}
  {{- include "platform.metadata" . | nindent 2 }}
data:
  {{- range $project, $owner := .Values.constants.buckets }}{{ with $owner.gcp }}
  {{ $project }}.json: {{ dict
      "type" "external_account"
      "audience" (include "platform.gcpAudience" .)
      "subject_token_type" "urn:ietf:params:oauth:token-type:jwt"
      "token_url" "https://sts.googleapis.com/v1/token"
      "service_account_impersonation_url" (printf "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/%s:generateAccessToken" .serviceAccount)
      "credential_source" (dict "file" (printf "%s/%s" (include "platform.tokenDirectory" "gcp") (include "platform.gcpToken" .)))
    | toJson | quote }}
  {{- end }}{{ end }}
{{- end }}
