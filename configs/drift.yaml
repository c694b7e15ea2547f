# The newest 3.x release of a provider, fetched by the terraform or tofu on PATH.
snapshots: ../snapshots

probes:
  - name: random
    terraform: {source: hashicorp/random, version: "~> 3.0"}

slack:
  webhook_url: ${SLACK_WEBHOOK_URL}
