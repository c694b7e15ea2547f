package kubeconfig

import (
	"cmp"
	"encoding/base64"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/disk"
)

// file is as much of a kubeconfig as says where a cluster is, and how to sign in.
type file struct {
	CurrentContext string         `yaml:"current-context"`
	Contexts       []namedContext `yaml:"contexts"`
	Clusters       []namedCluster `yaml:"clusters"`
	Users          []namedUser    `yaml:"users"`
}

type namedContext struct {
	Name    string  `yaml:"name"`
	Context Context `yaml:"context"`
}

// Context pairs a cluster with a user, by their names.
type Context struct {
	Cluster   string `yaml:"cluster"             json:"cluster"`
	User      string `yaml:"user"                json:"user"`
	Namespace string `yaml:"namespace,omitempty" json:"namespace,omitzero"`
}

type namedCluster struct {
	Name    string  `yaml:"name"`
	Cluster cluster `yaml:"cluster"`
	// dir is that of its file, where its paths start.
	dir string
}

type cluster struct {
	Server        string `yaml:"server"`
	Authority     string `yaml:"certificate-authority,omitempty"`
	AuthorityData string `yaml:"certificate-authority-data,omitempty"`
	Insecure      bool   `yaml:"insecure-skip-tls-verify,omitempty"`
	ServerName    string `yaml:"tls-server-name,omitempty"`
	ProxyURL      string `yaml:"proxy-url,omitempty"`
}

type namedUser struct {
	Name string `yaml:"name"`
	User user   `yaml:"user"`
	dir  string
}

type user struct {
	Login           `yaml:",inline"`
	TokenFile       string      `yaml:"tokenFile,omitempty"`
	Certificate     string      `yaml:"client-certificate,omitempty"`
	CertificateData string      `yaml:"client-certificate-data,omitempty"`
	Key             string      `yaml:"client-key,omitempty"`
	KeyData         string      `yaml:"client-key-data,omitempty"`
	Exec            *execPlugin `yaml:"exec,omitempty"`
	AuthProvider    struct {
		Config map[string]string `yaml:"config"`
	} `yaml:"auth-provider,omitempty"`
}

// Login is the part of a user that the provider itself sends.
type Login struct {
	Token    string   `yaml:"token,omitempty"     json:"token,omitzero"`
	Username string   `yaml:"username,omitempty"  json:"username,omitzero"`
	Password string   `yaml:"password,omitempty"  json:"password,omitzero"`
	As       string   `yaml:"as,omitempty"        json:"as,omitzero"`
	AsGroups []string `yaml:"as-groups,omitempty" json:"as_groups,omitempty"`
}

// merge adds a file after those that f has, so that the first entry of a name counts.
// It reports whether the file is a kubeconfig.
func (f *file) merge(name string) bool {
	var next file
	if yaml.Unmarshal(disk.ReadSmall(name), &next) != nil {
		return false
	}
	// Other files have lists of these names too, but no entry that says where or who.
	next.Contexts = slices.DeleteFunc(next.Contexts, func(c namedContext) bool { return c.Context.Cluster == "" })
	next.Clusters = slices.DeleteFunc(next.Clusters, func(c namedCluster) bool { return c.Cluster.Server == "" })
	next.Users = slices.DeleteFunc(next.Users, func(u namedUser) bool { return reflect.ValueOf(u.User).IsZero() })
	f.CurrentContext = cmp.Or(f.CurrentContext, next.CurrentContext)
	f.Contexts = append(f.Contexts, next.Contexts...)
	for _, c := range next.Clusters {
		c.dir = filepath.Dir(name)
		f.Clusters = append(f.Clusters, c)
	}
	for _, u := range next.Users {
		u.dir = filepath.Dir(name)
		f.Users = append(f.Users, u)
	}
	return len(next.Contexts)+len(next.Clusters)+len(next.Users) > 0
}

// dataOrFile returns what a kubeconfig gives either in base64 or as a path. It is nil if it gives neither.
func dataOrFile(data, name, dir string) ([]byte, error) {
	switch {
	case data != "":
		return base64.StdEncoding.DecodeString(data)
	case name != "":
		return os.ReadFile(disk.Resolve(dir, name))
	}
	return nil, nil
}
