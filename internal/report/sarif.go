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

var sarifLevels = map[finding.Severity]string{finding.Breaking: "error", finding.Warning: "warning", finding.Info: "note"}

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

func message(level, text string) sarifMessage {
	// SARIF reads [text](target) as a link.
	return sarifMessage{sarifLevel{level}, sarifText{strings.ReplaceAll(Printable(text), "](", `]\(`)}}
}

func writeSARIF(w io.Writer, r *Report, options Options) error {
	var run sarifRun
	run.Tool.Driver.Name = "drift"
	for _, rule := range rules.All() {
		summary := sarifText{rule.Summary}
		help := sarifText{cmp.Or(rule.Advice, "Nothing needs doing") + "."}
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{rule.ID, summary, summary, help, sarifLevel{sarifLevels[rule.Severity]}})
	}
	invocation := sarifInvocation{Successful: len(r.Errors) == 0}
	for _, err := range r.Errors {
		invocation.Notifications = append(invocation.Notifications, message("error", err.String()))
	}
	for _, f := range r.Findings {
		for i, at := range f.Locations {
			if f.Severity > finding.Info || options.All {
				run.Results = append(run.Results, newResult(f, at, i))
			}
		}
	}
	if more := len(run.Results) - mostResults; more > 0 {
		run.Results = run.Results[:mostResults]
		invocation.Notifications = append(invocation.Notifications, message("warning", phrase.Plural(more, "result")+" did not fit; the JSON report lists them"))
	}
	run.Invocations = []sarifInvocation{invocation}
	return WriteIndented(w, struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func newResult(f *finding.Finding, at finding.Location, index int) sarifResult {
	var location sarifLocation
	location.Physical.Artifact.URI = (&url.URL{Path: at.File}).String()
	location.Physical.Region = map[string]int{"startLine": at.Line, "endLine": at.Line, "startColumn": 1, "endColumn": 2}
	return sarifResult{
		RuleID: f.Rule, sarifMessage: message(sarifLevels[f.Severity], locatedMessage(f, at)), Locations: []sarifLocation{location},
		// The only fingerprint that GitHub heeds; ours survives lines that move.
		Fingerprints: map[string]string{"primaryLocationLineHash": fmt.Sprintf("%s:%d", f.ID, index+1)},
	}
}
