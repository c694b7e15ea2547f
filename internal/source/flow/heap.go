package flow

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// cell is a variable, a field of one, or the elements of a slice, map or channel.
type cell struct {
	typ      types.Type
	contents value
	// fields also holds a closure's captured variables.
	fields []*cell
	// elem holds the elements that are under no known key, entries the others, and keys a map's keys.
	elem, keys *cell
	entries    []entry
	read       bool
	// parameter marks the variable of a parameter, which is never itself what is decoded.
	parameter bool
	// searched is the last search to come by, which saves each a set of its own.
	searched int
}

type entry struct {
	key string
	*cell
}

func (c *cell) field(i int, t types.Type) *cell {
	if i >= len(c.fields) {
		c.fields = append(c.fields, make([]*cell, i+1-len(c.fields))...)
	}
	c.fields[i] = cmp.Or(c.fields[i], &cell{typ: t})
	return c.fields[i]
}

func (c *cell) elements() *cell {
	c.elem = cmp.Or(c.elem, &cell{})
	return c.elem
}

func (c *cell) mapKeys() *cell {
	c.keys = cmp.Or(c.keys, &cell{})
	return c.keys
}

func (c *cell) entry(key string) *cell {
	i := slices.IndexFunc(c.entries, func(e entry) bool { return e.key == key })
	if i < 0 {
		i = len(c.entries)
		c.entries = append(c.entries, entry{key, &cell{}})
	}
	return c.entries[i].cell
}

// load reads a cell. A struct is not copied: its record refers to the cell.
func (c *cell) load() value {
	c.read = true
	if len(c.fields) == 0 && c.elem == nil {
		return c.contents
	}
	return append(slices.Clip(c.contents), atom{kind: record, cell: c})
}

func (f *frame) write(c *cell, v value) {
	// Prose is neither a key nor a URL, and a provider's schemas are full of it.
	if terse := v.only(func(a atom) bool { return a.kind != text || !strings.Contains(a.text, " ") }); len(terse) < len(v) {
		v = slices.Concat(terse, value{{kind: unknown}})
	}
	if f.join(&c.contents, v.succeeding()...) && c.read {
		f.lateWrites++
	}
}

// reachable returns the atoms in v and in the heap behind it that say more than how that is linked.
func (s *solver) reachable(v value) value {
	if !slices.ContainsFunc(v, func(a atom) bool { return a.cell != nil }) {
		return v
	}
	all := slices.Clone(v)
	s.walk(v, func(c *cell) {
		for i := range c.contents {
			if a := &c.contents[i]; a.kind != pointer && a.kind != record && a.kind != unknown && (a.kind != text || describesRequest(*a)) {
				all = append(all, *a)
			}
		}
	})
	return all
}

// heapSize counts the atoms behind v. It grows with every change that v can see.
func (s *solver) heapSize(v value) (size int) {
	s.walk(v, func(c *cell) { size += len(c.contents) })
	return size
}

// walk visits each cell behind v once.
func (s *solver) walk(v value, visit func(*cell)) {
	s.searches++
	visited := 0
	var search func(*cell)
	search = func(c *cell) {
		if c == nil || c.searched == s.searches {
			return
		}
		c.searched = s.searches
		visited = visited + 1 + len(c.contents)
		visit(c)
		for i := range c.contents {
			search(c.contents[i].cell)
		}
		for _, field := range c.fields {
			search(field)
		}
		for _, e := range c.entries {
			search(e.cell)
		}
		search(c.elem)
		search(c.keys)
	}
	for i := range v {
		search(v[i].cell)
	}
	s.spend(visited / 2)
}

// global returns the cell of a package's variable, as the package's initialiser leaves it.
func (f *frame) global(variable *ssa.Global) *cell {
	if initialiser := variable.Pkg.Func("init"); !f.started[initialiser] && f.program.Body(initialiser) {
		f.sharedFrame(initialiser, nil)
	}
	f.globals[variable] = cmp.Or(f.globals[variable], &cell{typ: variable.Type().(*types.Pointer).Elem()})
	return f.globals[variable]
}
