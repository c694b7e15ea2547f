# A Gitea server, as its Terraform provider reads it.
#   GITEA_TOKEN=... drift check --config configs/gitea.yaml
snapshots: ../snapshots
rate_limit: 200

x-gitea: &gitea
  headers:
    Authorization: token ${GITEA_TOKEN}

probes:
  - name: gitea-repositories
    http:
      <<: *gitea
      url: ${GITEA_URL:-http://127.0.0.1:3000}/api/v1/user/repos?limit=20
      paginate: {link: true}
      then:
        - each: $[*]
          with: {owner: $.owner.login, repo: $.name}
          url: /api/v1/repos/{owner}/{repo}
          then:
            - {each: $, url: "/api/v1/repos/{owner}/{repo}/labels"}
            - {each: $, url: "/api/v1/repos/{owner}/{repo}/milestones"}
            - {each: $, url: "/api/v1/repos/{owner}/{repo}/releases"}
            - {each: $, url: "/api/v1/repos/{owner}/{repo}/branches"}
            - {each: $, url: "/api/v1/repos/{owner}/{repo}/collaborators"}
            - each: $
              url: /api/v1/repos/{owner}/{repo}/issues?state=all&limit=2
              paginate: {link: true}
              then:
                - {each: "$[*]", url: "/api/v1/repos/{owner}/{repo}/issues/{number}", limit: 10}

  - name: gitea-users
    http:
      <<: *gitea
      url: ${GITEA_URL:-http://127.0.0.1:3000}/api/v1/admin/users?limit=1
      paginate: {page: page}
      then:
        - {each: "$[*]", url: "/api/v1/users/{login}"}

  # A provider tells a deleted resource by this answer.
  - name: gitea-missing
    http:
      <<: *gitea
      url: ${GITEA_URL:-http://127.0.0.1:3000}/api/v1/repositories/999999999
      expect: [404]

slack:
  webhook_url: ${SLACK_WEBHOOK_URL}
