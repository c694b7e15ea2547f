package config

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding/ignore"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/support/lazy"
)

// Limits on how much one probe may ask for, so that a typo cannot flood an API.
const (
	maxSamples = 10_000
	maxPages   = 1000
	maxRetries = 10
)

// CursorPlaceholder stands in a request's body for the cursor of the page.
const CursorPlaceholder = `"{cursor}"`

var probeName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$`)

func (c *Config) validate() error {
	var errs []error
	if c.Concurrency < 1 || c.Retries > maxRetries {
		err := fmt.Errorf("%s: concurrency must be at least 1, and retries at most %d", c.File, maxRetries)
		errs = append(errs, err)
	}
	// Names that differ only in case would share a file on macOS and Windows.
	lines := map[string]int{}
	for i := range c.Probes {
		probe := &c.Probes[i]
		name := strings.ToLower(probe.Name)
		first, taken := lines[name]
		if taken && name != "" {
			err := probe.errorf("name", "probe %q has the name of the probe on line %d; rename one", probe.Name, first)
			errs = append(errs, err)
		}
		lines[name] = probe.Line
		errs = append(errs, probe.validate())
	}
	for _, entry := range c.Ignore {
		errs = append(errs, entry.validate())
	}
	return errors.Join(errs...)
}

func countTrue(conditions ...bool) (count int) {
	for _, holds := range conditions {
		if holds {
			count++
		}
	}
	return count
}

func (p *Probe) validate() error {
	kinds := countTrue(p.HTTP != nil, len(p.Files) > 0, p.Git != nil, len(p.Command) > 0,
		p.Terraform != nil, p.Refresh != nil, p.Plan != nil, p.Traffic != nil)
	switch {
	case p.Name == "":
		return p.errorf("", "this probe has no name; add `name:`")
	case !probeName().MatchString(p.Name):
		return p.errorf("name",
			"the name %q is also a file name; use only letters, digits, and . _ - after the first", p.Name)
	case kinds != 1:
		return p.errorf("",
			"probe %q needs exactly one of http, files, git, command, terraform, refresh, plan and traffic", p.Name)
	case startsWithAssignment(p.command()):
		return p.errorf("",
			"the command of probe %q starts with a variable, which only a shell would set; put `env` before it", p.Name)
	}
	// With a variable missing, values are missing too. That is reported when the probe runs.
	isComplete := p.Unset == nil
	switch {
	case isComplete && p.Terraform != nil && !p.Terraform.isOne():
		return p.errorf("terraform",
			"terraform needs either a source, such as hashicorp/aws, or a binary, or a folder to build")
	case isComplete && p.Git != nil && (p.Git.URL == "" || len(p.Git.Files) == 0):
		return p.errorf("git", "git needs the repository's url, and the files to read there")
	case p.Retries != nil && *p.Retries > maxRetries:
		return p.errorf("retries", "retries is past the limit of %d", maxRetries)
	case isComplete && p.Refresh != nil:
		return p.Refresh.validate()
	case isComplete && p.Plan != nil:
		return p.Plan.validate()
	case isComplete && p.Traffic != nil:
		return p.Traffic.validate()
	case isComplete && p.HTTP != nil:
		return p.HTTP.validate(p.Name)
	}
	return nil
}

// command returns the program that a probe runs, if any.
func (p *Probe) command() []string {
	switch {
	case p.Traffic != nil:
		return p.Traffic.Command
	case p.Refresh != nil:
		return p.Refresh.StateCommand
	}
	return p.Command
}

func (h *HTTP) validate(probe string) error {
	switch {
	case h.Samples > maxSamples:
		return h.errorf("samples", "samples is past the limit of %d", maxSamples)
	case !isHTTP(h.URL):
		return h.errorf("url", "probe %q needs a url that starts with https:// or http:// and has a host", probe)
	}
	if err := h.TLS.validate(h.Place); err != nil {
		return err
	}
	return errors.Join(h.Request.validate(), h.Auth.validate())
}

func (t TLS) validate(at Place) error {
	if (t.Cert == "") != (t.Key == "") {
		return at.errorf("tls", "a client certificate needs both cert and key")
	}
	return nil
}

var assignment = lazy.Regexp(`^\w+=`)

func startsWithAssignment(command []string) bool {
	return len(command) > 0 && assignment().MatchString(command[0])
}

func isHTTP(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}

// validate also puts the method in capitals.
func (r *Request) validate() error {
	r.Method = strings.ToUpper(r.Method)
	switch {
	case r.URL == "":
		return r.errorf("", "this request has no url; add `url:`")
	case r.Method != "" && r.Method != http.MethodGet && r.Method != http.MethodPost:
		return r.errorf("method", "drift only reads; use GET, or POST for a query")
	case r.Body != "" && r.Method != http.MethodPost:
		return r.errorf("body", "a body needs `method: POST`; add it if this request only reads")
	case slices.ContainsFunc(r.Expect, func(status int) bool { return status < 200 || status > 499 }):
		return r.errorf("expect", "expect takes statuses from 200 to 499; a 5xx is always an error")
	case r.EmptyOn404 && slices.Contains(r.Expect, http.StatusNotFound):
		return r.errorf("empty_on_404", "a 404 is either an answer to record or an empty list; take it out of expect")
	}
	errs := []error{r.Paginate.validate(r.Body)}
	for i := range r.Then {
		errs = append(errs, r.Then[i].validate())
	}
	return errors.Join(errs...)
}

func (p *Paginate) validate(body Body) error {
	switch {
	case p == nil:
		return nil
	case countTrue(p.Link, p.Next != nil, p.Cursor != nil, p.Page != "") != 1:
		return p.errorf("", "paginate needs exactly one of link, next, cursor and page")
	case p.Cursor != nil && p.Param == "" && !strings.Contains(string(body), CursorPlaceholder):
		return p.errorf("cursor", "say where the cursor goes: add `param:`, or put %s in the body", CursorPlaceholder)
	case p.MaxPages > maxPages:
		return p.errorf("max_pages", "max_pages is past the limit of %d", maxPages)
	}
	return nil
}

func (a Auth) validate() error {
	switch {
	case countTrue(a.Bearer != "", a.Basic != nil, a.OAuth2 != nil, a.SigV4 != nil) > 1:
		return a.errorf("", "auth takes only one of bearer, basic, oauth2 and sigv4")
	case a.OAuth2 != nil && (!isHTTP(a.OAuth2.TokenURL) || a.OAuth2.ClientID == ""):
		return a.errorf("oauth2", "oauth2 needs a client_id, and a token_url that starts with https://")
	case a.SigV4 != nil && (a.SigV4.Service == "" || a.SigV4.Region == ""):
		return a.errorf("sigv4", "sigv4 needs a service and a region")
	}
	return nil
}

func (i Ignore) validate() error {
	ids := rules.IDs()
	switch {
	case i.Filter == ignore.Filter{}:
		return i.errorf("", "this would ignore everything; add a rule, probe, contract or path")
	case strings.TrimSpace(i.Reason) == "":
		return i.errorf("", "an ignore needs a reason, for whoever reads it next; add `reason:`")
	case !slices.ContainsFunc(ids, i.Rule.Matches):
		advice := Suggest(i.Rule.String(), ids, "`drift rules` lists them")
		return i.errorf("rule", "no rule is called %q; %s", i.Rule, advice)
	}
	return nil
}

// isOne reports whether the provider is named in exactly one way.
func (t Terraform) isOne() bool { return countTrue(t.Source != "", t.Binary != "", t.Build != "") == 1 }

func (r *Refresh) validate() error {
	switch {
	case !r.Provider.isOne():
		return r.errorf("provider", "provider needs exactly one of source, binary and build")
	case r.State != "" && len(r.StateCommand) > 0:
		return r.errorf("state_command", "refresh takes either state or state_command")
	case r.State == "" && !r.AllData && len(r.StateCommand)+len(r.Import)+len(r.Data) == 0:
		return r.errorf("", "refresh has nothing to read; add state, state_command, import, data or all_data")
	case slices.ContainsFunc(r.Import, func(i Import) bool { return i.Type == "" || i.ID == "" }):
		return r.errorf("import", "each import needs a type and an id")
	case slices.ContainsFunc(r.Data, func(d DataSource) bool { return d.Type == "" }):
		return r.errorf("data", "each data source needs a type")
	}
	return r.Child.validate(r.Place)
}

func (p *Plan) validate() error {
	if err := CheckPlanArgs(p.Args); err != nil {
		return p.errorf("args", "%v", err)
	}
	return p.Child.validate(p.Place)
}

// refusedPlanFlag matches the flags with which a plan would write a file, take a lock, or compare nothing.
var refusedPlanFlag = lazy.Regexp(
	`^--?(out|generate-config-out|json-into|state-out|backup|lock(?:=true)?$|destroy|refresh-only|refresh=false|` +
		`(?:clear|import)-pending-creates|skip-preview|yes|y$|f$)(?:=|$)`)

// CheckPlanArgs says why some arguments cannot be those of a plan that drift runs, or is nil.
func CheckPlanArgs(args []string) error {
	for _, argument := range args {
		if match := refusedPlanFlag().FindStringSubmatch(argument); match != nil {
			return fmt.Errorf("drift runs an ordinary plan that locks and writes nothing; take -%s out", match[1])
		}
	}
	return nil
}

func (t *Traffic) validate() error {
	switch {
	case len(t.Command) == 0:
		return t.errorf("", "traffic needs a command, such as [go, test, ./...]")
	case t.Provider != nil && !t.Provider.isOne():
		return t.errorf("provider", "provider needs exactly one of source, binary and build")
	case t.Provider == nil && len(t.Cassettes) > 0:
		return t.errorf("cassettes", "cassettes are replayed to a provider; add `provider: {build: .}`")
	}
	return t.Child.validate(t.Place)
}

func (c *Child) validate(at Place) error {
	for _, pattern := range slices.Sorted(maps.Keys(c.Hosts)) {
		if !isHTTP(c.Hosts[pattern]) {
			return at.errorf("hosts", "the address for %s must start with https:// or http:// and have a host", pattern)
		}
	}
	return c.TLS.validate(at)
}
