# Two accounts outside any organization, with a cluster in each.
version: 1
prefix: acme
region: us-east-1

state: {account: home}

accounts:
  home: {id: "012345678901", profile: home}
  prod: {id: "210987654321", profile: prod}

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
