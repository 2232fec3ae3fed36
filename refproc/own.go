package refproc

import (
	"errors"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc/process"
)

// A Kind is a kind of reference object that the runtime lays out itself. Its
// referents must lie where the collector does not look: in a payload, or in a Go
// value whose Scan leaves them out.
type Kind struct {
	p    *Processor
	kind *process.Kind
}

// Define adds a kind of reference object.
func (p *Processor) Define(spec Spec) (*Kind, error) {
	k, err := p.core.Define(spec)
	if err != nil {
		return nil, err
	}
	return &Kind{p, k}, nil
}

// Register puts a holder in the processor's care until it dies. Call it once, with
// no call that may collect between giving the holder a referent and this.
func (k *Kind) Register(m *gccore.Mutator, holder gccore.Ref) error {
	if holder == gccore.Nil {
		return errors.New("refproc: cannot register Nil")
	}
	if err := errors.Join(k.p.admit(m), k.p.admitRef(holder)); err != nil {
		return err
	}
	k.kind.Register(m.Index(), holder)
	return nil
}

// Touch is the write barrier of a registered holder. Call it on giving place i
// another referent or value, with no call that may collect between the two.
func (k *Kind) Touch(m *gccore.Mutator, holder gccore.Ref, i int) {
	if k.p.mustAdmit(m, holder); !holder.Young() {
		k.kind.Touch(m.Index(), holder, i)
	}
}

// Now returns a number that is greater than any it returned before, for the
// LastUse of a [Spec]. Soft references of all kinds age by this one clock.
func (p *Processor) Now() uint64 { return p.clock.Add(1) }
