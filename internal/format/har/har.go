// Package har reads HTTP Archive files, as browsers and proxies save them. It takes one archive, and gives a
// contract for each endpoint and status in it. It assumes that a tool may have cut a body short or left it out, and
// never takes that for a change of the API.
package har

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

// Format is HAR 1.2.
var Format = document.Format{Name: "har", Matches: matches, Read: read, Exchanges: exchanges}

type archive struct {
	Log struct {
		Entries []entry `json:"entries"`
	} `json:"log"`
}

type entry struct {
	Started string `json:"startedDateTime"`
	Request struct {
		Method   string  `json:"method"`
		URL      string  `json:"url"`
		Headers  headers `json:"headers"`
		PostData struct {
			Text string `json:"text"`
		} `json:"postData"`
	} `json:"request"`
	Response struct {
		Status  int     `json:"status"`
		Headers headers `json:"headers"`
		// BodySize is what was transferred, or -1 if that is not known.
		BodySize float64 `json:"bodySize"`
		Content  struct {
			Size     float64 `json:"size"`
			MimeType string  `json:"mimeType"`
			Text     *string `json:"text"`
			Encoding string  `json:"encoding"`
		} `json:"content"`
	} `json:"response"`
}

type headers []struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (h headers) http() http.Header {
	header := http.Header{}
	for _, pair := range h {
		header.Add(pair.Name, pair.Value)
	}
	return header
}

func matches(outline *document.Outline) bool {
	if !outline.JSON || !outline.Has("log.entries") {
		return false
	}
	return outline.Has("log.version") || outline.Has("log.creator") || bytes.Contains(outline.Head, []byte(`"request"`))
}

func read(doc *document.Document) ([]*schema.Set, error) {
	recorder := doc.NewRecorder()
	if err := eachExchange(doc, recorder.Add); err != nil {
		return nil, err
	}
	return []*schema.Set{recorder.Set()}, nil
}

func exchanges(doc *document.Document) ([]traffic.Exchange, error) {
	var all []traffic.Exchange
	err := eachExchange(doc, func(exchange traffic.Exchange) error {
		all = append(all, exchange)
		return nil
	})
	return all, err
}

// eachExchange decodes one body at a time, so that a large archive is not held twice.
func eachExchange(doc *document.Document, use func(traffic.Exchange) error) error {
	file, err := document.DecodeJSON[archive](doc)
	if err != nil {
		return err
	}
	for i, entry := range file.Log.Entries {
		// A browser also lists inline data, and requests that never got an answer.
		if entry.Response.Status < http.StatusOK || strings.HasPrefix(entry.Request.URL, "data:") {
			continue
		}
		exchange, err := entry.exchange()
		if err == nil {
			exchange.Number = i + 1
			exchange.Date, _ = time.Parse(time.RFC3339, entry.Started) // zero if there is none
			err = use(exchange)
		}
		if err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return nil
}

func (e entry) exchange() (traffic.Exchange, error) {
	content := e.Response.Content
	exchange := traffic.Exchange{
		Request: traffic.Request{
			Method:        e.Request.Method,
			URL:           e.Request.URL,
			RequestHeader: e.Request.Headers.http(),
			RequestBody:   e.Request.PostData.Text,
		},
		Status:         e.Response.Status,
		ResponseHeader: e.Response.Headers.http(),
	}
	if content.MimeType != "" {
		exchange.ResponseHeader.Set("Content-Type", content.MimeType)
	}
	switch {
	case content.Text == nil || *content.Text == "":
		exchange.Unrecorded = e.hadBody(exchange.ResponseHeader)
	case strings.EqualFold(content.Encoding, "base64"):
		body, err := base64.StdEncoding.DecodeString(*content.Text)
		wasCut := int(content.Size) > base64.StdEncoding.DecodedLen(len(*content.Text))
		if err != nil && !wasCut {
			return exchange, fmt.Errorf("the response is marked base64 but is not (%w); save the archive again", err)
		}
		exchange.Body = body
	default:
		exchange.Body = []byte(*content.Text)
	}
	textAtLimit := content.Text != nil && len(*content.Text) == browserLimit
	exchange.Abridged = len(exchange.Body) < int(content.Size) || len(exchange.Body) == browserLimit || textAtLimit
	return exchange, nil
}

// browserLimit is where Firefox cuts a body, whatever size it then gives.
const browserLimit = 1 << 20

// hadBody looks for any sign of a body, since some tools give the size 0 to one that they did not save.
func (e entry) hadBody(header http.Header) bool {
	response := e.Response
	length := header.Get("Content-Length")
	switch {
	case response.Content.Size != 0:
		return true
	case e.Request.Method == http.MethodHead,
		response.Status == http.StatusNoContent,
		response.Status == http.StatusNotModified:
		return false
	case length != "":
		return length != "0"
	}
	sizeUnknown := response.BodySize < 0 || header.Get("Transfer-Encoding") != ""
	leftOut := response.Content.Text == nil && sizeUnknown
	return response.BodySize > 0 || leftOut
}
