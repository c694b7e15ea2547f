package config

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
)

// Probe is one thing to observe. Exactly one of its kinds is set.
type Probe struct {
	Name      string     `yaml:"name" help:"Names the probe and its snapshot file."`
	HTTP      *HTTP      `yaml:"http" help:"Call a live API."`
	Files     []string   `yaml:"files" help:"Files, folders or ** globs, relative to this file, or URLs of documents."`
	Git       *Git       `yaml:"git" help:"Files of another repository at a branch, such as a vendor's model."`
	Terraform *Terraform `yaml:"terraform" help:"A Terraform or OpenTofu provider, whose schema is read."`
	Command   []string   `yaml:"command" help:"A program and its arguments, whose standard output is read."`
	Refresh   *Refresh   `yaml:"refresh" help:"A provider to run, whose own reads are recorded."`
	Traffic   *Traffic   `yaml:"traffic" help:"A command to run, whose calls are recorded."`

	Enabled  *bool    `yaml:"enabled" help:"false switches the probe off."`
	OnDemand bool     `yaml:"on_demand" help:"Run it only when it is named, as for tests that create resources."`
	Needs    []string `yaml:"needs" help:"Variables that it cannot run without; A|B is either. Until it has a snapshot, a run that lacks one passes it over."`
	ForEach  []string `yaml:"for_each" help:"Makes one probe, NAME-VALUE, of each value, in which ${each} is that value."`
	Timeout  Duration `yaml:"timeout" help:"How long one request, or the command, may take."`
	Retries  *int     `yaml:"retries" help:"How many times a failed request is sent again."`
	Enums    *bool    `yaml:"enums" help:"Whether this snapshot may hold the values of enums."`
	Shapes   `yaml:",inline"`

	Place `yaml:"-"`
	// Family is the name as it was written, where for_each has made several probes of it.
	Family string `yaml:"-"`
	// Variables holds the value of each ${VARIABLE} that the probe uses.
	Variables map[string]string `yaml:"-"`
	// Unset is set if one of them is missing. That fails this probe alone.
	Unset error `yaml:"-"`
}

// Terraform is a provider in a registry, a binary at hand, or a module to build.
type Terraform struct {
	Source  string `yaml:"source" help:"A registry address, such as hashicorp/aws."`
	Version string `yaml:"version" help:"A version constraint; each run takes the newest release that fits."`
	Binary  string `yaml:"binary" help:"A provider's binary, instead of a source."`
	Build   string `yaml:"build" help:"The folder of a provider's main package, instead of a source."`
}

// Git is some files of a repository, as a branch has them now.
type Git struct {
	URL    string   `yaml:"url" help:"The repository, as git clone takes it."`
	Branch string   `yaml:"branch" help:"A branch, tag or commit; by default the repository's default branch."`
	Files  []string `yaml:"files" help:"Files, folders or ** globs, from the top of the repository."`
}

// HTTP is a probe of a live API.
type HTTP struct {
	Request  `yaml:",inline"`
	Auth     Auth `yaml:"auth" help:"One way to authenticate."`
	TLS      TLS  `yaml:"tls" help:"A private certificate authority, and a client certificate."`
	Samples  int  `yaml:"samples" help:"How many times to repeat the whole probe."`
	Document bool `yaml:"document" help:"Read the answer as a document, such as an OpenAPI description, instead of as a response."`
}

// Request is one call, with the pages and calls that follow from it.
type Request struct {
	URL        string            `yaml:"url" help:"The URL to call."`
	Method     string            `yaml:"method" help:"GET, or POST for a read that needs a body."`
	Headers    map[string]string `yaml:"headers" help:"Request headers; chained requests inherit them."`
	Query      map[string]string `yaml:"query" help:"Query parameters to add to the URL."`
	Body       Body              `yaml:"body" help:"A POST's body: text is sent as it is, anything else as JSON."`
	Expect     []int             `yaml:"expect" help:"Statuses to record besides 2xx, such as 404."`
	EmptyOn404 bool              `yaml:"empty_on_404" help:"Take a 404 to mean that the list is empty."`
	Paginate   *Paginate         `yaml:"paginate" help:"How to reach further pages."`
	Then       []Step            `yaml:"then" help:"Requests to make for items of this response."`
	Place      `yaml:"-"`
}

// Step is a request made for some items of an earlier response.
type Step struct {
	Request `yaml:",inline"`
	Each    schema.Path            `yaml:"each" help:"The path of the items, such as $.servers[*]."`
	With    map[string]schema.Path `yaml:"with" help:"The path within an item of each {placeholder}; by default the field of that name."`
	Limit   int                    `yaml:"limit" help:"The most items to follow."`
}

// Paginate says how to reach the next page. One of its first four is set.
type Paginate struct {
	Link     bool        `yaml:"link" help:"Follow the Link header's rel=next."`
	Next     schema.Path `yaml:"next" help:"The path of the next page's URL in the body."`
	Cursor   schema.Path `yaml:"cursor" help:"The path of the cursor in the body; the last match counts."`
	Page     string      `yaml:"page" help:"The query parameter that holds the page number."`
	Param    string      `yaml:"param" help:"The query parameter that takes the cursor, unless the body has a {cursor} placeholder."`
	Items    schema.Path `yaml:"items" help:"The path of the list; paging ends when it is empty."`
	MaxPages int         `yaml:"max_pages" help:"The most pages to read."`
	Place    `yaml:"-"`
}

// Auth is one way to authenticate.
type Auth struct {
	Bearer string  `yaml:"bearer" help:"A bearer token."`
	Basic  *Basic  `yaml:"basic" help:"HTTP basic authentication."`
	OAuth2 *OAuth2 `yaml:"oauth2" help:"The OAuth 2.0 client credentials grant."`
	SigV4  *SigV4  `yaml:"sigv4" help:"AWS Signature Version 4."`
	Place  `yaml:"-"`
}

// Unset reports whether no way is chosen.
func (a Auth) Unset() bool {
	return a.Bearer == "" && a.Basic == nil && a.OAuth2 == nil && a.SigV4 == nil
}

// Basic is a user name and password.
type Basic struct {
	Username string `yaml:"username" help:"The user's name."`
	Password string `yaml:"password" help:"The user's password."`
}

// OAuth2 is a client that gets its own token.
type OAuth2 struct {
	TokenURL     string            `yaml:"token_url" help:"Where to ask for a token."`
	ClientID     string            `yaml:"client_id" help:"The client's id."`
	ClientSecret string            `yaml:"client_secret" help:"The client's secret."`
	Scopes       []string          `yaml:"scopes" help:"The scopes to ask for."`
	Params       map[string]string `yaml:"params" help:"Further parameters, such as audience."`
}

// SigV4 signs requests for AWS.
type SigV4 struct {
	Service         string `yaml:"service" help:"The service's signing name."`
	Region          string `yaml:"region" help:"The region to sign for."`
	AccessKeyID     string `yaml:"access_key_id" help:"By default, AWS_ACCESS_KEY_ID."`
	SecretAccessKey string `yaml:"secret_access_key" help:"By default, AWS_SECRET_ACCESS_KEY."`
	SessionToken    string `yaml:"session_token" help:"By default, AWS_SESSION_TOKEN."`
}

// TLS names PEM files, relative to the configuration.
type TLS struct {
	CA   string `yaml:"ca" help:"Certificates to trust besides the system's."`
	Cert string `yaml:"cert" help:"The client certificate."`
	Key  string `yaml:"key" help:"The client certificate's key."`
}

// Off reports whether the probe is switched off.
func (p *Probe) Off() bool { return p.Enabled != nil && !*p.Enabled }

// Lacking lists what the probe needs and is not set: each a variable, or several with "or" between.
func (p *Probe) Lacking() (lacking []string) {
	for _, need := range p.Needs {
		names := alternatives(need)
		if !slices.ContainsFunc(names, func(name string) bool { return strings.TrimSpace(os.Getenv(name)) != "" }) {
			lacking = append(lacking, strings.Join(names, " or "))
		}
	}
	return lacking
}

// Secrets returns the probe's credentials, wherever they were written. Very
// short ones are left out: they would match ordinary keys and words.
func (p *Probe) Secrets() []string {
	const shortest = 6
	secrets := credentialsAmong(p.Variables)
	if p.HTTP != nil {
		secrets = slices.Concat(secrets, p.HTTP.secrets(), p.HTTP.Auth.secrets())
	}
	if p.Git != nil {
		secrets = append(secrets, credentialsIn(p.Git.URL)...)
	}
	if child := p.Child(); child != nil {
		secrets = slices.Concat(secrets, child.secrets(), p.Refresh.secrets())
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortest })
}

func credentialsAmong(named map[string]string) []string {
	var secrets []string
	for name, value := range named {
		if secret.LooksSecret(name) {
			secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:]) // without "Bearer "
		}
	}
	return secrets
}

func credentialsIn(address string) (secrets []string) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	if password, found := parsed.User.Password(); found {
		secrets = append(secrets, password)
	} else {
		secrets = append(secrets, parsed.User.Username())
	}
	for name, values := range parsed.Query() {
		secrets = append(secrets, credentialsAmong(map[string]string{name: values[0]})...)
	}
	return secrets
}

func (r *Request) secrets() []string {
	secrets := slices.Concat(credentialsAmong(r.Headers), credentialsAmong(r.Query), credentialsIn(r.URL))
	for _, step := range r.Then {
		secrets = append(secrets, step.secrets()...)
	}
	return secrets
}

func (a Auth) secrets() []string {
	switch {
	case a.Basic != nil:
		return []string{a.Basic.Password}
	case a.OAuth2 != nil:
		return []string{a.OAuth2.ClientSecret}
	case a.SigV4 != nil:
		return []string{a.SigV4.AccessKeyID, a.SigV4.SecretAccessKey, a.SigV4.SessionToken}
	}
	return []string{a.Bearer}
}
