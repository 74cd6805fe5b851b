# Completion of trace for bash.
_trace() {
	local line kind='' current=${COMP_WORDS[COMP_CWORD]}
	COMPREPLY=()
	while IFS= read -r line; do
		if [ -z "$kind" ]; then
			kind=$line
		else
			# A ref's name may hold characters that the shell would run.
			printf -v line %q "$line"
			COMPREPLY+=("$line")
		fi
	done < <(trace completion --candidates -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
	# With no reply, bash completes file names.
	if [ "$kind" = files ] && compgen -f -- "$current" >/dev/null; then
		COMPREPLY=()
	fi
}
complete -o default -F _trace trace
