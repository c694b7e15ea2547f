package recording

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

// content is a Recording as its file spells it.
type content struct {
	// Settings are those of the one session that formats 1 and 2 have.
	provider.Settings
	Sessions []storedSession    `json:"sessions,omitempty"`
	Privacy  map[string]Privacy `json:"privacy,omitempty"`
	// Secrets are those that some exchange holds, and that no contract may.
	Secrets []string      `json:"secrets,omitempty"`
	Entries []storedEntry `json:"reads,omitempty"`
}

type storedSession struct {
	Provider string `json:"provider,omitzero"`
	provider.Settings
}

type storedEntry struct {
	// Session is an index.
	Session int         `json:"session,omitzero"`
	Address string      `json:"address"`
	Sort    schema.Sort `json:"sort"`
	Type    string      `json:"type"`
	// Operation is set for a write.
	Operation     finding.Operation `json:"operation,omitzero"`
	IsMeantToFail bool              `json:"meant_to_fail,omitzero"`
	WaitSeconds   uint16            `json:"wait_seconds,omitzero"`

	Version         int64             `json:"schema_version,omitzero"`
	State           jsontext.Value    `json:"state,omitzero"`
	Flat            map[string]string `json:"flat_state,omitempty"`
	ID              string            `json:"id,omitzero"`
	Inputs          jsontext.Value    `json:"inputs,omitzero"`
	Private         []byte            `json:"private,omitempty"`
	Identity        jsontext.Value    `json:"identity,omitzero"`
	IdentityVersion int64             `json:"identity_schema_version,omitzero"`
	ImportID        string            `json:"import_id,omitzero"`
	Config          jsontext.Value    `json:"config,omitzero"`
	Ignored         []provider.Steps  `json:"ignore_changes,omitempty"`
	Replacing       []provider.Steps  `json:"replace_on_changes,omitempty"`
	IsLeaving       bool              `json:"leaving,omitzero"`

	// Setup counts the first exchanges, which are those of Configure.
	Setup     int              `json:"setup,omitzero"`
	Exchanges []storedExchange `json:"exchanges"`
}

type storedExchange struct {
	Method        string      `json:"method"`
	URL           string      `json:"url"`
	RequestHeader http.Header `json:"request_header,omitempty"`
	RequestBody   storedBody  `json:"request_body,omitzero"`
	Status        int         `json:"status"`
	Header        http.Header `json:"header,omitempty"`
	Body          storedBody  `json:"body,omitzero"`
}

// storedBody is text, unless it is none.
type storedBody struct {
	Text   string `json:"text,omitzero"`
	Binary []byte `json:"base64,omitzero"`
}

// contentOf leaves out the entries that went unchecked.
func contentOf(r *Recording) content {
	c := content{Privacy: r.Privacy}
	for _, session := range r.Sessions {
		c.Sessions = append(c.Sessions, storedSession{Provider: session.Provider, Settings: session.Settings})
	}
	checked := &Recording{Entries: r.Checked()}
	for _, entry := range checked.Entries {
		stored := storeEntry(entry)
		stored.Session = slices.Index(r.Sessions, entry.Session)
		c.Entries = append(c.Entries, stored)
	}
	exchanges := checked.Exchanges()
	for _, value := range r.Secrets {
		holdsIt := func(e *traffic.Exchange) bool {
			return strings.Contains(e.URL, value) || bytes.Contains(e.Body, []byte(value))
		}
		if slices.ContainsFunc(exchanges, holdsIt) {
			c.Secrets = append(c.Secrets, value)
		}
	}
	return c
}

func storeEntry(entry *Entry) storedEntry {
	call := entry.Call
	stored := storedEntry{
		Address: call.Address, Sort: call.TypeID().Sort, Type: call.Type,
		Version: call.Stored.Version, State: call.Stored.State, Flat: call.Stored.Flat, Private: call.Stored.Private,
		Identity: call.Stored.Identity, IdentityVersion: call.Stored.IdentityVersion,
		ImportID: call.ImportID, Config: call.Config, Ignored: call.Ignored, IsLeaving: call.IsLeaving,
		ID: call.Stored.ID, Inputs: call.Stored.Inputs, Replacing: call.Replacing,
		Setup: len(entry.Setup),
	}
	stored.IsMeantToFail = entry.IsMeantToFail
	stored.WaitSeconds = uint16(entry.Wait.Seconds())
	if call.Operation.Writes() {
		stored.Operation = call.Operation.Kind()
	}
	for _, e := range entry.All() {
		stored.Exchanges = append(stored.Exchanges, storedExchange{
			Method: e.Method, URL: e.URL, RequestHeader: e.RequestHeader, RequestBody: storeBody([]byte(e.RequestBody)),
			Status: e.Status, Header: e.ResponseHeader, Body: storeBody(e.Body),
		})
	}
	return stored
}

func storeBody(data []byte) storedBody {
	if utf8.Valid(data) {
		return storedBody{Text: string(data)}
	}
	return storedBody{Binary: data}
}

func (c content) isWhole() bool {
	isDamaged := func(e storedEntry) bool {
		return e.Setup < 0 || e.Setup > len(e.Exchanges) || e.Session < 0 || e.Session >= len(c.sessions())
	}
	return len(c.Entries) > 0 && !slices.ContainsFunc(c.Entries, isDamaged)
}

func (c content) sessions() []storedSession {
	if len(c.Sessions) == 0 {
		return []storedSession{{Settings: c.Settings}}
	}
	return c.Sessions
}

func (c content) recording() *Recording {
	r := &Recording{Privacy: c.Privacy, Secrets: c.Secrets}
	for _, stored := range c.sessions() {
		r.Sessions = append(r.Sessions, &Session{Provider: stored.Provider, Settings: stored.Settings})
	}
	for _, stored := range c.Entries {
		var exchanges []*traffic.Exchange
		for _, e := range stored.Exchanges {
			exchanges = append(exchanges, e.exchange())
		}
		entry := &Entry{Call: stored.call(), Setup: exchanges[:stored.Setup], Exchanges: exchanges[stored.Setup:]}
		entry.IsMeantToFail = stored.IsMeantToFail
		entry.Wait = time.Duration(stored.WaitSeconds) * time.Second
		entry.Session = r.Sessions[stored.Session]
		r.Entries = append(r.Entries, entry)
	}
	return r
}

func (e storedEntry) call() *provider.Call {
	call := &provider.Call{Operation: provider.Read, Address: e.Address, Type: e.Type}
	call.Stored = provider.Stored{Version: e.Version, State: e.State, Flat: e.Flat, Private: e.Private}
	call.Stored.Identity = e.Identity
	call.Stored.IdentityVersion = e.IdentityVersion
	call.Stored.ID = e.ID
	call.Stored.Inputs = e.Inputs
	call.Replacing = e.Replacing
	call.ImportID = e.ImportID
	call.Config = e.Config
	call.Ignored = e.Ignored
	call.IsLeaving = e.IsLeaving
	switch {
	case e.Sort == schema.DataSort:
		call.Operation = provider.ReadData
	case e.ImportID != "":
		call.Operation = provider.Import
	}
	for _, write := range []provider.Operation{provider.Create, provider.Update, provider.Delete} {
		if write.Kind() == e.Operation {
			call.Operation = write
		}
	}
	return call
}

func (e storedExchange) exchange() *traffic.Exchange {
	request := traffic.Request{Method: e.Method, URL: e.URL, RequestHeader: e.RequestHeader}
	request.RequestBody = string(e.RequestBody.bytes())
	return &traffic.Exchange{Request: request, Status: e.Status, ResponseHeader: e.Header, Body: e.Body.bytes()}
}

func (b storedBody) bytes() []byte { return append([]byte(b.Text), b.Binary...) }
