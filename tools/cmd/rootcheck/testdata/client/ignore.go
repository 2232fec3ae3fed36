package client

func Ignored(m M, a, b, c Ref) {
	m.Alloc()
	a.Len() //rootcheck:ignore the caller has pinned it
	//rootcheck:ignore the caller has pinned it,
	// and the reason may run on.
	b.Len()
	c.Len() // want `c is used`
}

// IgnoredThroughout is for a plan that moves nothing.
//
//rootcheck:ignore both are rooted, and stay in place
func IgnoredThroughout(m M, a, b Ref) {
	m.Alloc()
	a.Len()
	b.Len()
}

func BadComments(m M, a Ref) {
	a.Len() //rootcheck:ignore no call comes first // want `silences nothing`
	/* want `then the reason` */ //rootcheck:ignore
	m.Alloc()                    //rootcheck:skip it // want `write //rootcheck:ignore`
}
