# Self-service environments for one team, with their images in a second account.
version: 1
prefix: acme
region: us-east-1

state: {account: platform}
registry: {account: platform}

accounts:
  platform: {id: "012345678901", profile: platform}
  preprod: {id: "210987654321", profile: preprod}

clusters:
  preprod:
    account: preprod
    eks: preprod
    apis: [environment]
    stages: [dev, test]
    baseDomain: preprod.example.com
    cni: cilium
    policyEngine: kyverno

projects:
  alpha:
    developers: [team-alpha]
    envelope:
      allowedTiers: [standard, pci]
      domains: [shop.example.com]
