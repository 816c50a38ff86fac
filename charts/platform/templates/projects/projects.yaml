{{- if eq .Values.stage "projects" }}
{{- range $project := .Values.projects }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote .namespace }}
  {{- include "platform.metadata" . | nindent 2 }}
    {{ $.Values.apiGroup }}/project: {{ quote .name }}
    pod-security.kubernetes.io/enforce: restricted

{{- if hasKey $.Values.packages.providers "aws" }}
{{- range $name, $onward := dict .name "" (printf "%s-registry" .name) (get . "registryArn") }}
{{- if or $onward (eq $name $project.name) }}
{{ include "platform.providerConfig" (list $ $project "aws" $name) }}
  credentials:
    source: WebIdentity
    webIdentity:
      roleARN: {{ quote $project.deployerArn }}
      roleSessionName: crossplane
      tokenConfig:
        source: Filesystem
        fs:
          path: {{ include "platform.tokenDirectory" "aws" }}/token
  {{- with $onward }}
  assumeRoleChain:
    - roleARN: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- $owner := dig "buckets" .name dict $.Values.constants }}
{{- with $owner.gcp }}
{{ include "platform.providerConfig" (list $ $project "gcp" (printf "%s-gcp" $project.name)) }}
  projectID: {{ quote .project }}
  credentials:
    source: Filesystem
    fs:
      path: {{ include "platform.tokenDirectory" "gcp" }}/{{ $project.name }}.json
{{- end }}

{{- with $owner.azure }}
{{ include "platform.providerConfig" (list $ $project "azure" (printf "%s-azure" $project.name)) }}
  credentials:
    source: OIDCTokenFile
  oidcTokenFilePath: {{ include "platform.tokenDirectory" "azure" }}/token
  tenantID: {{ quote .tenantId }}
  subscriptionID: {{ quote .subscriptionId }}
  clientID: {{ quote .clientId }}
  # The accounts have no keys.
  storageUseAzureAD: true
{{- end }}
{{- end }}
{{- end }}
