{{/*
The rules of a BackupStore, for admission and for `bootstrap validate`. Each
message starts with the field that it is about.
*/}}
{{- define "platform.rules.backupstore" -}}
{{- $namespaces := dict }}
{{- range .Values.projects }}{{ $_ := set $namespaces .name (prepend .namespaces .name) }}{{ end }}
variables:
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
{{- end }}
