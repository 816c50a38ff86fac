# Two clusters whose Argo CD takes the claims under gitops/, and the teams that review them.
version: 1
prefix: acme
region: us-east-1

state: {account: prod}
registry: {account: prod}

accounts:
  preprod: {id: "210987654321", profile: preprod}
  prod: {id: "012345678901", profile: prod}

clusters:
  preprod:
    account: preprod
    eks: preprod
    projects: [alpha]
    apis: [environment]
    stages: [dev, test]
    baseDomain: preprod.example.com
  prod:
    account: prod
    eks: prod
    projects: [alpha, shop]
    apis: [backupstore, environment]
    stages: [prod]
    baseDomain: prod.example.com

projects:
  alpha:
    developers: [team-alpha]
    envelope:
      allowedTiers: [standard, pci]
      domains: [shop.example.com]
  shop: {namespaces: [payments]}

gitops:
  repository: https://github.com/acme/platform.git
  platformOwners: ["@acme/platform"]
  owners:
    alpha: ["@acme/alpha"]
    shop: ["@acme/shop", "@acme/payments"]
