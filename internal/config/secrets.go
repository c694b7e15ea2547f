package config

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/process"
)

// This file knows which values of a configuration are credentials. Which names sound like one is in package secret.

// driftsSecrets are the variables that hold drift's own secrets, whether or not the file mentions them.
// The action and `init` use the two that start with SLACK_.
var driftsSecrets = []string{secret.KeyVariable, "SLACK_WEBHOOK_URL", "SLACK_BOT_TOKEN"}

// The variables that auth.sigv4 falls back on, as every AWS SDK does.
const (
	awsKeyIDVariable   = "AWS_ACCESS_KEY_ID"
	awsSecretVariable  = "AWS_SECRET_ACCESS_KEY"
	awsSessionVariable = "AWS_SESSION_TOKEN"
)

// A secret is kept out of snapshots wherever it turns up, so a value that is taken for one by mistake hides the API's
// own keys and words. The next two rules keep that rare.

// plainWord matches the values of inherited variables such as CACHE_KEY=default.
var plainWord = lazy.Regexp(`^[A-Za-z][a-z]{0,11}$`)

// shortestSecret is the length below which a value would match ordinary keys and words.
const shortestSecret = 6

// WithKeys returns the settings with the keys of the environment, unless they name a key themselves.
func (s SigV4) WithKeys() SigV4 {
	if s.AccessKeyID == "" {
		s.AccessKeyID = os.Getenv(awsKeyIDVariable)
		s.SecretAccessKey = os.Getenv(awsSecretVariable)
		s.SessionToken = os.Getenv(awsSessionVariable)
	}
	return s
}

// shareable returns drift's variables without its own secrets, under whatever name.
func (c *Config) shareable() process.Environment {
	env := process.Inherited()
	ownValues := []string{c.Slack.WebhookURL, c.Slack.Token, env[secret.KeyVariable]}
	maps.DeleteFunc(env, func(name, value string) bool {
		isSlacks := strings.HasPrefix(name, "DRIFT_SLACK_") || slices.Contains(c.slackVariables, name)
		isCopy := value != "" && slices.Contains(ownValues, strings.TrimSpace(value))
		return isSlacks || isCopy || slices.Contains(driftsSecrets, name)
	})
	return env
}

// Secrets returns the probe's credentials, wherever they were written.
func (p *Probe) Secrets() []string {
	secrets := credentialsAmong(p.Variables)
	if p.HTTP != nil {
		secrets = slices.Concat(secrets, p.HTTP.secrets(), p.HTTP.Auth.secrets())
	}
	if p.Git != nil {
		secrets = append(secrets, credentialsInURL(p.Git.URL)...)
	}
	if child := p.Child(); child != nil {
		secrets = slices.Concat(secrets, credentialsAmong(child.Env), inheritedCredentials())
	}
	if p.Refresh != nil {
		secrets = append(secrets, credentialsInBody(p.Refresh.Config)...)
	}
	return slices.DeleteFunc(secrets, func(value string) bool { return len(value) < shortestSecret })
}

func (r *Request) secrets() []string {
	secrets := slices.Concat(credentialsAmong(r.Headers), credentialsAmong(r.Query), credentialsInURL(r.URL))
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

// credentialsAmong returns the values whose names look secret.
func credentialsAmong(named map[string]string) (secrets []string) {
	for name, value := range named {
		if secret.LooksSecret(name) {
			secrets = append(secrets, withoutScheme(value))
		}
	}
	return secrets
}

// withoutScheme returns the token of "Bearer token".
func withoutScheme(value string) string { return value[strings.LastIndexByte(value, ' ')+1:] }

// inheritedCredentials are those that a child gets from drift's environment. Nobody chose these variables for the
// probe, so it takes a name that plainly is a credential's, and a value that is no file and no plain word.
func inheritedCredentials() []string {
	inherited := process.Inherited()
	maps.DeleteFunc(inherited, func(name, value string) bool {
		return !secret.NamesCredential(name) || filepath.IsAbs(value) || plainWord().MatchString(value)
	})
	return credentialsAmong(inherited)
}

func credentialsInURL(address string) []string {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	credential, hasPassword := parsed.User.Password()
	if !hasPassword {
		credential = parsed.User.Username() // as in https://TOKEN@host
	}
	query := map[string]string{}
	for name, values := range parsed.Query() {
		query[name] = values[0]
	}
	return append([]string{credential}, credentialsAmong(query)...)
}

func credentialsInBody(text Body) (secrets []string) {
	body := edit.Parse([]byte(text))
	if body == nil {
		return nil
	}
	body.Root.Walk(func(v *edit.Value) {
		if v.Type == schema.String && secret.NamesCredential(v.Key) {
			secrets = append(secrets, v.Text)
		}
	})
	return secrets
}
