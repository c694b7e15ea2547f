package observe

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/crd"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/schema"
)

// otherManifests returns a test for the errors of what an operator keeps beside its CRDs.
// Patches and templates have no form of their own, so only their company tells them from a failed download.
func (seen *Observation) otherManifests(files []probe.File, errs []error) func(error) bool {
	isOtherKind := func(err error) bool { return errors.Is(err, crd.ErrNone) }
	crds := seen.Find(schema.CRD)
	if crds == nil {
		return isOtherKind
	}
	deploys := slices.ContainsFunc(errs, isOtherKind) || slices.ContainsFunc(files, isKustomization)
	return func(err error) bool {
		if partial, ok := errors.AsType[crd.PartialError](err); ok {
			return crds.Contracts[schema.CRDSort.Of(partial.Name)] != nil
		}
		return isOtherKind(err) || deploys && errors.Is(err, format.ErrUnknown)
	}
}

func isKustomization(f probe.File) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, filepath.Base(f.Name))
}
