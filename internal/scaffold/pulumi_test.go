package scaffold

import "testing"

func TestPulumiProjects(t *testing.T) {
	const salted = "encryptionsalt: v1:salt-canary\nconfig:\n  acme:token:\n    secure: secure-canary\n"
	const sdk = "\nrequire github.com/pulumi/pulumi/sdk/v3 v3.125.0\n"
	check(t, map[string]expectation{
		"stacks in Pulumi Cloud": {
			files: files{
				"Pulumi.yaml": "\ufeffname: app\r\nruntime: nodejs\r\n", "pnpm-lock.yaml": "",
				"Pulumi.dev.yaml": "config:\n  app:zone: zone-canary\n", "Pulumi.1.0.yaml": "", "Pulumi.dev.deploy.yaml": "",
			},
			says:   []string{"the stack dev in ./", "secrets PULUMI_ACCESS_TOKEN and"},
			config: []string{"dir: \".\"\n      stack: dev\n", `stack: "1.0"`},
			schedule: []string{
				"setup-node", "pulumi/actions", "npm install --global pnpm && pulumi install",
				"PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}",
			},
			absent: []string{"name: example", "API_TOKEN", "PASSPHRASE", "deploy", "setup-terraform"},
		},
		"a passphrase, in a folder": {
			files: files{
				"infra/Pulumi.yml": "name: app\nruntime: {name: python, options: {toolchain: uv}}\n" +
					"stackConfigDir: stacks\nbackend: {url: 's3://bucket-canary'}\n",
				"infra/stacks/Pulumi.prod.yml": salted,
			},
			config:   []string{"name: infra-prod", "dir: infra\n      stack: prod\n"},
			schedule: []string{"setup-python", "pipx install uv", "${{ secrets.PULUMI_CONFIG_PASSPHRASE }}"},
			absent:   []string{"PULUMI_ACCESS_TOKEN"},
		},
		"a program in Go is no provider": {
			files: files{
				"Pulumi.yaml": "name: app\nruntime: go\n", "Pulumi.dev.yaml": salted, "go.mod": "module a.test/pulumi-app" + sdk,
			},
			config:   []string{"# source: .", "stack: dev"},
			schedule: []string{"go-version-file: go.mod", "${{ vars.PULUMI_BACKEND_URL }}"},
		},
		"a provider's own programs": {
			files: files{
				"provider/go.mod":                   "module a.test/pulumi-acme/provider" + sdk,
				"provider/programs/Pulumi.yaml":     "name: a\nruntime: yaml\n",
				"provider/programs/Pulumi.dev.yaml": "",
			},
			config: []string{"source: provider"},
			absent: []string{"stack:"},
		},
		"no stack": {
			files: files{"Pulumi.yaml": "name: app\nruntime: yaml\n"},
			says:  []string{"has no Pulumi.STACK.yaml"},
		},
		"a stack's file that does not parse": {
			files:  files{"Pulumi.yaml": "name: app\nruntime: yaml\n", "Pulumi.dev.yaml": "config: a-canary\n"},
			says:   []string{"Pulumi.dev.yaml"},
			config: []string{"enabled: false"},
		},
	})
}
