package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/support/phrase"
)

// mostResults is as many as code scanning shows; it refuses five times that.
const mostResults = 5000

var sarifLevels = map[finding.Severity]string{
	finding.Breaking: "error",
	finding.Warning:  "warning",
	finding.Info:     "note",
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifLevel struct {
	Level string `json:"level"`
}

type sarifRule struct {
	ID       finding.RuleID `json:"id"`
	Short    sarifText      `json:"shortDescription"`
	Full     sarifText      `json:"fullDescription"`
	Help     sarifText      `json:"help"`
	Defaults sarifLevel     `json:"defaultConfiguration"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region map[string]int `json:"region"`
	} `json:"physicalLocation"`
}

type sarifMessage struct {
	sarifLevel
	Message sarifText `json:"message"`
}

type sarifResult struct {
	RuleID finding.RuleID `json:"ruleId"`
	sarifMessage
	Locations    []sarifLocation   `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifInvocation struct {
	Successful    bool           `json:"executionSuccessful"`
	Notifications []sarifMessage `json:"toolExecutionNotifications,omitempty"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

func newSARIFMessage(level, text string) sarifMessage {
	// SARIF reads [text](target) as a link.
	text = strings.ReplaceAll(Printable(text), "](", `]\(`)
	return sarifMessage{sarifLevel: sarifLevel{Level: level}, Message: sarifText{Text: text}}
}

func writeSARIF(w io.Writer, r *Report, options Options) error {
	var run sarifRun
	run.Tool.Driver.Name = "drift"
	run.Tool.Driver.Rules = sarifRules()
	for _, f := range marked(r, options) {
		run.Results = append(run.Results, sarifResults(f)...)
	}
	invocation := sarifInvocation{Successful: len(r.Errors) == 0}
	for _, err := range r.Errors {
		invocation.Notifications = append(invocation.Notifications, newSARIFMessage("error", err.String()))
	}
	if more := len(run.Results) - mostResults; more > 0 {
		run.Results = run.Results[:mostResults]
		text := phrase.Plural(more, "result") + " did not fit; the JSON report lists them"
		invocation.Notifications = append(invocation.Notifications, newSARIFMessage("warning", text))
	}
	run.Invocations = []sarifInvocation{invocation}
	return WriteIndented(w, sarifLog{
		Schema:  "https://json.schemastore.org/sarif-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{run},
	})
}

func sarifRules() (all []sarifRule) {
	for _, rule := range rules.All() {
		all = append(all, sarifRule{
			ID:       rule.ID,
			Short:    sarifText{Text: rule.Summary},
			Full:     sarifText{Text: rule.Summary},
			Help:     sarifText{Text: cmp.Or(rule.Advice, "Nothing needs doing") + "."},
			Defaults: sarifLevel{Level: sarifLevels[rule.Severity]},
		})
	}
	return all
}

// sarifResults has one result for each location, since code scanning shows only a result's first.
func sarifResults(f *finding.Finding) (results []sarifResult) {
	for i, at := range f.Locations {
		var location sarifLocation
		location.Physical.Artifact.URI = (&url.URL{Path: at.File}).String()
		location.Physical.Region = map[string]int{
			"startLine": at.Line, "endLine": at.Line, "startColumn": 1, "endColumn": 2,
		}
		results = append(results, sarifResult{
			RuleID:       f.Rule,
			sarifMessage: newSARIFMessage(sarifLevels[f.Severity], locatedMessage(f, at)),
			Locations:    []sarifLocation{location},
			// The only fingerprint that GitHub heeds; ours survives lines that move.
			Fingerprints: map[string]string{"primaryLocationLineHash": fmt.Sprintf("%s:%d", f.ID, i+1)},
		})
	}
	return results
}
