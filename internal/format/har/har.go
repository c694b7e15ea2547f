// Package har reads HTTP Archive files, as browsers and proxies save them.
package har

import (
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
var Format = document.Format{Name: "har", Matches: matches, Read: read}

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
	return outline.JSON && outline.Has("log.entries") && (outline.Has("log.version") || outline.Has("log.creator") || strings.Contains(string(outline.Head), `"request"`))
}

func read(doc *document.Document) ([]*schema.Set, error) {
	file, err := document.DecodeJSON[archive](doc)
	if err != nil {
		return nil, err
	}
	recorder := doc.NewRecorder()
	for i, entry := range file.Log.Entries {
		// A browser also lists inline data, and requests that never got an answer.
		if entry.Response.Status < http.StatusOK || strings.HasPrefix(entry.Request.URL, "data:") {
			continue
		}
		exchange, err := entry.exchange()
		if err == nil {
			exchange.Number = i + 1
			exchange.Date, _ = time.Parse(time.RFC3339, entry.Started) // zero if there is none
			err = recorder.Add(exchange)
		}
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return []*schema.Set{recorder.Set()}, nil
}

func (e entry) exchange() (traffic.Exchange, error) {
	content := e.Response.Content
	exchange := traffic.Exchange{
		Request:        traffic.Request{Method: e.Request.Method, URL: e.Request.URL, RequestHeader: e.Request.Headers.http(), RequestBody: e.Request.PostData.Text},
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
		if err != nil && int(content.Size) <= base64.StdEncoding.DecodedLen(len(*content.Text)) {
			return exchange, fmt.Errorf("the response is marked base64 but is not (%w); save the archive again", err)
		}
		exchange.Body = body
	default:
		exchange.Body = []byte(*content.Text)
	}
	exchange.Abridged = len(exchange.Body) < int(content.Size) || len(exchange.Body) == browserLimit || content.Text != nil && len(*content.Text) == browserLimit
	return exchange, nil
}

// browserLimit is where Firefox cuts a body, whatever size it then gives.
const browserLimit = 1 << 20

// hadBody looks for any sign of a body, since some tools give the size 0 to one that they did not save.
func (e entry) hadBody(header http.Header) bool {
	response := e.Response
	switch length := header.Get("Content-Length"); {
	case response.Content.Size != 0:
		return true
	case e.Request.Method == http.MethodHead || response.Status == http.StatusNoContent || response.Status == http.StatusNotModified:
		return false
	case length != "":
		return length != "0"
	}
	return response.BodySize > 0 || response.Content.Text == nil && (response.BodySize < 0 || header.Get("Transfer-Encoding") != "")
}
