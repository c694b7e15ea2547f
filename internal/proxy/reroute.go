package proxy

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"runtime"
	"slices"
	"strings"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/kubeconfig"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/process"
)

// Rerouted is a child's settings, with drift in the place of its API.
type Rerouted struct {
	Env    process.Environment
	Config []byte
}

// Reroute sends a child through the proxy, has it trust drift, and gives each of its endpoints a stand-in.
// dir is the child's working folder.
func (p *Proxy) Reroute(settings provider.Settings, dir string) (Rerouted, error) {
	r := Rerouted{Env: settings.Inherited.With(settings.Env), Config: settings.Config}
	own := p.environment()
	maps.DeleteFunc(r.Env, func(name, _ string) bool { return own[name] != "" })

	// Go on macOS and Windows ignores the variables that name an authority.
	trustsDrift := runtime.GOOS != "darwin" && runtime.GOOS != "windows"
	err := r.replaceEach(func(name, value string) (string, error) {
		// A certificate in a variable that the child only inherits may be for anything.
		isInherited := settings.Inherited[name] == value && settings.Env[name] != value
		if isInherited && !namesAuthority(name) {
			return value, nil
		}
		replaced, err := p.withAuthority(name, value, dir)
		trustsDrift = trustsDrift || replaced != value && !isInherited
		return replaced, err
	})
	if err != nil {
		return r, err
	}
	if err := p.rerouteKubeconfig(&r, settings.Kubeconfig); err != nil {
		return r, err
	}
	for _, name := range settings.Endpoints {
		if err := p.rerouteEndpoint(&r, name, trustsDrift); err != nil {
			return r, err
		}
	}
	r.Env = r.Env.With(own)
	r.Env["CHECKPOINT_DISABLE"] = "1" // HashiCorp's programs would look for updates
	return r, nil
}

// Restore turns each stand-in in a text back into the address that it stands for.
func (p *Proxy) Restore(text string) string { return p.knownStandIns().restore(text) }

// replaceEach passes every variable, and every string of the configuration, through a function.
func (r *Rerouted) replaceEach(replace func(name, value string) (string, error)) error {
	var errs []error
	for name, value := range r.Env {
		replaced, err := replace(name, value)
		r.Env[name] = replaced
		errs = append(errs, err)
	}
	config := edit.Parse(r.Config)
	if config == nil {
		return errors.Join(errs...)
	}
	var splices []edit.Splice
	config.Root.Walk(func(v *edit.Value) {
		if v.Type != schema.String {
			return
		}
		replaced, err := replace(v.Key, v.Text)
		errs = append(errs, err)
		if replaced != v.Text {
			splices = append(splices, config.Replace(v, config.Quote(replaced)))
		}
	})
	r.Config = config.With(splices...)
	return errors.Join(errs...)
}

// rerouteKubeconfig gives the child a file of drift's wherever it was given the user's. access may be nil.
func (p *Proxy) rerouteKubeconfig(r *Rerouted, access *kubeconfig.Access) error {
	if access == nil {
		return nil
	}
	content, err := access.File(p.authority.pem(), func(server *url.URL) (string, error) {
		return p.standInFor(server, true)
	})
	if err != nil {
		return err
	}
	file, err := p.writeFile(content)
	if err != nil {
		return err
	}
	return r.replaceEach(func(_, value string) (string, error) {
		if slices.Contains(access.NamedBy, value) {
			return file, nil
		}
		return value, nil
	})
}

func (p *Proxy) rerouteEndpoint(r *Rerouted, name string, trustsDrift bool) error {
	config := edit.Parse(r.Config)
	attribute := attributeAt(config, name)
	address := r.Env[name]
	if attribute != nil {
		address = attribute.Text
	}
	base := parseBase(address)
	if base == nil {
		return fmt.Errorf("endpoints names %s, which holds no URL; "+
			"set it, in env or config, to one that starts with https:// or http://", name)
	}
	address, err := p.standInFor(base, trustsDrift)
	if attribute != nil {
		r.Config = config.With(config.Replace(attribute, config.Quote(address)))
	} else {
		r.Env[name] = address
	}
	return err
}

// parseBase returns nil for anything but the URL of a server of HTTP.
func parseBase(address string) *url.URL {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil
	}
	return base
}

// attributeAt follows a name such as endpoints.s3 through a configuration, which may be nil.
// It returns nil unless that leads to some text.
func attributeAt(config *edit.Body, name string) *edit.Value {
	if config == nil {
		return nil
	}
	v := config.Root
	for key := range strings.SplitSeq(name, ".") {
		v = blockOf(v).Member(key)
		if v == nil {
			return nil
		}
	}
	if v.Text == "" {
		return nil
	}
	return v
}

// blockOf looks into a block that is written as a list.
func blockOf(v *edit.Value) *edit.Value {
	if v.Type == schema.Array && len(v.Children) > 0 {
		return v.Children[0]
	}
	return v
}

// HoldsEndpoint reports whether a name is that of a variable or an attribute with a URL.
func HoldsEndpoint(name string, env process.Environment, config []byte) bool {
	attribute := attributeAt(edit.Parse(config), name)
	return parseBase(env[name]) != nil || attribute != nil && parseBase(attribute.Text) != nil
}

// IsLoopbackURL reports whether a text is the URL of a server on this machine.
func IsLoopbackURL(text string) bool {
	base := parseBase(text)
	return base != nil && (base.Hostname() == "localhost" || net.ParseIP(base.Hostname()).IsLoopback())
}

// LoopbackEndpoints names the attributes of a configuration with a URL on this machine, for which Go uses no proxy.
func LoopbackEndpoints(config []byte) []string { return attributesWith(config, IsLoopbackURL) }

// AllEndpoints names every variable and attribute that has a URL. A replay can have a stand-in for each,
// since it checks no signature.
func AllEndpoints(env process.Environment, config []byte) []string {
	isURL := func(text string) bool { return parseBase(text) != nil }
	names := attributesWith(config, isURL)
	for name, value := range env {
		if isURL(value) && !namesProxy(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func namesProxy(name string) bool { return strings.Contains(strings.ToLower(name), "proxy") }

func attributesWith(config []byte, isWanted func(text string) bool) []string {
	body := edit.Parse(config)
	if body == nil {
		return nil
	}
	return attributesBelow(body.Root, "", isWanted)
}

func attributesBelow(block *edit.Value, prefix string, isWanted func(text string) bool) []string {
	var names []string
	for _, v := range blockOf(block).Children {
		switch {
		case v.Key == "" || strings.Contains(v.Key, ".") || namesProxy(v.Key):
		case isWanted(v.Text):
			names = append(names, prefix+v.Key)
		default:
			names = append(names, attributesBelow(v, prefix+v.Key+".", isWanted)...)
		}
	}
	return names
}
