# The post-commit shim reads this in during a rebase, with trace_git and
# trace_originals set. For a pick that another follows, it notes what the commit
# was made from and ends the hook: the last one records them all.
trace_pick() {
	[ -f "$trace_originals" ] && [ ! -e "$trace_git/rebase-merge/stopped-sha" ] || return
	read -r trace_next trace_rest <"$trace_git/rebase-merge/git-rebase-todo" || return
	case $trace_next in pick | p | fixup | f | squash | s) ;; *) return 1 ;; esac
	if [ -f "$trace_git/CHERRY_PICK_HEAD" ]; then
		read -r trace_from <"$trace_git/CHERRY_PICK_HEAD" || return
	elif [ -f "$trace_git/rebase-merge/current-fixups" ]; then
		# Git's list has lines of the form "fixup ID", of which the last is wanted.
		fixup() { trace_from=$1; }
		squash() { trace_from=$1; }
		. "$trace_git/rebase-merge/current-fixups" || return
	else
		return 1
	fi
	read -r trace_head <"$trace_git/HEAD" || return
	echo "$trace_head $trace_from" >>"$trace_originals"
}
if trace_pick 2>/dev/null; then
	exit "${trace_status:-0}"
fi
