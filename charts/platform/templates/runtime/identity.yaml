{{- if eq .Values.stage "runtime" }}
# The deployer roles trust this account by name. Crossplane's own would change
# with each package revision, and providers fight over one that it manages.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: provider-aws
  namespace: {{ quote .Release.Namespace }}
  {{- include "platform.metadata" . | nindent 2 }}
{{- $runtimes := dict "bootstrap-aws" (list "--poll=1m") }}
{{- if has "ecr" .Values.packages.services }}
{{- /* Stages share a repository, and would fight over the tag that names its managed resource. */}}
{{- $_ := set $runtimes "bootstrap-aws-ecr" (list "--poll=1m" "--skip-default-tags") }}
{{- end }}
{{- range $name, $args := $runtimes }}
---
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: {{ $name }}
  {{- include "platform.metadata" . | nindent 2 }}
spec:
  deploymentTemplate:
    spec:
      selector: {}
      template:
        spec:
          serviceAccountName: provider-aws
          containers:
            - name: package-runtime
              args: {{ toJson $args }}
              volumeMounts:
                - {name: aws-token, mountPath: {{ include "platform.tokenDirectory" . }}, readOnly: true}
          volumes:
            # Only EKS would project a token by itself.
            - name: aws-token
              projected:
                sources:
                  - serviceAccountToken: {audience: sts.amazonaws.com, expirationSeconds: 3600, path: token}
{{- end }}
{{- end }}
