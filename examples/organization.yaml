# An organization: two accounts are vended, guarded and anchored, and one that
# exists is adopted. The pipelines in github/ run as the ci roles.
version: 1
requiredVersion: "~> 0.1"
prefix: acme
region: us-east-1

organization:
  readRole: acme-read

ci:
  account: management
  issuer: https://token.actions.githubusercontent.com
  planSubjects:
    - repo:acme/platform:pull_request
    - repo:acme/platform:ref:refs/heads/main
  applySubjects:
    - repo:acme/platform:environment:platform

accounts:
  management: {id: "123456789012"}
  home: {email: aws+home@example.com, ou: Infrastructure}
  prod: {id: "210987654321", ou: Workloads/Prod, guardrails: true}
  sandbox: {email: aws+sandbox@example.com, ou: Workloads/NonProd, tags: {team: research}}

clusters:
  k3s:
    account: home
    issuer: https://oidc.example.com/k3s
    projects: [gitea, wiki]
  prod:
    account: prod
    eks: prod
    projects: [shop, wiki]

projects:
  gitea: {}
  shop: {namespaces: [payments]}
  wiki: {}
