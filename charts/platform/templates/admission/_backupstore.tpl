{{/*
The rules of a BackupStore, for admission and for `bootstrap validate`. Each
message starts with the field that it is about.
*/}}
{{- define "platform.rules.backupstore" -}}
{{- $namespaces := dict }}
{{- range .Values.projects }}{{ $_ := set $namespaces .name (prepend .namespaces .name) }}{{ end }}
{{- $existing := dict }}
{{- range .Values.projects }}{{ if get . "existingBuckets" }}{{ $_ := set $existing .name .existingBuckets }}{{ end }}{{ end }}
variables:
  - {name: existingBuckets, expression: {{ toJson $existing | printf "dyn(%s)" | quote }}}
  - {name: stem, expression: {{ printf "%s-" .Values.constants.prefix | toJson | printf "%s + object.spec.project" | quote }}}
  - {name: namespaces, expression: {{ toJson $namespaces | quote }}}
validations:
  - expression: object.spec.project in variables.namespaces
    messageExpression: '"spec.project: this cluster does not serve project " + object.spec.project + "; add it to the cluster in platform.yaml"'
  - expression: |-
      !(object.spec.project in variables.namespaces) ||
      object.spec.writers.all(name,
        object.spec.writers[name].serviceAccount.namespace in variables.namespaces[object.spec.project] ||
        object.spec.writers[name].serviceAccount.namespace.startsWith(object.spec.project + "-"))
    messageExpression: |-
      "spec.writers: a writer's namespace must be " + object.spec.project + ", start with " + object.spec.project + "- or be among the project's namespaces in platform.yaml"
  - expression: |-
      !has(object.spec.bucketName) || (object.spec.bucketName + "-").startsWith(variables.stem + "-") ||
      object.spec.project in variables.existingBuckets && object.spec.bucketName in variables.existingBuckets[object.spec.project]
    messageExpression: |-
      "spec.bucketName: " + object.spec.bucketName + " does not start with " + variables.stem + "-; add it to projects." + object.spec.project + ".existingBuckets in platform.yaml, and apply"
{{- end }}
