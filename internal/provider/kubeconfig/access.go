package kubeconfig

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/process"
)

// Access is the part of some kubeconfigs that a provider uses, with every file read and every login done.
type Access struct {
	// NamedBy has the values of the settings that name the files.
	NamedBy  []string           `json:"named_by"`
	Current  string             `json:"current,omitzero"`
	Contexts map[string]Context `json:"contexts"`
	// Servers has the URL of each cluster, and Logins that of each user.
	Servers map[string]string `json:"servers"`
	Logins  map[string]Login  `json:"logins"`
	// Routes are for drift alone. A replay has none.
	Routes []Route `json:"-"`
}

// Route is how to get to one server.
type Route struct {
	Host string
	TLS  *tls.Config
	// Proxy is nil unless the cluster names its own.
	Proxy *url.URL
}

// Search says where to look for a kubeconfig.
type Search struct {
	// Paths are values that may name one, or a list of them as in KUBECONFIG.
	Paths []string
	// Names are values that may choose a context, a cluster or a user.
	Names []string
	// Dir is where a relative path starts, and Env is for a user's command.
	Dir string
	Env process.Environment
	// RunsNoCommand makes a user who signs in with one an error.
	RunsNoCommand bool
}

// Find returns nil if no path names a kubeconfig.
func Find(ctx context.Context, search Search) (*Access, error) {
	var merged file
	a := &Access{Contexts: map[string]Context{}, Servers: map[string]string{}, Logins: map[string]Login{}}
	for _, value := range search.Paths {
		for _, name := range filepath.SplitList(value) {
			if merged.merge(disk.Resolve(search.Dir, name)) {
				a.NamedBy = append(a.NamedBy, value)
			}
		}
	}
	if len(merged.Clusters) == 0 {
		return nil, nil
	}
	names := a.chooseContexts(&merged, search.Names)
	certificates, err := a.signIn(ctx, merged.Users, names, search)
	if err == nil {
		err = a.addClusters(merged.Clusters, names, certificates)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.NamedBy[0], err)
	}
	return a, nil
}

// inUse has the names of the clusters and users that the provider may use. No other user's command is run.
type inUse struct{ clusters, users []string }

func (a *Access) chooseContexts(f *file, chosen []string) inUse {
	names := inUse{clusters: slices.Clone(chosen), users: slices.Clone(chosen)}
	a.Current = f.CurrentContext
	for _, c := range f.Contexts {
		if slices.Contains(chosen, c.Name) {
			a.Current = c.Name
		}
	}
	for _, c := range f.Contexts {
		_, isKnown := a.Contexts[c.Name]
		if !isKnown && (c.Name == a.Current || slices.Contains(chosen, c.Name)) {
			a.Contexts[c.Name] = c.Context
			names.clusters = append(names.clusters, c.Context.Cluster)
			names.users = append(names.users, c.Context.User)
		}
	}
	return names
}

// signIn fills in the logins, and returns the certificates, which drift presents in the provider's place.
func (a *Access) signIn(
	ctx context.Context, users []namedUser, names inUse, search Search,
) ([]tls.Certificate, error) {
	var certificates []tls.Certificate
	for _, u := range users {
		if _, isKnown := a.Logins[u.Name]; isKnown || !slices.Contains(names.users, u.Name) {
			continue
		}
		granted, err := u.credential(ctx, search)
		if err != nil {
			return nil, fmt.Errorf("user %q: %w", u.Name, err)
		}
		u.User.Token = granted.Token
		a.Logins[u.Name] = u.User.Login
		if granted.Certificate == "" {
			continue
		}
		pair, err := tls.X509KeyPair([]byte(granted.Certificate), []byte(granted.Key))
		if err != nil {
			return nil, fmt.Errorf("user %q: its certificate and key are no pair: %w", u.Name, err)
		}
		certificates = append(certificates, pair)
	}
	return certificates, nil
}

func (a *Access) addClusters(clusters []namedCluster, names inUse, certificates []tls.Certificate) error {
	for _, c := range clusters {
		if a.Servers[c.Name] != "" || !slices.Contains(names.clusters, c.Name) {
			continue
		}
		if !strings.Contains(c.Cluster.Server, "://") {
			c.Cluster.Server = "https://" + c.Cluster.Server
		}
		route, err := c.route()
		if err != nil {
			return fmt.Errorf("cluster %q: %w", c.Name, err)
		}
		route.TLS.Certificates = certificates
		a.Servers[c.Name] = c.Cluster.Server
		a.Routes = append(a.Routes, route)
	}
	if len(a.Servers) == 0 {
		return errors.New("no context is in use that has a cluster; set its current-context, or name one in `config`")
	}
	return nil
}

func (c namedCluster) route() (Route, error) {
	server, err := url.Parse(c.Cluster.Server)
	if err != nil {
		return Route{}, errors.New("its server is no URL")
	}
	route := Route{Host: server.Host, TLS: &tls.Config{MinVersion: tls.VersionTLS12}}
	route.TLS.ServerName = c.Cluster.ServerName
	route.TLS.InsecureSkipVerify = c.Cluster.Insecure // as the provider would
	if c.Cluster.ProxyURL != "" {
		route.Proxy, err = url.Parse(c.Cluster.ProxyURL)
		if err != nil {
			return Route{}, errors.New("its proxy-url is no URL")
		}
	}
	authority, err := dataOrFile(c.Cluster.AuthorityData, c.Cluster.Authority, c.dir)
	if err != nil {
		return Route{}, fmt.Errorf("its certificate-authority cannot be read: %w", err)
	}
	if authority != nil {
		route.TLS.RootCAs = x509.NewCertPool()
		route.TLS.RootCAs.AppendCertsFromPEM(authority)
	}
	return route, nil
}

// File returns the kubeconfig for the provider, in which each server has a stand-in under the given authority.
func (a *Access) File(authority []byte, standIn func(server *url.URL) (string, error)) ([]byte, error) {
	f := file{CurrentContext: a.Current}
	for name, c := range a.Contexts {
		f.Contexts = append(f.Contexts, namedContext{Name: name, Context: c})
	}
	for name, login := range a.Logins {
		f.Users = append(f.Users, namedUser{Name: name, User: user{Login: login}})
	}
	for name, address := range a.Servers {
		server, err := url.Parse(address)
		if err == nil {
			address, err = standIn(server)
		}
		if err != nil {
			return nil, err
		}
		own := cluster{Server: address, AuthorityData: base64.StdEncoding.EncodeToString(authority)}
		f.Clusters = append(f.Clusters, namedCluster{Name: name, Cluster: own})
	}
	content, err := yaml.Marshal(f)
	return append([]byte("apiVersion: v1\nkind: Config\n"), content...), err
}

// Withheld returns a copy for a replay, with another value in the place of each credential. a may be nil.
func (a *Access) Withheld(standIn func(credential string) string) *Access {
	if a == nil {
		return nil
	}
	withheld := *a
	withheld.Routes = nil
	withheld.Logins = map[string]Login{}
	for name, login := range a.Logins {
		login.Token = standIn(login.Token)
		login.Password = standIn(login.Password)
		withheld.Logins[name] = login
	}
	return &withheld
}

// IsChosenBy reports whether a setting's value names one of the files, or a context, cluster or user in them.
func (a *Access) IsChosenBy(value string) bool {
	_, isContext := a.Contexts[value]
	_, isUser := a.Logins[value]
	return slices.Contains(a.NamedBy, value) || isContext || isUser || a.Servers[value] != ""
}
