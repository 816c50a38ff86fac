terraform {
  required_version = ">= 1.10"

  required_providers {
    aws = {
      # The full name makes OpenTofu use the same provider, and the same state.
      source  = "registry.terraform.io/hashicorp/aws"
      version = "6.46.0"
    }
  }
}
