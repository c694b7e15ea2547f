package proxy

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/process"
)

// Rerouted is a child's settings, with drift in the place of its API.
type Rerouted struct {
	Env    process.Environment
	Config []byte
	// standIns has each of drift's addresses, and the one that it stands for.
	standIns map[string]string
}

// Reroute sends a child through the proxy, and gives each of its endpoints a stand-in.
func (p *Proxy) Reroute(settings provider.Settings) (Rerouted, error) {
	r := Rerouted{Config: settings.Config, standIns: map[string]string{}}
	r.Env = settings.Inherited.With(settings.Env, p.environment())
	r.Env["CHECKPOINT_DISABLE"] = "1" // HashiCorp's programs would look for updates
	for _, name := range settings.Endpoints {
		config := edit.Parse(r.Config)
		attribute := attributeAt(config, name)
		address := settings.Env[name]
		if attribute != nil {
			address = attribute.Text
		}
		base, err := url.Parse(address)
		if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
			return r, fmt.Errorf("endpoints names %s, which holds no URL; "+
				"set it, in env or config, to one that starts with https:// or http://", name)
		}
		standIn, err := p.standIn(base)
		if err != nil {
			return r, err
		}
		r.standIns[originOf(standIn)] = originOf(base)
		if attribute != nil {
			r.Config = config.With(config.Replace(attribute, config.Quote(standIn.String())))
		} else {
			r.Env[name] = standIn.String()
		}
	}
	return r, nil
}

func originOf(address *url.URL) string { return address.Scheme + "://" + address.Host }

// Restore turns each stand-in in a text back into the address that it stands for.
func (r Rerouted) Restore(text string) string {
	for standIn, original := range r.standIns {
		text = strings.ReplaceAll(text, standIn, original)
	}
	return text
}

// attributeAt follows a name such as endpoints.s3 through a configuration, which may be nil.
// It returns nil unless that leads to some text.
func attributeAt(config *edit.Body, name string) *edit.Value {
	if config == nil {
		return nil
	}
	v := config.Root
	for key := range strings.SplitSeq(name, ".") {
		if v.Type == schema.Array && len(v.Children) > 0 {
			v = v.Children[0] // a block, written as a list
		}
		v = v.Member(key)
		if v == nil {
			return nil
		}
	}
	if v.Text == "" {
		return nil
	}
	return v
}
