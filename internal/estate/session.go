package estate

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/process"
)

// Program is one binary of a provider, with what its sessions have in common.
type Program struct {
	Binary, Release string
	// Dir is its working folder, and Source that of its code, if known.
	Dir, Source string
	Timeout     time.Duration
	Authority   *proxy.Authority

	mutex           sync.Mutex
	declared        *tfjson.ProviderSchema
	needsSchemaCall bool
	module          terraform.Module
	vocabulary      *secret.Vocabulary
	// upgraded saves asking for the same state again in every trial.
	upgraded sync.Map
}

// Session is a running provider, whose requests go to one transport.
type Session struct {
	program  *Program
	provider *terraform.Provider
	proxy    *proxy.Proxy
	config   terraform.Value
	// originals turns the session's own addresses back into those that they stand for.
	originals *strings.Replacer
}

// Start runs the provider, not yet configured. The caller closes the session.
func (p *Program) Start(ctx context.Context, settings Settings, transport http.RoundTripper) (*Session, error) {
	between, err := proxy.Start(p.Authority, transport)
	if err != nil {
		return nil, err
	}
	s := &Session{program: p, proxy: between}
	if err := s.start(ctx, settings); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) start(ctx context.Context, settings Settings) error {
	rerouted, err := Reroute(s.proxy, settings)
	if err != nil {
		return err
	}
	s.originals = strings.NewReplacer(rerouted.standIns...)
	s.provider, err = terraform.Start(ctx, s.program.Binary, terraform.Options{Timeout: s.program.Timeout, Env: rerouted.Env, Dir: s.program.Dir})
	if err != nil {
		return err
	}
	if err := s.program.learnSchema(ctx, s.provider); err != nil {
		return err
	}
	s.config, err = encodeConfig(rerouted.config, s.program.declared.ConfigSchema.Block)
	if err != nil {
		return fmt.Errorf("the provider's config: %w", err)
	}
	return nil
}

// learnSchema asks only once where it may, since a large schema takes seconds.
func (p *Program) learnSchema(ctx context.Context, running *terraform.Provider) (err error) {
	p.mutex.Lock()
	if p.declared == nil {
		defer p.mutex.Unlock()
		p.declared, err = running.Schema(ctx)
		if err != nil {
			return err
		}
		p.needsSchemaCall = running.NeedsSchemaCall
		p.module = terraform.ModuleOf(p.Binary)
		p.vocabulary = running.Vocabulary(p.declared)
		return nil
	}
	p.mutex.Unlock()
	if p.needsSchemaCall {
		_, err = running.Schema(ctx)
	}
	return err
}

// Describe starts the provider only to learn its schema and its words, if no session has yet.
func (p *Program) Describe(ctx context.Context, settings Settings) error {
	if p.declared != nil {
		return nil
	}
	session, err := p.Start(ctx, settings, http.NewFileTransportFS(embed.FS{})) // which has nothing to answer with
	if err == nil {
		session.Close()
	}
	return err
}

// Vocabulary returns the provider's own words.
func (p *Program) Vocabulary() *secret.Vocabulary {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.vocabulary == nil {
		return terraform.VocabularyOf(p.Binary)
	}
	return p.vocabulary
}

// SchemaOf returns the subject's block, or nil if the provider has no such type. A session must have started.
func (p *Program) SchemaOf(subject *Subject) *tfjson.Schema {
	if subject.Sort == schema.DataSort {
		return p.declared.DataSourceSchemas[subject.Type]
	}
	return p.declared.ResourceSchemas[subject.Type]
}

// Rerouted is a child's settings, with drift in the place of its API.
type Rerouted struct {
	Env    process.Environment
	config []byte
	// standIns lists each of drift's addresses, and then the one that it stands for.
	standIns []string
}

// Reroute sends a child through a proxy, and gives each of its endpoints a stand-in.
func Reroute(between *proxy.Proxy, settings Settings) (Rerouted, error) {
	r := Rerouted{config: settings.Config, Env: settings.Inherited.With(settings.Env, between.Environment())}
	r.Env["CHECKPOINT_DISABLE"] = "1"
	for _, name := range settings.Endpoints {
		body := edit.Parse(r.config)
		attribute := attributeAt(body, name)
		address := cmp.Or(attribute.Text, settings.Env[name])
		base, err := url.Parse(address)
		if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
			return r, fmt.Errorf("endpoints names %s, which holds no URL; set it, in env or config, to one that starts with https:// or http://", name)
		}
		standIn, err := between.Endpoint(base)
		if err != nil {
			return r, err
		}
		r.standIns = append(r.standIns, "http://"+standIn.Host, base.Scheme+"://"+base.Host)
		if attribute.Text != "" {
			r.config = body.With(body.Replace(attribute, body.Quote(standIn.String())))
		} else {
			r.Env[name] = standIn.String()
		}
	}
	return r, nil
}

// attributeAt follows a name such as endpoints.s3. It returns an empty value if there is none.
func attributeAt(body *edit.Body, name string) *edit.Value {
	if body == nil {
		return &edit.Value{}
	}
	v := body.Root
	for key := range strings.SplitSeq(name, ".") {
		if v.Type == schema.Array && len(v.Children) > 0 {
			v = v.Children[0]
		}
		i := slices.IndexFunc(v.Children, func(child *edit.Value) bool { return child.Key == key })
		if i < 0 {
			return &edit.Value{}
		}
		v = v.Children[i]
	}
	return v
}

// Close ends the provider.
func (s *Session) Close() {
	if s.provider != nil {
		s.provider.Close()
	}
	s.proxy.Close()
}

// Configure may be called again, which makes a provider repeat its first calls.
func (s *Session) Configure(ctx context.Context) error { return s.provider.Configure(ctx, s.config) }

// Outcome is how one read ended.
type Outcome struct {
	// State is by attribute. It is nil after an error, and if the resource is gone.
	State map[string]cty.Value
	Err   error
}

// Crash returns the crash that ended the session, or nil.
func (o Outcome) Crash() *terraform.Crash {
	crash, _ := errors.AsType[*terraform.Crash](o.Err)
	return crash
}

// Read refreshes a subject, whose type the provider must have.
func (s *Session) Read(ctx context.Context, subject *Subject) Outcome {
	block := s.program.SchemaOf(subject).Block
	encoded, err := s.read(ctx, subject, block)
	if err != nil || len(encoded) == 0 {
		return Outcome{Err: err}
	}
	state, err := msgpack.Unmarshal(encoded, typeOf(block))
	if err != nil {
		return Outcome{Err: terraform.Refusal("its answer does not fit its own schema")}
	}
	if state.IsNull() {
		return Outcome{}
	}
	attributes := map[string]cty.Value{}
	maps.Copy(attributes, s.withOriginalAddresses(state, encoded).AsValueMap())
	return Outcome{State: attributes}
}

func (s *Session) withOriginalAddresses(state cty.Value, encoded []byte) cty.Value {
	if s.originals.Replace(string(encoded)) == string(encoded) {
		return state
	}
	state, _ = cty.Transform(state, func(_ cty.Path, v cty.Value) (cty.Value, error) { // which returns no error
		if v.Type() == cty.String && v.IsKnown() && !v.IsNull() {
			v = cty.StringVal(s.originals.Replace(v.AsString()))
		}
		return v, nil
	})
	return state
}

func (s *Session) read(ctx context.Context, subject *Subject, block *tfjson.SchemaBlock) (terraform.Value, error) {
	switch {
	case subject.Sort == schema.DataSort:
		arguments, err := encodeConfig(subject.Config, block)
		if err != nil {
			return nil, fmt.Errorf("its config: %w", err)
		}
		return s.provider.ReadData(ctx, subject.Type, arguments)
	case subject.ImportID != "":
		instance, err := s.provider.Import(ctx, subject.Type, subject.ImportID)
		if err != nil {
			return nil, err
		}
		return s.provider.Read(ctx, instance)
	}
	state, known := s.program.upgraded.Load(subject)
	if !known {
		upgraded, err := s.provider.Upgraded(ctx, terraform.StoredState{Type: subject.Type, Version: subject.Version, JSON: subject.State, Flat: subject.Flat})
		if err != nil {
			return nil, err
		}
		state, _ = s.program.upgraded.LoadOrStore(subject, upgraded)
	}
	return s.provider.Read(ctx, terraform.Instance{Type: subject.Type, State: state.(terraform.Value), Private: subject.Private})
}
