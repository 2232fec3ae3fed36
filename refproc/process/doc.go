// Package process is the algorithm behind package refproc: a [trace.Hook] that
// decides, in each collection, what weak fields keep and when they are cleared.
// It sees the collector only through package trace, and objects only through
// each kind's [Field], so it knows nothing of slots, layouts or plans.
//
// A collection goes like this:
//
//  1. The [SoftPolicy] picks an age. A soft field that was used since then is a
//     strong edge from its holder.
//  2. R1 is all that the roots reach over strong edges, anchors and ephemerons.
//  3. Final, weak and other soft fields are cleared if their referent is outside
//     R1. That includes fields whose holder is outside, since it may be revived.
//  4. R2 is all that is reached when each cleared final field counts as strong.
//  5. Ephemerons, long weak and phantom fields are cleared if their referent is
//     outside R2. The rest are updated, and holders outside R2 are forgotten.
//  6. The cleared fields of holders in R2 are enqueued.
//
// All of it takes time linear in the number of fields.
package process
