#compdef trace
_trace() {
	local -a lines
	lines=("${(@f)$(trace completion --candidates -- "${(@)words[2,CURRENT]}" 2>/dev/null)}")
	compadd -- "${(@)lines[2,-1]}"
	if [[ $lines[1] == files ]]; then
		_files
	fi
}
# As a file in fpath, this script is itself the function that completes.
if [[ $funcstack[1] == _trace ]]; then
	_trace
else
	compdef _trace trace
fi
