{{/* CEL: the cloud that a claim's spec asks for. Takes the spec and the default. */}}
{{- define "platform.cloudOf" -}}
{{ $spec := index . 0 -}}
{{ $spec }}.?compositionSelector.?matchLabels.?provider.orValue(
  {{ $spec }}.?compositionRef.?name.orValue({{ index . 1 | toJson }}).replace("bucket-", "", 1))
{{- end }}

{{/* The rules of a Bucket. Those that limit the choice of cloud bind only a new claim. */}}
{{- define "platform.rules.bucket" -}}
{{- $menu := .Values.bucket }}{{ $clouds := dict }}{{ $listed := dict }}
{{- range $project, $owner := .Values.constants.buckets }}
  {{- $_ := set $clouds $project $owner.clouds }}
  {{- range $owner.namespaces }}{{ $_ := set $listed . $project }}{{ end }}
{{- end }}
variables:
  - {name: menu, expression: {{ toJson $menu.clouds | quote }}}
  - {name: clouds, expression: {{ toJson $clouds | quote }}}
  - {name: listed, expression: {{ toJson $listed | quote }}}
  - name: owners
    expression: |-
      object.metadata.namespace in variables.listed ? [string(variables.listed[object.metadata.namespace])] :
      variables.clouds.filter(project, (object.metadata.namespace + "-").startsWith(project + "-")).map(project, string(project))
  - name: cloud
    expression: |-
      {{- include "platform.cloudOf" (list "dyn(object.spec)" $menu.default) | nindent 6 }}
  - name: before
    expression: |-
      request.operation == "CREATE" ? variables.cloud :
      {{- include "platform.cloudOf" (list "dyn(oldObject.spec)" $menu.default) | nindent 6 }}
validations:
  # Not in the schema, which the composite and its generated name share.
  - expression: request.operation != "CREATE" || object.metadata.name.matches("^[a-z0-9]+(-[a-z0-9]+)*$")
    message: "metadata.name: the name goes into the bucket's, so it takes lower-case letters and digits with single dashes between them"
  - expression: request.operation != "CREATE" || size(variables.owners) > 0
    messageExpression: '"metadata.namespace: " + object.metadata.namespace + " belongs to no project that this cluster serves"'
  - expression: |-
      !has(object.spec.compositionSelector) ||
      size(object.spec.compositionSelector.matchLabels) == 1 && "provider" in object.spec.compositionSelector.matchLabels && variables.cloud in variables.menu
    message: "spec.compositionSelector: that is off the menu; give the one label provider, as {{ join " or " $menu.clouds }}"
  - expression: |-
      !has(object.spec.compositionRef) || variables.cloud != variables.before ||
      variables.cloud in variables.menu && object.spec.compositionRef.name == "bucket-" + variables.cloud
    message: "spec.compositionRef: that is off the menu, or not the claim's cloud; choose a cloud with compositionSelector, once"
  - expression: variables.cloud == variables.before
    messageExpression: |-
      "spec.compositionSelector: this bucket is on " + variables.before + ", and a change of cloud is a teardown that moves no data; make a new claim, copy the data, then delete this one"
  {{- with $menu.enforced }}
  - expression: request.operation != "CREATE" || variables.cloud == {{ toJson . }}
    message: "spec.compositionSelector: this cluster puts every new bucket on {{ . }}; remove the selector"
  {{- end }}
  - expression: |-
      request.operation != "CREATE" || !(variables.cloud in variables.menu) ||
      variables.owners.all(project, variables.cloud in variables.clouds[project])
    messageExpression: |-
      "spec.compositionSelector: project " + variables.owners[0] + " may not use " + variables.cloud + "; choose one of its clouds in platform.yaml"
{{- end }}
