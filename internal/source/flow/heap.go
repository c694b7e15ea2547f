package flow

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/urltext"
)

// heap searches the cells that values point to.
type heap struct {
	budget  *budget
	globals map[*ssa.Global]*cell
	// searches numbers the searches so far.
	searches int
	// lateWrites counts the writes to a cell that had been read already. Each is a reason for another pass.
	lateWrites int
}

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
		c.entries = append(c.entries, entry{key: key, cell: &cell{}})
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

// reachable returns the atoms in v, and those in the heap behind it that bear on a request or a response.
func (h *heap) reachable(v value) value {
	if !slices.ContainsFunc(v, func(a atom) bool { return a.cell != nil }) {
		return v
	}
	all := slices.Clone(v)
	h.walk(v, func(c *cell) {
		for i := range c.contents {
			a := &c.contents[i]
			saysNothing := a.kind == pointer || a.kind == record || a.kind == unknown
			if !saysNothing && (a.kind != text || urltext.DescribesRequest(a.text)) {
				all = append(all, *a)
			}
		}
	})
	return all
}

// size counts the atoms behind v. It grows with every change that v can see.
func (h *heap) size(v value) (size int) {
	h.walk(v, func(c *cell) { size += len(c.contents) })
	return size
}

// walk visits each cell behind v once.
func (h *heap) walk(v value, visit func(*cell)) {
	h.searches++
	visited := 0
	var search func(*cell)
	search = func(c *cell) {
		if c == nil || c.searched == h.searches {
			return
		}
		c.searched = h.searches
		visited += 1 + len(c.contents)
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
	h.budget.spend(visited / 2)
}
