package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/stream"
)

// Load reads a probe's snapshot.
func (s Store) Load(probe string) (*schema.Set, error) {
	// A reader takes no lock, so a save may move the files under it. A fault that lasts is the snapshot's own.
	const tries = 3
	var err error
	for range tries {
		var set *schema.Set
		set, err = load(s.Path(probe), probe)
		if err == nil {
			return set, nil
		}
	}
	return nil, err
}

// WholeOf returns the path of the snapshot that a file is only a piece of, if it is one.
func WholeOf(name string) (path string, isPiece bool) {
	if filepath.Ext(name) != extension {
		return "", false
	}
	piece := headOf(name)
	if !piece.isSnapshot {
		return "", false
	}
	dir := filepath.Dir(name)
	if beside := headOf(dir + extension); beside.role == interimRole && beside.probe == piece.probe {
		return dir + extension, true
	}
	isListed := piece.role == partRole || piece.role == listRole
	isBesideItsList := hasList(dir) && headOf(filepath.Join(dir, listName)).probe == piece.probe
	return dir, isListed || isBesideItsList
}

// LoadPath reads the snapshot at a path that WholeOf gave, which need not be named after its probe.
func LoadPath(path string) (*schema.Set, error) {
	for _, name := range append(jsonFiles(path), path) {
		if piece := headOf(name); piece.role != plainRole {
			return load(path, piece.probe)
		}
	}
	return nil, fmt.Errorf("%s changed while it was read; try again", path)
}

func load(path, probe string) (set *schema.Set, err error) {
	l := loader{probe: probe}
	if disk.IsDir(path) {
		set, err = l.folder(path)
	} else {
		set, err = l.single(path)
	}
	if err != nil {
		return nil, err
	}
	set.File = path
	return set, nil
}

// loader reads the files of one probe's snapshot, and says what to do about each fault.
type loader struct{ probe string }

func (l loader) damaged(where string, fault error) error {
	return fmt.Errorf("%s: %w; restore it from git, or start again with `drift record --reset %s`",
		where, fault, l.probe)
}

// undecoded explains why the bytes of a file were refused.
func (l loader) undecoded(name string, err error) error {
	if errors.Is(err, ErrNewer) {
		return stream.Locate(name, err)
	}
	if at, ok := errors.AsType[*stream.LineError](err); ok {
		name = fmt.Sprintf("%s:%d", name, at.Line)
		err = errors.New("it does not parse here, as after a bad merge")
	}
	return l.damaged(name, fmt.Errorf("the snapshot is corrupt: %w", err))
}

func (l loader) file(name string) (*schema.Set, []byte, error) {
	data, err := stream.ReadFile(name, maxSize)
	if err != nil {
		return nil, nil, stream.Locate(name, err)
	}
	set, err := Decode(data)
	if err != nil {
		return nil, nil, l.undecoded(name, err)
	}
	return set, data, nil
}

func (l loader) single(name string) (*schema.Set, error) {
	if err := l.oneForm(filepath.Dir(name)); err != nil {
		return nil, err
	}
	set, _, err := l.file(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: there is no snapshot yet; run `drift record %s` and commit the file", name, l.probe)
	case err == nil && IsPart(name):
		return nil, l.damaged(name, errors.New("this is only one part of a snapshot"))
	}
	return set, err
}

// oneForm refuses a file and a folder that both claim to be the snapshot. No save leaves
// that, but half a commit does, and either may be the stale one.
func (l loader) oneForm(snapshots string) error {
	s := Store{Dir: snapshots}
	file := headOf(s.file(l.probe))
	if file.isSnapshot && file.role != interimRole && hasList(s.folder(l.probe)) {
		return fmt.Errorf("%s and the folder %s are both snapshots of %s; delete the one that is out of date",
			s.file(l.probe), s.folder(l.probe), l.probe)
	}
	return nil
}

func (l loader) folder(dir string) (*schema.Set, error) {
	if filepath.Base(dir) == l.probe {
		if err := l.oneForm(filepath.Dir(dir)); err != nil {
			return nil, err
		}
	}
	parts, err := readList(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return l.unlisted(dir)
	}
	if err != nil {
		return nil, l.undecoded(filepath.Join(dir, listName), err)
	}
	for _, name := range partsIn(dir, parts.Probe) {
		if _, isListed := parts.Parts[filepath.Base(name)]; !isListed {
			return nil, fmt.Errorf("%s: this part is not in %s, so it is of another version of the snapshot; "+
				"delete it, or restore the folder from git", name, listName)
		}
	}
	var sets []*schema.Set
	for _, name := range parts.names() {
		set, err := l.part(filepath.Join(dir, name), parts.Parts[name])
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return l.join(dir, sets)
}

func (l loader) part(name string, want listed) (*schema.Set, error) {
	set, data, err := l.file(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, l.damaged(name, errors.New("this part of the snapshot is missing, as when .gitignore matches it"))
	}
	if err != nil {
		return nil, err
	}
	if digest := digestOf(data); digest != want.Digest {
		return nil, fmt.Errorf("%s: this part does not match %s, so it is of another version of the snapshot; "+
			"restore the folder from git, or if you edited or merged the part, set its digest there to %q",
			name, listName, digest)
	}
	return set, nil
}

// unlisted reads a folder from before parts were listed. Any JSON in it that is not
// another probe's snapshot may be a damaged part.
func (l loader) unlisted(dir string) (*schema.Set, error) {
	var sets []*schema.Set
	for _, name := range jsonFiles(dir) {
		piece := headOf(name)
		if piece.isSnapshot && piece.probe != l.probe {
			continue
		}
		if piece.role == partRole {
			fault := errors.New("the list of the snapshot's parts is missing")
			return nil, l.damaged(filepath.Join(dir, listName), fault)
		}
		set, _, err := l.file(name)
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return l.join(dir, sets)
}

func (l loader) join(dir string, parts []*schema.Set) (*schema.Set, error) {
	if len(parts) == 0 {
		return nil, l.damaged(dir, errors.New("it holds no part of the snapshot"))
	}
	whole := parts[0]
	for _, part := range parts[1:] {
		if part.Kind != whole.Kind {
			return nil, l.damaged(dir, errors.New("its parts are of different kinds"))
		}
		join(whole, part)
	}
	return whole, nil
}
