// Package tflog reads the HTTP traffic out of Terraform's debug logs, in
// TF_LOG's JSON and text forms.
package tflog

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
	"github.com/drift/drift/internal/traffic"
)

// Format is a Terraform or OpenTofu log.
var Format = document.Format{Name: "terraform-log", Matches: matches, Read: read}

const entryStart = `\d{4}[-/]\d\d[-/]\d\d[T ][\d:.]+\S* \[(?:TRACE|DEBUG|INFO|WARN|ERROR)\] +`

var (
	anyEntry = regexp.MustCompile(`(?m)^(?:` + entryStart + `|\{"@(?:caller|level|message)":|---\[ REQUEST \]---)`)
	// textPrefix also takes the provider's name, which old CLIs put on every line.
	textPrefix = regexp.MustCompile(`^` + entryStart + `(?:(?:provider|plugin)\.\S+: ?)?`)
)

func matches(outline *document.Outline) bool {
	if outline.JSON {
		return outline.Has("@level", "@message")
	}
	return anyEntry.Match(outline.Head)
}

// fields are the key-value pairs of one log entry.
type fields map[string]string

type reader struct {
	recorder *traffic.Recorder
	// pending holds the requests that await their response, by transaction.
	pending map[string]traffic.Request
	// entry gathers the lines of a text entry about HTTP.
	entry []string
	dumps dumpReader
}

func read(doc *document.Document) ([]*schema.Set, error) {
	recorder := doc.NewRecorder()
	r := &reader{recorder: recorder, pending: map[string]traffic.Request{}, dumps: dumpReader{recorder: recorder}}
	scanner := bufio.NewScanner(doc)
	scanner.Buffer(nil, int(traffic.MaxBody))
	line := 0
	for scanner.Scan() {
		line++
		if err := r.line(scanner.Text()); err != nil {
			return nil, &stream.LineError{Line: line, Err: err}
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return nil, &stream.LineError{Line: line + 1, Err: fmt.Errorf("the line is longer than the limit of %s", traffic.MaxBody)}
	}
	if err := errors.Join(document.ExplainRead(scanner.Err()), r.endEntry(), r.dumps.end()); err != nil {
		return nil, &stream.LineError{Line: line, Err: err}
	}
	set := recorder.Set()
	if r.dumps.unpaired > 0 {
		contract := &schema.Contract{ID: schema.ID{Subject: "responses that the log does not pair with a request (log with -parallelism=1)"}}
		contract.Count(schema.Sample{At: doc.Context()}, schema.UnrecordedBody)
		set.Add(contract)
	}
	if len(set.Contracts) == 0 {
		return nil, errors.New("this Terraform log holds no HTTP response; log with TF_LOG=JSON, and a provider that uses the SDK's logging transport")
	}
	return []*schema.Set{set}, nil
}

func (r *reader) line(line string) error {
	prefix := ""
	if line != "" && line[0] >= '0' && line[0] <= '9' {
		prefix = textPrefix.FindString(line)
	}
	isJSON := strings.HasPrefix(line, `{"`) && strings.Contains(line, `"@level"`)
	if prefix == "" && !isJSON && r.entry != nil {
		r.entry = append(r.entry, line)
		return nil
	}
	if err := r.endEntry(); err != nil {
		return err
	}
	if isJSON {
		return r.jsonEntry(line)
	}
	line = line[len(prefix):]
	for _, message := range []string{"Sending HTTP Request:", "Received HTTP Response:"} {
		if _, pairs, found := strings.Cut(line, message); found && prefix != "" {
			r.entry = []string{pairs}
			return nil
		}
	}
	return r.dumps.line(line)
}

func (r *reader) endEntry() error {
	if r.entry == nil {
		return nil
	}
	entry, err := parseText(r.entry)
	if r.entry = nil; err != nil {
		return err
	}
	return r.add(entry)
}

func (r *reader) jsonEntry(line string) error {
	var raw map[string]jsontext.Value
	if err := stream.Unmarshal([]byte(line), &raw); err != nil {
		return errors.Unwrap(err)
	}
	entry := fields{}
	for key, value := range raw {
		if text, err := jsontext.AppendUnquote(nil, value); value.Kind() == '"' && (err == nil || len(text) > 0) {
			value = text
		}
		entry[key] = string(value)
	}
	if entry["tf_http_trans_id"] != "" {
		return r.add(entry)
	}
	for part := range strings.Lines(entry["@message"]) {
		if err := r.dumps.line(strings.TrimRight(part, "\r\n")); err != nil {
			return err
		}
	}
	return nil
}

// add takes a request or response as the SDK's logging transport writes them.
func (r *reader) add(entry fields) error {
	header := http.Header{}
	for key, value := range entry {
		if traffic.UsesHeader(key) {
			header.Set(key, value)
		}
	}
	id := entry["tf_http_trans_id"]
	if method := entry["tf_http_req_method"]; method != "" {
		r.pending[id] = traffic.Request{Method: method, URL: entry["tf_http_req_uri"], RequestHeader: header, RequestBody: entry["tf_http_req_body"]}
		return nil
	}
	request, paired := r.pending[id]
	status, err := strconv.Atoi(entry["tf_http_res_status_code"])
	if !paired || err != nil {
		r.dumps.unpaired++
		return nil //nolint:nilerr // counted, and reported as not inspected
	}
	delete(r.pending, id)
	body, logged := entry["tf_http_res_body"]
	return r.recorder.Add(traffic.Exchange{
		Request: request, Status: status, ResponseHeader: header, Body: []byte(body),
		Unrecorded: !logged || body == "***", // a provider may omit or mask it
	})
}
