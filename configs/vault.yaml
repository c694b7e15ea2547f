# What terraform-provider-vault reads of a new `vault server -dev`. Nobody writes a URL.
#   VAULT_ADDR=... VAULT_TOKEN=... VAULT_PROVIDER=path/to/binary drift check --config configs/vault.yaml
snapshots: ../snapshots

probes:
  - name: vault
    refresh:
      provider: {binary: "${VAULT_PROVIDER}"}   # or {source: hashicorp/vault, version: "~> 5.0"}
      config: {skip_child_token: true}
      endpoints: [VAULT_ADDR]
      import:
        - {type: vault_policy, id: default}
        - {type: vault_auth_backend, id: token}
        - {type: vault_mount, id: cubbyhole}
      data:
        - {type: vault_auth_backends}

slack:
  webhook_url: ${SLACK_WEBHOOK_URL}
