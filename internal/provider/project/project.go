// Package project is the boundary between drift and a user's own CLI. It knows no engine.
//
// A Project is a folder that the CLI can plan: a root module, or a Pulumi stack. It takes a plugin for each of its
// providers, and gives what each was asked, and what the CLI would do. It assumes that planning changes nothing.
package project

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/secret"
)

// Project is a folder of the user's.
type Project interface {
	// Providers returns the binaries that the CLI would start, by their address.
	Providers(ctx context.Context) (map[string]Installed, error)
	// Plan runs the CLI. Its error is that the CLI could not be run at all.
	Plan(ctx context.Context, request Request) (*Planned, error)
}

// Installed is a provider's binary. Release is empty if nothing tells it.
type Installed struct{ Binary, Release string }

// Request is what a plan is made with.
type Request struct {
	// Plugins has one for each address, of the project's own engine.
	Plugins map[string]provider.Plugin
	Open    provider.OpenTranscript
	// Words are those that its errors may show, beside the words of the CLI and of the providers that it runs.
	Words []*secret.Vocabulary
}

// Timeout is for a backend that never answers. Each call to a provider has a timeout of its own.
const Timeout = 2 * time.Hour

// Planned is what came of one plan.
type Planned struct {
	Transcripts []*provider.Transcript
	// Changes has what the CLI would do, by address. It is incomplete if the plan failed.
	Changes map[string]Change
	// Stored has the resources of a stack, whose state can itself be wrong.
	Stored []state.Instance
	// Failed is set if the CLI did, and Errors then say why.
	Failed bool
	Errors []Diagnostic
	// Unread are the addresses of the stored resources that a plan which failed did not get to.
	Unread []string
}

// Sort orders the transcripts and their calls by address, since the CLI's own order differs from run to run.
func (p *Planned) Sort() {
	for _, transcript := range p.Transcripts {
		slices.SortStableFunc(transcript.Calls, func(a, b *provider.Made) int {
			return strings.Compare(a.Call.Address, b.Call.Address)
		})
	}
	slices.SortStableFunc(p.Transcripts, func(a, b *provider.Transcript) int {
		return strings.Compare(firstAddress(a), firstAddress(b))
	})
}

func firstAddress(t *provider.Transcript) string {
	if len(t.Calls) == 0 {
		return ""
	}
	return t.Calls[0].Call.Address
}

// Action is what a plan does to a resource, as the CLI prints it.
type Action string

// The actions that drift tells apart. A resource that the plan leaves alone has none.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Change is one resource in a plan.
type Change struct {
	Action Action
	// Reason is the CLI's word for why, such as tainted.
	Reason string
}

// IsRequested reports whether the user has asked for a replacement, by a taint or with -replace.
func (c Change) IsRequested() bool { return c.Reason == "tainted" || c.Reason == "requested" }

// Diagnostic is an error that the CLI has printed.
type Diagnostic struct {
	// Address, File and Line are empty where it names none.
	Address, File string
	Line          int
	// Block is the resource or data source of the root module that the line is in, if any.
	Block string
	// Text can hold values, and Own has the words that may be shown.
	Text string
	Own  *secret.Vocabulary
}

// Said returns its words without a value. given are the values that it might quote.
func (d Diagnostic) Said(given []string) string { return secret.Scrub(d.Text, given, d.Own) }

// Where is " at FILE:LINE", or empty.
func (d Diagnostic) Where() string {
	if d.File == "" {
		return ""
	}
	return fmt.Sprintf(" at %s:%d", d.File, d.Line)
}

// IsLike reports whether another run has printed the same error.
func (d Diagnostic) IsLike(other Diagnostic) bool {
	return d.Address == other.Address && d.Where() == other.Where() && d.Text == other.Text
}
