// Package process is the algorithm behind package refproc: a [trace.Hook] that
// decides, in each collection, what weak fields keep and when they are cleared.
// It sees the collector only through package trace, and objects only through
// each kind's [Field], so it knows nothing of slots, layouts or plans.
//
// A collection goes like this:
//
//  1. The [SoftPolicy] picks an age. A soft field that was used since then is a
//     strong edge from its holder.
//  2. R1 is all that the roots reach over strong edges and ephemerons, and from a
//     queue to the values of its finalizers.
//  3. Each finalizer whose object is outside R1 is chosen. Weak and other soft
//     fields are cleared if their referent is. That includes fields whose holder
//     is outside, since it may be revived.
//  4. R2 is all that is reached once queues also lead to the chosen objects.
//  5. Ephemerons, long weak and phantom fields are cleared, and cleanups chosen, if
//     their referent is outside R2. The rest are updated. Holders and queues
//     outside R2 are forgotten.
//  6. The queues in R2 get their notices.
//
// All of it takes time linear in the number of fields and finalizers. The memory
// that it needs is set aside when they are registered, so a collection never takes
// a heap past its limit.
//
// While a heap marks beside its mutators, [Processor.Step] does step 2 in pieces, and
// sets aside whatever is reached throughout. The last pause looks only at the rest.
package process
