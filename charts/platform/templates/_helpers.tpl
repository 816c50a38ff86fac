{{/*
Helm never deletes our objects, on upgrade, rollback or uninstall: deleting an
XRD deletes every claim, and the admission rules must outlive what they guard.
bootstrap removes them itself, when allowed to. Labels may follow this block.
*/}}
{{- define "platform.metadata" -}}
annotations:
  helm.sh/resource-policy: keep
labels:
  app.kubernetes.io/part-of: bootstrap
{{- end }}

{{/* A package's reference. Takes the root, the package's name and its version. */}}
{{- define "platform.package" -}}
{{ printf "%s/crossplane-contrib/%s:v%s" (index . 0).Values.packages.registry (index . 1) (index . 2) | quote }}
{{- end }}

{{/* An AWS provider. Takes the root and the package's name. */}}
{{- define "platform.provider" -}}
{{- $root := index . 0 }}{{ $name := index . 1 -}}
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  # Crossplane's own name for the package: a second Provider of one package
  # would break every package.
  name: {{ printf "crossplane-contrib-%s" $name | quote }}
  {{- include "platform.metadata" . | nindent 2 }}
spec:
  package: {{ include "platform.package" (list $root $name $root.Values.packages.providerAWS) }}
  skipDependencyResolution: true
  runtimeConfigRef:
    name: {{ eq $name "provider-aws-ecr" | ternary "bootstrap-aws-ecr" "bootstrap-aws" }}
{{- end }}

{{- define "platform.tokenDirectory" -}}
/var/run/secrets/bootstrap/aws
{{- end }}

{{/* A Composition. Takes root, name, kind, and folder, whose templates it joins. */}}
{{- define "platform.composition" -}}
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: {{ .name }}
  {{- include "platform.metadata" . | nindent 2 }}
    {{ .root.Values.apiGroup }}/channel: stable
spec:
  compositeTypeRef:
    apiVersion: {{ printf "%s/v1beta1" .root.Values.apiGroup | quote }}
    kind: {{ .kind }}
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef:
        name: crossplane-contrib-function-go-templating
      requirements:
        requiredResources:
          - requirementName: constants
            apiVersion: apiextensions.crossplane.io/v1beta1
            kind: EnvironmentConfig
            name: bootstrap
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        options: [missingkey=error]
        inline:
          template: |
            {{- with .preamble }}{{ nindent 12 . }}{{ end }}
            {{- range $path, $_ := .root.Files.Glob (printf "compositions/{shared,%s}/**.tmpl" .folder) }}
            {{- $.root.Files.Get $path | trim | nindent 12 }}
            {{- end }}
{{- end }}
