package scaffold

import (
	"maps"
	"testing"
)

// testedProvider is a repository with one acceptance test, and some more files.
func testedProvider(more ...files) files {
	all := files{
		"go.mod": "module example.test/terraform-provider-acme\n" +
			"require github.com/hashicorp/terraform-plugin-go v0.31.0\n",
		"main.go":       "package main\n\nfunc main() {}\n",
		"vm/vm_test.go": "package vm\n\nfunc TestAccVM(t *testing.T) { resource.Test(t, resource.TestCase{}) }\n",
		"docs/index.md": "Set ACME_URL and ACME_TOKEN.",
	}
	for _, each := range more {
		maps.Copy(all, each)
	}
	return all
}

func testJob(text string) files { return files{workflows + "/test.yml": "jobs:\n  a:\n" + text} }

func testStep(env, run string) files {
	return testJob("    env: {TF_ACC: 1, " + env + "}\n    steps:\n    - run: " + run)
}

const token = `ACME_TOKEN: "${{ secrets.ACME_TOKEN }}"`

func TestTestsOnCassettes(t *testing.T) {
	tape := files{"vm/fixtures/a.yaml": "interactions:\n- request: {method: GET, url: 'https://api.test/vms'}\n" +
		"  response: {code: 200, body: '[1]'}\n"}
	check(t, map[string]expectation{
		"nothing says how they run": {
			files: testedProvider(tape),
			says:  []string{"Run `drift prove` to see", "only when you record those again"},
			config: []string{
				`command: [go, test, -count=1, -timeout=0, ./...]`, `env: {TF_ACC: "1"}`, `provider: {build: "."}`,
				`cassettes: ["**/fixtures/*.yaml"]`,
			},
			schedule: []string{"setup-terraform"},
			absent:   []string{"on_demand"},
		},
		"the makefile has both switches": {
			files: testedProvider(tape, files{"Makefile": "PKG ?= ./vm/...\r\n" +
				"record:\r\n\tTF_ACC=1 VCR_MODE=record go test\r\n" +
				"replay:\r\n\tTF_ACC=1 VCR_MODE=replay \\\r\n\tgo test $(PKG) -tags acc -timeout 5m $(ARGS) | tee log\r\n"}),
			config: []string{`-timeout=0, -tags=acc, ./vm/...]`, "VCR_MODE: replay"},
		},
		"a flag": {
			files:  testedProvider(tape, testStep("A: b", "go test -record=false ./vm -run ${{ matrix.part }}")),
			config: []string{`-timeout=0, ./vm, -record=false]`},
		},
		"the workflow only records": {
			files:  testedProvider(tape, testStep(token+", UPDATE_CASSETTES: true", "go test ./...")),
			says:   []string{"record their cassettes again"},
			absent: []string{"UPDATE_CASSETTES", "on_demand"},
		},
		"a made-up key": {
			files:  testedProvider(tape, testStep("ACME_TOKEN: fake, TF_LOG: debug", "go test ./...")),
			config: []string{"ACME_TOKEN: fake"},
			absent: []string{"TF_LOG"},
		},
		"a main package below the top": {
			files: testedProvider(tape, files{
				"main.go":          "package acme\n",
				"cmd/docs/main.go": "package main\n\nfunc main() {}\n",
				"cmd/acme/main.go": "package main\n\nfunc main() { tf6server.Serve(name, New) }\n",
			}),
			config: []string{"provider: {build: cmd/acme}\n      cassettes"},
		},
	})
}

func TestTestsOnAServerOfTheirOwn(t *testing.T) {
	const tests = "    - {run: TF_ACC=1 go test ./..., env: {"
	check(t, map[string]expectation{
		"a service": {
			files: testedProvider(testJob("    strategy: {matrix: {v: ['2.1', '2.0']}}\n" +
				"    services: {api: {image: 'server:${{ matrix.v }}', ports: ['80:80']}}\n    steps:\n" +
				tests + "ACME_URL: 'http://localhost', ACME_TOKEN: root, LICENSE: '${{ secrets.LICENSE }}'}}")),
			says:     []string{"Sees upstream, every six hours:\n  acceptance"},
			config:   []string{`ACME_TOKEN: root, ACME_URL: "http://localhost"`},
			schedule: []string{"    services: {api: {image: 'server:2.1'", "secrets.LICENSE", "setup-terraform"},
			absent:   []string{"on_demand"},
		},
		"a script, at the default address": {
			files: testedProvider(files{"up.sh": "acme agent -dev &\n"},
				testJob("    steps:\n    - uses: actions/checkout@v1\n    - run: ./up.sh\n"+tests+"}}\n    - run: ./down.sh")),
			config:   []string{`ACME_URL: ""`},
			schedule: []string{"\n      - run: ./up.sh\n"},
			absent:   []string{"on_demand", "checkout@v1", "down.sh"},
		},
		"a matrix of entries, and a step that cannot be copied": {
			files: testedProvider(testJob("    strategy: {matrix: {include: [{v: '3'}, {v: '2', more: x}]}}\n    steps:\n" +
				"    - run: docker run acme:${{ matrix.v }}${{ matrix.more }}\n    - run: seed ${{ needs.b.outputs.c }}\n" +
				tests + "}}")),
			says:     []string{"Copy what is at .github/workflows/test.yml:6"},
			schedule: []string{"run: docker run acme:3\n"},
		},
		"an address that only the job knows": {
			files: testedProvider(testJob("    steps:\n    - run: docker run -d acme; echo ACME_URL=$(where) >>$GITHUB_ENV\n" +
				tests + "}}")),
			config:   []string{"on_demand: true"},
			schedule: []string{"probes: acceptance"},
		},
		"a database beside the real API": {
			files: testedProvider(testJob("    services: {db: {image: db}}\n    steps:\n" +
				tests + token + ", DB_HOST: localhost}}")),
			config: []string{"on_demand: true"},
			absent: []string{"services"},
			waits:  "ACME_TOKEN",
		},
	})
}

func TestTestsOnTheRealAPI(t *testing.T) {
	check(t, map[string]expectation{
		"with credentials": {
			files:  testedProvider(testStep(token+", ACME_USER: a@b-canary", "go test ./...")),
			says:   []string{"drift prove acceptance --save recordings"},
			config: []string{"on_demand: true", `command: [go, test, ./...]`, "needs: [ACME_TOKEN]"},
		},
		"no workflow": {files: testedProvider(), config: []string{"on_demand: true\n    needs: [ACME_TOKEN]"}},
		"a sweeper":   {files: testStep(token, "go test -sweep=all"), absent: []string{"traffic:"}},
		"a variable of the step": {
			files:  testStep("KEY: key-canary", "A=${{ env.KEY }} go test"),
			config: []string{"A=$${KEY} go test"},
		},
		"an expression": {
			files: testStep(token, "go test ${{ inputs.package }}"),
			says:  []string{"whose command only GitHub can work out"},
		},
	})
}
