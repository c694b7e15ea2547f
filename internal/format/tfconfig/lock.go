package tfconfig

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
)

// LockFileName is that of the file in which init pins a root module's providers.
const LockFileName = ".terraform.lock.hcl"

// Lock is what a folder's lock file says. It is zero if there is none.
type Lock struct {
	// Releases has the version of each provider, by its address.
	Releases map[string]string
	// CLI is tofu or terraform, if it shows which wrote it. The two look for providers under different addresses.
	CLI string
}

// lockWriter matches the comment that a lock file starts with.
var lockWriter = lazy.Regexp(`^\s*#.* "(tofu|terraform) init"`)

// ReadLock reads the lock file of a folder.
func ReadLock(dir string) (Lock, error) {
	name := filepath.Join(dir, LockFileName)
	if !disk.Exists(name) {
		return Lock{}, nil
	}
	parsed, err := ParseFile(name)
	if err != nil {
		return Lock{}, err
	}
	var content struct {
		Providers []struct {
			Address string   `hcl:"address,label"`
			Version string   `hcl:"version"`
			Rest    hcl.Body `hcl:",remain"`
		} `hcl:"provider,block"`
		Rest hcl.Body `hcl:",remain"`
	}
	problems := gohcl.DecodeBody(parsed, nil, &content)
	lock := Lock{Releases: map[string]string{}}
	for _, provider := range content.Providers {
		lock.Releases[provider.Address] = provider.Version
	}
	text, _ := stream.ReadFile(name, maxFileSize) // it has just been parsed
	switch writer := lockWriter().FindSubmatch(text); {
	case lock.hasHost("registry.opentofu.org"):
		lock.CLI = "tofu"
	case writer != nil:
		lock.CLI = string(writer[1]) // OpenTofu can use Terraform's registry too
	case lock.hasHost("registry.terraform.io"):
		lock.CLI = "terraform"
	}
	switch {
	case problems.HasErrors():
		return lock, fmt.Errorf("%s: %w", name, problems)
	case len(lock.Releases) == 0:
		return Lock{}, fmt.Errorf("%s: no provider is found in it; `terraform init` writes it again", name)
	}
	return lock, nil
}

func (l Lock) hasHost(host string) bool {
	for address := range l.Releases {
		if strings.HasPrefix(address, host+"/") {
			return true
		}
	}
	return false
}
