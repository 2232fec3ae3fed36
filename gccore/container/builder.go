package container

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/raw"
)

// A builder is the object that [Strings.NewBuilder] returns.
type builder struct {
	_      raw.Header
	buffer gccore.Ref // Nil until the first write
	length int
}

func (ss *Strings) builder(b gccore.Ref) *builder {
	if b.Layout() != ss.builders.ID() {
		panic(typeError{b, "string builder"})
	}
	return raw.At[builder](raw.Addr(b))
}

// room returns all of the buffer.
func (b *builder) room() []byte {
	if b.buffer == gccore.Nil {
		return nil
	}
	return b.buffer.Bytes()
}

// NewBuilder returns an object that joins any number of pieces in linear time. It may collect.
func (ss *Strings) NewBuilder(m *gccore.Mutator) (gccore.Ref, error) { return m.Alloc(ss.builders) }

// Write adds text, which must not lie in the heap, to builder b. It may collect.
func (ss *Strings) Write(m *gccore.Mutator, b gccore.Ref, text string) error {
	room, err := ss.extend(m, b, len(text))
	copy(room, text)
	return err
}

// Append adds the text of string s to builder b. It may collect.
func (ss *Strings) Append(m *gccore.Mutator, b, s gccore.Ref) error {
	defer m.Scope().Close()
	piece := m.Root(s)
	room, err := ss.extend(m, b, len(ss.Bytes(s)))
	copy(room, textOf(piece.Get()))
	return err
}

// extend makes b longer by n bytes, and returns them. It may collect.
func (ss *Strings) extend(m *gccore.Mutator, b gccore.Ref, n int) ([]byte, error) {
	for {
		state := ss.builder(b)
		if room := state.room()[state.length:]; n <= len(room) {
			state.length += n
			return room[:n], nil
		}
		var err error
		if b, err = ss.grow(m, b, state.length+n); err != nil {
			return nil, err
		}
	}
}

// grow returns where b now is. It may collect.
func (ss *Strings) grow(m *gccore.Mutator, b gccore.Ref, least int) (gccore.Ref, error) {
	const smallest = 56
	if !m.Heap().Owns(b) {
		return b, errOtherHeap
	}
	defer m.Scope().Close()
	root := m.Root(b)
	buffer, err := enlarge(len(ss.builder(b).room()), max(least, smallest), func(n int) (gccore.Ref, error) {
		return m.AllocSized(ss.buffers, 0, n)
	})
	if state := ss.builder(root.Get()); err == nil && state.length <= len(buffer.Bytes()) {
		copy(buffer.Bytes(), state.room()[:state.length])
		m.Store(root.Get(), 0, buffer)
	}
	return root.Get(), err
}

// Build returns a string of all that builder b was given, and empties b. It may collect.
func (ss *Strings) Build(m *gccore.Mutator, b gccore.Ref) (gccore.Ref, error) {
	defer m.Scope().Close()
	root := m.Root(b)
	s, err := ss.alloc(m, ss.builder(b).length)
	if err == nil {
		const kept = 1 << 10 // a larger buffer would hold on to the room of one long string
		state := ss.builder(root.Get())
		copy(textOf(s), state.room())
		if state.length = 0; len(state.room()) > kept {
			state.buffer = gccore.Nil
		}
	}
	return s, err
}
