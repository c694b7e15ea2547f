package process

import (
	"maps"
	"os"
	"slices"
	"strings"
)

// Environment is the variables of a child, by name. A child gets these and no others.
type Environment map[string]string

// systemVariables say how any program runs on this machine, and hold no credential.
var systemVariables = []string{
	"PATH", "TMPDIR", "TMP", "TEMP", "TZ", "LANG", "LC_ALL",
	"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT",
	"GOMAXPROCS", "GOMEMLIMIT", "GOGC", "GODEBUG", "GORACE",
}

// homeVariables lead to the user's own folder, where credentials are often kept.
var homeVariables = []string{"HOME", "USERPROFILE"}

// Inherited returns all of drift's own variables.
func Inherited() Environment {
	env := Environment{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if name != "" { // Windows has nameless entries
			env[name] = value
		}
	}
	return env
}

// System returns the few inherited variables that a program with no credentials needs.
func System() Environment { return Inherited().Where(IsSystem) }

// IsSystem reports whether a variable is one of System's.
func IsSystem(name string) bool { return slices.Contains(systemVariables, strings.ToUpper(name)) }

// IsHome reports whether a variable names the user's own folder.
func IsHome(name string) bool { return slices.Contains(homeVariables, strings.ToUpper(name)) }

// Home returns the variables that make dir a child's own folder.
func Home(dir string) Environment {
	env := Environment{}
	for _, name := range homeVariables {
		env[name] = dir
	}
	return env
}

// Where returns the variables whose names satisfy keep.
func (e Environment) Where(keep func(name string) bool) Environment {
	kept := Environment{}
	for name, value := range e {
		if keep(name) {
			kept[name] = value
		}
	}
	return kept
}

// UserValues returns the values of all but the system's variables. Any of them may be a credential.
func (e Environment) UserValues() []string {
	return slices.Collect(maps.Values(e.Where(func(name string) bool { return !IsSystem(name) })))
}

// With returns a copy that also has the variables of others, of which the last wins.
func (e Environment) With(others ...Environment) Environment {
	all := Environment{}
	maps.Copy(all, e)
	for _, other := range others {
		maps.Copy(all, other)
	}
	return all
}

// List spells the variables for os/exec. It is never nil, which there would mean all of drift's.
func (e Environment) List() []string {
	list := make([]string, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}
