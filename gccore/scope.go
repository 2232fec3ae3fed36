package gccore

// A Scope bounds the life of [Local] roots. The usual form is
//
//	defer m.Scope().Close()
//	list := m.Root(first)
//	...                 // calls that may collect
//	use(list.Get())
type Scope struct {
	m    *Mutator
	base int
}

// Scope opens a scope inside the current one.
func (m *Mutator) Scope() Scope { return Scope{m, len(m.locals)} }

// Close drops the roots made since the scope was opened.
func (s Scope) Close() {
	if s.base < len(s.m.locals) {
		s.m.locals = s.m.locals[:s.base]
	}
}

// A Local is a root that lasts until the scope it was made in closes.
type Local struct {
	m     *Mutator
	index int
}

// Root makes a root that holds r, which may be Nil.
func (m *Mutator) Root(r Ref) Local {
	m.locals = append(m.locals, r)
	return Local{m, len(m.locals) - 1}
}

// Get returns where the object now is.
func (l Local) Get() Ref { return l.m.locals[l.index] }

// Set makes the root hold another object.
func (l Local) Set(r Ref) { l.m.locals[l.index] = r }

// A WordLocal is a [Local] for a word that may be tagged, or no reference at all.
type WordLocal struct {
	local    Local
	encoding Encoding
}

// RootWord makes a root that holds w, and keeps alive what it refers to under e.
func (m *Mutator) RootWord(e Encoding, w Word) WordLocal {
	l := WordLocal{m.Root(Nil), e}
	for len(m.tags) < len(m.locals) {
		m.tags = append(m.tags, 0)
	}
	l.Set(w)
	return l
}

// Get returns the word, with the address that its object now has.
func (l WordLocal) Get() Word { return Word(l.local.Get()) | l.local.m.tags[l.local.index] }

// Set makes the root hold another word.
func (l WordLocal) Set(w Word) {
	r := l.encoding.Unbox(w)
	l.local.Set(r)
	l.local.m.tags[l.local.index] = w &^ Word(r)
}
