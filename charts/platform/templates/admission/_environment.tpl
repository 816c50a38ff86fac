{{/*
The envelope of an XEnvironment, for admission and for `bootstrap validate`. Each
message starts with the field that it is about. CEL's maps hold one type, so a
team's lists are joined with commas.
*/}}
{{- define "platform.rules.environment" -}}
{{- $catalog := include "platform.catalog" . | fromJson }}
{{- $teams := dict }}
{{- range .Values.projects }}{{ $_ := set $teams .name .envelope }}{{ end }}
{{- $engines := dict }}{{ $numbers := dict }}{{ $patterns := dict }}{{ $nearest := dict }}
{{- $keys := dict }}{{ $expiries := dict }}{{ $stores := list }}
{{- $growing := dict }}{{ $onlyAccess := dict }}{{ $fixedKeys := list }}
{{- range $name, $e := $catalog }}
  {{- $_ := set $engines $name (dict "kind" $e.kind "classes" (join "," $e.classes) "params" (keys $e.params | sortAlpha | join ",")) }}
  {{- $_ := set $keys $name dict }}{{ $_ := set $expiries $name list }}
  {{- $_ := set $growing $name dict }}
  {{- with $e.access }}{{ $_ := set $onlyAccess $name . }}{{ end }}
  {{- if $e.fixedKey }}{{ $fixedKeys = append $fixedKeys $name }}{{ end }}
  {{- range $param, $p := $e.params }}
    {{- if eq $p.effect "grows" }}{{ $_ := set (get $growing $name) $param (int $p.default | toString) }}{{ end }}
    {{- if eq $p.effect "key" }}{{ $_ := set (get $keys $name) $param (toString ($p.default | default "")) }}{{ end }}
    {{- if eq $p.effect "expiry" }}{{ $_ := set $expiries $name (append (get $expiries $name) $param) }}{{ end }}
    {{- if eq $p.effect "store" }}{{ $stores = append $stores (printf "r.is.engine == %q && %q in r.is.params" $name $param) }}{{ end }}
    {{- if $p.pattern }}{{ $_ := set $patterns (printf "%s.%s" $name $param) $p.pattern }}
    {{- else }}{{ $_ := set $numbers (printf "%s.%s" $name $param) (list (int $p.min) (int $p.max)) }}{{ end }}
  {{- end }}
  {{- range concat $e.standsFor (list $name) }}{{ $_ := set $nearest . $name }}{{ end }}
  {{- if not (hasKey $nearest $e.kind) }}{{ $_ := set $nearest $e.kind $name }}{{ end }}
{{- end }}
{{- $grantSizes := dict }}
{{- range $name, $statements := .Values.constants.environments.grants }}
  {{- /* As a role's policy has them, with an Effect and a project's name of the greatest length. */ -}}
  {{- $_ := set $grantSizes $name (toJson $statements | replace "{project}" (repeat 40 "x") | len | add (mul 20 (len $statements))) }}
{{- end }}
variables:
  - {name: teams, expression: {{ toJson $teams | quote }}}
  - {name: engines, expression: {{ toJson $engines | quote }}}
  - {name: numbers, expression: {{ toJson $numbers | quote }}}
  - {name: patterns, expression: {{ toJson $patterns | quote }}}
  - {name: keyParams, expression: {{ toJson $keys | quote }}}
  - {name: expiryParams, expression: {{ toJson $expiries | quote }}}
  - {name: growingParams, expression: {{ toJson $growing | quote }}}
  - {name: onlyAccess, expression: {{ toJson $onlyAccess | quote }}}
  - {name: fixedKeys, expression: {{ toJson $fixedKeys | quote }}}
  - {name: nearest, expression: {{ toJson $nearest | quote }}}
  - {name: region, expression: {{ toJson .Values.constants.region | quote }}}
  - {name: denied, expression: {{ include "platform.deniedActions" . | trim | replace "\n" " " | printf " %s " | toJson | quote }}}
  - {name: stranger, expression: '!(object.spec.team in variables.teams)'}
  - {name: team, expression: 'variables.teams[object.spec.team]'}
  - {name: locations, expression: 'has(object.spec.residency) ? object.spec.residency.allowedLocations : ["*"]'}
  # Joining and splitting flattens a list; flatten itself needs Kubernetes 1.35.
  - name: resources
    expression: |-
      object.spec.services.map(s, object.spec.services[s].resources.map(r, s + "/" + r).join(",")).join(",").split(",").filter(x, x != "").map(x, x.split("/")).map(x,
        {"name": dyn(x[1]), "at": dyn("spec.services." + x[0] + ".resources." + x[1]), "is": dyn(object.spec.services[x[0]].resources[x[1]])})
  - {name: offered, expression: 'variables.resources.filter(r, r.is.engine in variables.engines)'}
  # A param that adds a store, such as a dead-letter queue, adds to the count.
  - name: count
    expression: |-
      size(variables.resources){{ range $stores }} + size(variables.resources.filter(r, {{ . }})){{ end }}
  # The resources that exist already, under whichever service, with their params as they are and were.
  - name: kept
    expression: |-
      request.operation == "CREATE" ? [] : variables.offered.map(r,
        dyn(oldObject.spec).services.map(s, dyn(oldObject.spec).services[s].resources).filter(had, r.name in had).map(had, had[r.name]).filter(old,
          old.engine == r.is.engine && (old.class == "fifo") == (r.is.class == "fifo")
        ).map(old, {"at": r.at, "engine": dyn(old.engine), "is": dyn(r.is.params), "was": dyn(old.params)})
      ).filter(found, size(found) > 0).map(found, found[0])
{{- $faults := include "platform.faults.environment" . | fromYaml }}
{{- range $name, $expression := $faults }}
  - {name: {{ $name }}, expression: {{ toJson $expression }}}
{{- end }}
validations:
  - expression: '!variables.stranger'
    messageExpression: '"spec.team: this cluster does not serve team " + object.spec.team + "; add it to the cluster in platform.yaml"'
  - expression: object.spec.stage in {{ toJson .Values.stages }}
    message: {{ printf "spec.stage: this cluster holds only the stages %s" (join ", " .Values.stages) | quote }}
  - expression: variables.stranger || object.spec.stage in variables.team.stages.split(",")
    messageExpression: '"spec.stage: the team''s envelope allows only [" + variables.team.stages + "]"'
  - expression: variables.stranger || object.spec.tier in variables.team.tiers.split(",")
    messageExpression: '"spec.tier: the team''s envelope allows only [" + variables.team.tiers + "]"'
  {{- range list "cpu" "memory" "pods" "storage" }}
  - expression: |-
      variables.stranger || !object.spec.?quota.?{{ . }}.hasValue() || !({{ toJson . }} in variables.team) ||
      quantity(string(object.spec.quota.{{ . }})).compareTo(quantity(variables.team.{{ . }})) <= 0
    messageExpression: '"spec.quota.{{ . }}: the team''s cap is " + variables.team.{{ . }}'
  {{- end }}
  - expression: |-
      variables.stranger || "*" in variables.team.locations.split(",") ||
      (variables.locations + [variables.region]).all(l, l == "*" || l in variables.team.locations.split(","))
    messageExpression: '"spec.residency: the team''s data may lie only in [" + variables.team.locations + "], and this cluster builds in " + variables.region'
  - expression: '"*" in variables.locations || variables.region in variables.locations'
    messageExpression: '"spec.residency: this cluster builds in " + variables.region + ", which is not among allowedLocations"'
  - expression: object.spec.tier == "standard" || !("*" in variables.locations)
    message: "spec.residency: a regulated tier must name its regions in allowedLocations"
  - expression: variables.stranger || variables.count <= int(variables.team.maxResources)
    messageExpression: '"spec.services: " + string(variables.count) + " resources" + (variables.count > size(variables.resources) ? " with the dead-letter queues" : "") + ", and the team''s envelope allows " + variables.team.maxResources'
  # What derived access leaves of IAM's 10,240 characters, even if all services share a role.
  - expression: |-
      (object.spec.services.map(s, (object.spec.services[s].?permissions.?aws.?policyStatements.orValue([]).map(st,
        130 + size((st.actions + st.resources).map(x, string(x)).join("', '"))) + [0]).sum()) + [0]).sum()
      {{- range $name, $size := $grantSizes }} +
      (object.spec.services.exists(s, {{ toJson $name }} in object.spec.services[s].?grants.orValue([])) ? {{ $size }} : 0)
      {{- end }} <= 4000
    message: "spec.services: the raw policyStatements {{ if $grantSizes }}and the grants {{ end }}have more than 4,000 characters, and would not fit a role's policy"
  {{- /* A map has no order, so the least of several messages keeps the answer stable. */ -}}
  {{- range $name, $_ := $faults }}
  - expression: variables.stranger || size(variables.{{ $name }}) == 0
    messageExpression: variables.{{ $name }}.min()
  {{- end }}
{{- end }}

{{/* Rules about many things at once. Each gives a message for each thing at fault. */}}
{{- define "platform.faults.environment" }}
foreignDomains: |-
  object.spec.?domains.orValue([]).filter(d, !variables.team.domains.split(",").exists(own, own != "" && (d == own || d.endsWith("." + own)))).map(d,
    "spec.domains: " + string(d) + " is not within the team's domains [" + variables.team.domains + "]")
# No team is named as another plus a dash and more, so a name's start says whose it is.
unknownCallers: |-
  object.spec.?allowFrom.orValue([]).map(c, string(c)).filter(c,
    !c.matches({{ join "|" .Values.stages | printf "-.+-(%s)$" | toJson }}) || !variables.teams.exists(t, c.startsWith(t + "-"))
  ).map(c, "spec.allowFrom: " + c + " can't be an environment on this cluster; give <team>-<product>-<stage>, of a team and a stage that it holds")
wrongGrants: |-
  object.spec.services.map(s, object.spec.services[s].?grants.orValue([]).map(g, string(g)).filter(g, !(g in variables.team[?"grants"].orValue("").split(","))).map(g,
    "spec.services." + string(s) + ".grants: the team's envelope allows only [" + variables.team[?"grants"].orValue("") + "]; ask the platform team to allow " + g)
  ).filter(all, size(all) > 0).map(all, all.min())
{{- $caches := .Files.Get "caches.yaml" | fromYaml }}
beyondCatalog: |-
  variables.resources.filter(r, !(r.is.engine in variables.engines)).map(r,
    string(r.at) + ".engine: the catalog has no " + string(r.is.engine) + "; " + (
      string(r.is.engine).lowerAscii() in ["{{ join `", "` $caches.names }}"] || string(r.is.kind).lowerAscii() == "cache" ?
      {{ quote $caches.why }} : (
      [string(r.is.engine).lowerAscii(), string(r.is.kind).lowerAscii()].filter(k, k in variables.nearest).map(k,
        "the nearest fit is " + variables.nearest[k] + " (kind " + variables.engines[variables.nearest[k]].kind + ")") +
      [{{ include "platform.catalog" . | fromJson | keys | sortAlpha | join ", " | printf "use one of %s" | toJson }}])[0]) + ", or ask the platform team to add it")
wrongKind: |-
  variables.offered.filter(r, r.is.kind != variables.engines[r.is.engine].kind).map(r,
    string(r.at) + ".kind: " + string(r.is.engine) + " is of kind " + variables.engines[r.is.engine].kind)
wrongClass: |-
  variables.offered.filter(r, !(r.is.class in variables.engines[r.is.engine].classes.split(","))).map(r,
    string(r.at) + ".class: " + string(r.is.engine) + " has the classes [" + variables.engines[r.is.engine].classes + "]")
wrongParams: |-
  variables.offered.map(r, r.is.params.map(p, {"key": string(r.is.engine) + "." + string(p), "name": string(p), "value": string(r.is.params[p])}).map(p,
    p.key in variables.numbers ? (
      p.value.matches("^[1-9][0-9]{0,8}$") && int(p.value) >= variables.numbers[p.key][0] && int(p.value) <= variables.numbers[p.key][1] ? "" :
      "." + p.name + ": give a whole number from " + string(variables.numbers[p.key][0]) + " to " + string(variables.numbers[p.key][1])) :
    p.key in variables.patterns ? (p.value.matches(variables.patterns[p.key]) ? "" : "." + p.name + ": must match " + variables.patterns[p.key]) :
    variables.engines[r.is.engine].params == "" ? ": " + string(r.is.engine) + " takes no params" :
    ": " + string(r.is.engine) + " takes only the params [" + variables.engines[r.is.engine].params + "]"
  ).filter(m, m != "").map(m, string(r.at) + ".params" + m)).filter(all, size(all) > 0).map(all, all.min())
wrongEngine: |-
  variables.offered.filter(r, !(r.is.engine in variables.team.engines.split(","))).map(r,
    {{- if not .Values.constants.environments.databases }}
    r.is.engine == "rds" ? string(r.at) + ".engine: this cluster has no network for databases; ask the platform team to set the cluster's databases, and to allow rds" :
    {{- end }}
    string(r.at) + ".engine: the team's envelope allows only [" + variables.team.engines + "]")
wrongAccess: |-
  variables.offered.filter(r, r.is.engine in variables.onlyAccess && r.is.access != variables.onlyAccess[r.is.engine]).map(r,
    string(r.at) + ".access: " + string(r.is.engine) + " has one level of access; write access: " + variables.onlyAccess[r.is.engine])
wrongSharedAccess: |-
  size(variables.resources) > int(variables.team.maxResources) ? [] :
  variables.offered.filter(r, r.is.engine in variables.onlyAccess).map(r, object.spec.services.filter(s,
    object.spec.services[s].?uses[?r.name].orValue(variables.onlyAccess[r.is.engine]) != variables.onlyAccess[r.is.engine]
  ).map(s, "spec.services." + string(s) + ".uses: " + string(r.is.engine) + " has one level of access; write " + string(r.name) + ": " + variables.onlyAccess[r.is.engine])
  ).filter(all, size(all) > 0).map(all, all.min())
tooShared: |-
  variables.resources.filter(r, variables.team.isolationFloor == "dedicated" && r.is.isolation != "dedicated").map(r,
    string(r.at) + ".isolation: the team's floor is dedicated; write isolation: dedicated")
repeated: |-
  size(variables.resources) > int(variables.team.maxResources) ? [] :
  variables.resources.filter(r, !variables.resources.exists_one(other, other.name == r.name)).map(r,
    string(r.at) + ": another service has a resource of this name, and they would be one in AWS; rename one")
wrongUses: |-
  size(variables.resources) > int(variables.team.maxResources) ? [] :
  object.spec.services.map(s, object.spec.services[s].?uses.orValue({}).map(u, string(u)).map(u,
    u in object.spec.services[s].resources ? u + " is the service's own; set its access there" :
    variables.resources.exists(r, r.name == u) ? "" : "no other service of this environment has a resource " + u
  ).filter(m, m != "").map(m, "spec.services." + string(s) + ".uses: " + m)).filter(all, size(all) > 0).map(all, all.min())
wrongSubscriptions: |-
  size(variables.resources) > int(variables.team.maxResources) ? [] :
  variables.resources.map(r, r.is.?subscribesTo.orValue([]).map(t, string(t)).map(t,
    r.is.engine != "sqs" ? "only a queue (engine sqs) can subscribe" :
    !variables.resources.exists(o, o.name == t && o.is.engine == "sns") ? "this environment has no topic (engine sns) " + t :
    r.is.class == "fifo" && variables.resources.exists(o, o.name == t && o.is.class != "fifo") ? "a fifo queue takes only fifo topics, and " + t + " is a standard topic" : ""
  ).filter(m, m != "").map(m, string(r.at) + ".subscribesTo: " + m)).filter(all, size(all) > 0).map(all, all.min())
sameKeys: |-
  variables.offered.filter(r, has(r.is.params.rangeKey) && r.is.params.rangeKey == r.is.params.?hashKey.orValue("id")).map(r,
    string(r.at) + ".params.rangeKey: must differ from hashKey, which is id unless set")
changedKeys: |-
  variables.kept.map(r, variables.keyParams[r.engine].filter(p,
    r.is[?p].orValue(variables.keyParams[r.engine][p]) != r.was[?p].orValue(variables.keyParams[r.engine][p])
  ).map(p, string(r.at) + ".params." + string(p) + ": AWS can't change this once the resource exists; add a resource of another name, copy the data, then remove this one")
  ).filter(all, size(all) > 0).map(all, all.min())
# What is no number is wrongParams' to refuse.
shrunk: |-
  variables.kept.map(r, variables.growingParams[r.engine].map(p, [string(p),
    p in r.is ? string(r.is[p]) : variables.growingParams[r.engine][p], p in r.was ? string(r.was[p]) : variables.growingParams[r.engine][p]]
  ).filter(x, x[1].matches("^[0-9]{1,9}$") && x[2].matches("^[0-9]{1,9}$") && int(x[1]) < int(x[2])).map(x,
    string(r.at) + ".params." + x[0] + ": AWS can't lower this once the resource exists; give " + x[2] + " or more")
  ).filter(all, size(all) > 0).map(all, all.min())
changedTier: |-
  variables.kept.filter(r, r.engine in variables.fixedKeys && (object.spec.tier == "standard") != (dyn(oldObject.spec).tier == "standard")).map(r,
    "spec.tier: AWS can't change the key of " + string(r.at) + "; add a resource of another name in place of it, and have an admin copy the data")
movedExpiry: |-
  variables.kept.map(r, variables.expiryParams[r.engine].filter(p, p in r.is && p in r.was && r.is[p] != r.was[p]).map(p,
    string(r.at) + ".params." + string(p) + ": AWS can't change this in one step; remove it, wait up to an hour for expiry to turn off, then set the new one")
  ).filter(all, size(all) > 0).map(all, all.min())
# The host may be left out. Offline, the registry's account may be unknown.
foreignImages: |-
  object.spec.services.filter(s, has(object.spec.services[s].image)).map(s, [string(s), string(object.spec.services[s].image),
    "team-" + string(object.spec.team) + "/" + string(object.spec.product) + "-" + string(s)]
  ).filter(x, !x[1].matches({{ regexQuoteMeta .Values.constants.environments.registry | replace "unknown-acct" "[0-9]{12}" | printf "^(%s/)?" | toJson }} + x[2] + "([:@]|$)")
  ).map(x, "spec.services." + x[0] + ".image: must be in the service's own repository, " + x[2])
# An action is taken as the pattern that it is, in lower case, and refused if it
# could match anything denied.
deniedActions: |-
  object.spec.services.map(s, object.spec.services[s].?permissions.?aws.?policyStatements.orValue([]).filter(st, st.effect == "Allow").map(st,
    st.actions.map(a, string(a).lowerAscii()).filter(a,
      !a.matches("^[a-z0-9-]+:[a-z0-9*?]+$") ||
      a.split(":")[0] in ["iam", "sts", "sso", "identitystore", "organizations", "account", "kms", "eks", "eks-auth", "ec2", "ecr", "cloudtrail", "ram"] ||
      a.startsWith("s3:putbucket") || a.startsWith("s3:deletebucket") ||
      (a.contains("*") || a.contains("?") ?
        variables.denied.matches(" " + a.replace("?", "[^ ]").replace("*", "[^ ]*") + " ") : variables.denied.contains(" " + a + " "))
    ).join(" ")).join(" ").trim().split(" ").filter(a, a != "").map(a,
      "spec.services." + string(s) + ".permissions.aws.policyStatements: " + a + " could change who has access, or destroy a store; name the data actions that the service needs")
  ).filter(all, size(all) > 0).map(all, all.min())
{{- end }}

{{/* What raw statements may never allow, in the services that they may name. */}}
{{- define "platform.deniedActions" }}
s3:createbucket s3:deletebucket s3:deletebucketpolicy s3:putbucketpolicy s3:putbucketacl s3:putobjectacl s3:putobjectversionacl
s3:putbucketversioning s3:putbucketpublicaccessblock s3:putaccountpublicaccessblock s3:putencryptionconfiguration
s3:putlifecycleconfiguration s3:putreplicationconfiguration s3:putinventoryconfiguration s3:deleteobjectversion
s3:bypassgovernanceretention s3:createaccesspoint
sqs:createqueue sqs:deletequeue sqs:purgequeue sqs:addpermission sqs:setqueueattributes
sns:createtopic sns:deletetopic sns:addpermission sns:settopicattributes sns:subscribe
dynamodb:createtable dynamodb:deletetable dynamodb:updatetable dynamodb:putresourcepolicy dynamodb:deleteresourcepolicy
dynamodb:updatecontinuousbackups dynamodb:exporttabletopointintime
{{- end }}
