package release

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// releaseSubject starts the subject of a release's commit, and its tags follow.
const releaseSubject = "Release "

// Tag checks a release as [Repo.Check] does, commits its requirements and
// changelogs, and tags that commit. It does all of that or none, and never pushes.
func (r *Repo) Tag(ctx context.Context, specs []string, opts Options) error {
	if err := r.requireClean(ctx); err != nil {
		return err
	}
	p, err := r.plan(ctx, specs)
	if err != nil {
		return err
	}
	if p.candidates == nil {
		return errors.New("nothing has changed since the last releases")
	}
	diff, err := r.git(ctx, "diff-tree", "--patch", p.head, p.tree)
	if err != nil {
		return err
	}
	var tags []string
	for _, c := range p.candidates {
		tags = append(tags, c.String())
	}
	// Whatever git might refuse, such as an unknown author, comes before the slow check.
	commit := p.head
	if diff != "" {
		commit, err = r.git(ctx, "commit-tree", "-p", p.head, "-m", releaseSubject+strings.Join(tags, ", "), p.tree)
		if err != nil {
			return err
		}
	}
	updates, err := r.refUpdates(ctx, p, commit)
	if err != nil {
		return err
	}
	if err := r.check(ctx, p, opts); err != nil {
		return err
	}
	if opts.DryRun {
		r.printf("%s\nwould tag %s", diff, strings.Join(tags, " "))
		return nil
	}
	if err := r.apply(context.WithoutCancel(ctx), p.head, commit, updates); err != nil {
		return err
	}
	r.printf("tagged %s\nTo publish: git push --atomic origin HEAD %[1]s", strings.Join(tags, " "))
	return nil
}

// refUpdates makes the tag objects, and returns the transaction that moves the
// branch to commit and creates their refs.
func (r *Repo) refUpdates(ctx context.Context, p *plan, commit string) (string, error) {
	tagger, err := r.git(ctx, "var", "GIT_COMMITTER_IDENT")
	if err != nil {
		return "", err
	}
	updates := fmt.Sprintf("update HEAD %s %s\n", commit, p.head)
	for _, c := range p.candidates {
		tag := fmt.Sprintf("object %s\ntype commit\ntag %s\ntagger %s\n\n%s %s\n", commit, c, tagger, c.dir, c.version)
		object, err := r.gitWithInput(ctx, tag, "mktag")
		if err != nil {
			return "", err
		}
		updates += fmt.Sprintf("create %s %s\n", c.ref(c.version), object)
	}
	return updates, nil
}

// apply moves the working tree from one commit to the other and applies the
// updates, which git does atomically. If they fail, it moves the tree back.
func (r *Repo) apply(ctx context.Context, from, to, updates string) error {
	if err := r.requireClean(ctx); err != nil { // again, since the check takes minutes
		return err
	}
	if _, err := r.git(ctx, "read-tree", "-m", "-u", from, to); err != nil {
		return err
	}
	if _, err := r.gitWithInput(ctx, updates, "update-ref", "-m", "release", "--stdin"); err != nil {
		_, undoErr := r.git(ctx, "read-tree", "-m", "-u", to, from)
		return errors.Join(err, undoErr)
	}
	return nil
}
