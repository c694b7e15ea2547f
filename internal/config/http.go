package config

import (
	"github.com/drift/drift/internal/schema"
)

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
