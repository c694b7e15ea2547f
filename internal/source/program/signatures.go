package program

import (
	"bytes"
	"go/token"

	"github.com/drift/drift/internal/support/lazy"
)

var (
	onlyFailure = lazy.Regexp(`^\s*\(?(?:\w+ )?(?:error|\w*\.Diagnostics)?\)?\s*$`)
	pluginPart  = lazy.Regexp(`\b(?:\w*schema|resource|datasource|provider|pluginsdk|sdk)\.` +
		`(?:Resource|DataSource|Provider|Schema|\w*Func)\w*\b`)
)

// results returns the end of a function's header, or nil for any other declaration.
func (d *declaration) results() []byte {
	header := d.header()
	depth := 0
	if d.receiver != "" {
		header = header[bytes.IndexByte(header, ')')+1:]
	}
	for i := 0; i < len(header) && d.kind == token.FUNC; i++ {
		switch header[i] {
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				return header[i+1:]
			}
		}
	}
	return nil
}

// yields reports whether a declaration can hand a value to what mentions it, beyond whether it failed.
func (d *declaration) yields() bool { return d.kind != token.FUNC || !onlyFailure().Match(d.results()) }

// definesResource reports whether a function returns a part of the plugin, which only Terraform runs.
func (d *declaration) definesResource() bool {
	return pluginPart().Match(d.results()) && !bytes.Contains(d.results(), []byte("Refresh"))
}

// isResourceConstructor reports whether a function defines a resource from nothing.
func (d *declaration) isResourceConstructor() bool {
	return d.definesResource() && bytes.Contains(d.header(), []byte(d.names[0]+"()"))
}

var clientResult = lazy.Regexp(`^\s*\(?\*?[\w.]*Client\b`)

// makesClient reports whether a function returns a client, which may name its routes but holds no response.
func (d *declaration) makesClient() bool { return clientResult().Match(d.results()) }
