package git

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/drift/drift/internal/support/process"
)

// Remote is one commit of another's repository, in a temporary folder. Only
// the files that are asked for are downloaded, where the server allows that.
type Remote struct {
	Repository
	Commit string
}

// Fetch gets a branch, tag or commit; an empty ref is the default branch. The caller removes the result.
func Fetch(ctx context.Context, env process.Environment, url, ref string) (remote Remote, err error) {
	remote.Env = env
	remote.Dir, err = os.MkdirTemp("", "drift-")
	if err != nil {
		return Remote{}, err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		{"config", "core.symlinks", "false"}, // a link could lead to the user's own files
		{"remote", "add", "--", "origin", url},
		{"fetch", "--quiet", "--depth=1", "--no-tags", "--filter=blob:none", "--", "origin", cmp.Or(ref, "HEAD")},
		{"rev-parse", "FETCH_HEAD^{commit}"},
	} {
		remote.Commit, err = remote.line(ctx, args...) // the last command prints it
		if err != nil {
			remote.Remove()
			return Remote{}, err
		}
	}
	return remote, nil
}

// Remove deletes the folder again.
func (r Remote) Remove() { _ = os.RemoveAll(r.Dir) } // only a temporary folder would stay

// Files lists the paths in the commit.
func (r Remote) Files(ctx context.Context) ([]string, error) {
	return r.names(ctx, "ls-tree", "-r", "-z", "--name-only", r.Commit)
}

// Download writes some of the commit's files into the folder.
func (r Remote) Download(ctx context.Context, paths []string) error {
	list := strings.Join(paths, "\x00")
	_, err := r.run(ctx, list, "checkout", "--quiet", r.Commit, "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}
