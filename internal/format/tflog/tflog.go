// Package tflog reads the HTTP traffic out of Terraform's debug logs.
//
// It takes a log in TF_LOG's JSON or text form, and gives a contract for each endpoint and status. Lines are first
// joined into entries (entries.go). An entry describes a request or a response by its fields (structured.go), or is
// part of a whole HTTP message that a provider printed (dump.go). Responses are then paired with requests
// (pairing.go).
//
// It assumes that calls overlap and that entries get lost. It never guesses which request a response answers, and
// counts those that it cannot pair.
package tflog

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic"
)

// Format is a Terraform or OpenTofu log.
var Format = document.Format{Name: "terraform-log", Matches: matches, Read: read}

// ErrNoTraffic says that a log has nothing to inspect.
var ErrNoTraffic = errors.New("this Terraform log holds no HTTP response; " +
	"log with TF_LOG=JSON, and a provider that logs its HTTP calls")

var anyEntry = lazy.Regexp(`(?m)^(?:` + colourCode().String() + `)*` +
	`(?:` + entryStart + `|\{"@(?:caller|level|message)":|---\[ REQUEST \]---)`)

var afterCarriageReturn = lazy.Regexp(`\r(?:` + entryStart + `|\{"@)`)

func matches(outline *document.Outline) bool {
	if outline.JSON {
		return outline.Has("@level", "@message")
	}
	return anyEntry().Match(outline.Head)
}

type reader struct {
	calls *calls
	// dumps has a reader for each source.
	dumps map[string]*dumpReader
}

func read(doc *document.Document) ([]*schema.Set, error) {
	r := &reader{
		calls: &calls{recorder: doc.NewRecorder(), pending: map[string]pendingCall{}},
		dumps: map[string]*dumpReader{},
	}
	entries := &splitter{use: r.entry, pieces: map[string][]string{}}
	scanner := bufio.NewScanner(doc)
	scanner.Buffer(nil, int(traffic.MaxBody))
	line := 0
	for scanner.Scan() {
		line++
		if line == 1 && afterCarriageReturn().Match(scanner.Bytes()) {
			return nil, errors.New("the log's lines end in a carriage return alone; save it with LF or CRLF line ends")
		}
		if err := entries.line(undoCopying(scanner.Text())); err != nil {
			return nil, &stream.LineError{Line: line, Err: err}
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		err := fmt.Errorf("the line is longer than the limit of %s", traffic.MaxBody)
		return nil, &stream.LineError{Line: line + 1, Err: err}
	}
	if err := errors.Join(document.ExplainRead(scanner.Err()), entries.end(), r.end()); err != nil {
		return nil, &stream.LineError{Line: line, Err: err}
	}
	return r.contracts(doc, entries.broken)
}

// contracts returns what was recorded, and says what the log left out. broken counts the entries that were not whole.
func (r *reader) contracts(doc *document.Document, broken int) ([]*schema.Set, error) {
	set := r.calls.recorder.Set()
	if r.calls.unpaired > 0 {
		const unpaired = "responses that the log does not pair with a request (log with -parallelism=1)"
		contract := &schema.Contract{ID: schema.ID{Subject: unpaired}}
		contract.Count(doc.Context(), 0, schema.UnrecordedBody)
		set.Add(contract)
	}
	if len(set.Contracts) == 0 {
		return nil, ErrNoTraffic
	}
	lost := max(r.calls.unanswered+len(r.calls.pending), broken)
	set.LacksAnswers = lost+r.calls.unpaired > 0
	if lost > 0 {
		const note = "%s: calls whose response is not in the log, or not whole, are not inspected (%d)"
		set.Notes = append(set.Notes, fmt.Sprintf(note, doc.Name(), lost))
	}
	return []*schema.Set{set}, nil
}

func (r *reader) entry(e entry) error {
	pairs := e.fields
	if pairs == nil && httpTitle().MatchString(e.lines[0]) {
		var err error
		pairs, err = parseText(e.lines)
		if err != nil {
			return err
		}
	}
	for _, l := range loggers {
		if pairs[l.method] != "" || pairs[l.status] != "" {
			return l.add(pairs, r.calls)
		}
	}
	if r.dumps[e.source] == nil {
		r.dumps[e.source] = &dumpReader{calls: r.calls, inOrder: sequence{calls: r.calls}}
	}
	return r.dumps[e.source].entry(e)
}

func (r *reader) end() error {
	for _, source := range slices.Sorted(maps.Keys(r.dumps)) {
		if err := r.dumps[source].end(); err != nil {
			return err
		}
	}
	return nil
}
